"""The table, the choices made about it, and the cohort."""

RECORDS = {
    "Dataset": "table choices shaping",
    "Shaping": "export options steps flow questions unmatched changing bundles ties written",
    "ShapeOptions": """
        patient_id join visits within only columns conversions same_ids day_first skip
    """,
    "Steps": "patient_id turn fill redcap pivot visits joins pressures age conditions day_first",
    "Pivot": "test value unit carried units conversions",
    "Conversion": "test unit into factor",
    "Visits": "which date dated time within index",
    "Join": "name key columns same_ids",
    "Age": "birth date name",
    "FlowStage": "reason rows patients",
    "Doubt": "kind text conversion",
    "Unmatched": "table matched here there alike",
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
