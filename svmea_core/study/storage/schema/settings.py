"""The study itself, what the user set, and what made each result."""

RECORDS = {
    # Results and the saved cohort have their own places in the file.
    "Study": "data tariff settings pick -results -saved_data",
    "Settings": """
        seed metric required_sensitivity operating effort count_attributes svm scaling prototypes
        evidence methods staging
    """,
    "OperatingPoint": "aim target missed_case false_alarm",
    "MethodSettings": "compared score_weight frequent",
    "Origin": "release effort cohort rows patients rests_on",
}
