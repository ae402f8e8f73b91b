"""The study itself, what the user set, and what made each result."""

RECORDS = {
    # Results and the saved cohort have their own places in the file.
    "Study": "data tariff settings pick edit -results -saved_data",
    "Settings": """
        seed metric required_sensitivity operating effort count_attributes svm scaling prototypes
        evidence methods staging
    """,
    "OperatingPoint": "aim target missed_case false_alarm prevalence",
    "MethodSettings": "compared score_weight frequent",
    "Origin": "release effort cohort rows patients rests_on",
}

FROM_1 = {
    # Format 1 held a required sensitivity that only the metric "specificity" heeded.
    "Settings": lambda old: (
        old if old["metric"] == "specificity" else old | {"required_sensitivity": None}
    ),
}
