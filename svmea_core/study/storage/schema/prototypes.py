"""Prototypes, in a study and in a file of their own."""

RECORDS = {
    "PrototypeSettings": """
        per_class population generations credit synthetic refine approach archive climbs
    """,
    "Scale": "attributes encoder",
    "PrototypeModel": "scale labels values cares weights",
    "TracePoint": "per_class refining agreement",
    "Extracted": "model trace nearest importance pair fold_models predictions svm",
    "SharedPrototypes": "classes fidelity accuracy missing_codes model spans answers",
}
