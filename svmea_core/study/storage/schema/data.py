"""The table, the choices made about it, and the cohort."""

RECORDS = {
    "Dataset": "table choices",
    "Table": "name frame notices options format sheets units -questions -as_written",
    "ReadOptions": """
        encoding separator decimal sheet title_rows header_rows pad_rows keep_totals
        keep_empty_rows as_typed answers -as_typed_except
    """,
    "Choices": """
        target positive roles patient_id missing_codes merged drop_copies suspects trusted
        real_values guessed other_targets unsure_positive
    """,
    "Cohort": "attributes values classes labels positive groups rows",
    "Attribute": "name categories unit decimals",
}
