"""Prototypes, in a study and in a file of their own, and points cards."""

RECORDS = {
    "PrototypeSettings": """
        per_class population generations credit synthetic refine approach archive climbs pruning
    """,
    "Scale": "attributes encoder",
    "PrototypeModel": "scale labels values cares weights",
    "TracePoint": "per_class refining agreement",
    "Extracted": "model trace nearest importance pair fold_models predictions svm level unpruned",
    "Line": "attribute level points if_missing",
    "Card": "attributes lines labels start cutoff log_odds",
    "ValidatedCard": "card held_out svm",
    "StageCard": "validated sure",
    "ProtocolCards": "stages held_out svm same_stage",
    "SharedPrototypes": "classes fidelity accuracy missing_codes model spans answers steps",
}
