"""Fitted SVMs and their held-out records."""

RECORDS = {
    "SvmSpec": "kernel scheme C gamma degree coef0",
    "Encoder": "fill knots levels widths",
    "Machine": "spec n_classes vectors coefficients intercepts rows",
    "InnerRecord": "rows labels probabilities",
    "Model": """
        attributes encoder machine sigmoids priors positive thresholds support_rows inner prevalence
    """,
    "HeldOut": "labels probabilities predictions groups folds positive repeats",
    "Validated": "model fold_models held_out",
    "Trial": "held_out attributes fold_attributes seconds",
}
