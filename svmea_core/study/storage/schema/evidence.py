"""What the user stated for the evidence, the baselines, and the case for each test."""

RECORDS = {
    "EvidenceSettings": """
        today today_rule margin metric patients_per_year prevalence subgroups external
    """,
    "Estimate": "value low high",
    "Baselines": "records",
    "Case": "name in_panel folds panels dropped substitute substituted",
    "Cases": "cases folds panels rows",
}
