"""Where does the report answer each topic of TRIPOD+AI, and what is left to the authors?"""

import pandas as pd

from svmea_core.study.study import Study
from svmea_core.views.blocks import Table, View


def tripod_view(study: Study) -> View:
    tested = study.settings.evidence.external is not None
    topics = [
        ("Title, abstract, background and objectives", "", "All of it, with the intended use"),
        (
            "Data sources and participants",
            "Cohort; Exclusions",
            "Setting, dates, eligibility and treatments",
        ),
        (
            "Data preparation",
            "Exclusions; Methods",
            "Whatever was done before the table was loaded",
        ),
        ("Outcome and predictors", "Cohort", "Definitions, timing and blinding"),
        ("Sample size", "Cohort; the verdict", "Why this many patients were included"),
        ("Missing data", "Cohort; Methods", "Why values are missing"),
        ("Analytical methods and class imbalance", "Methods", ""),
        (
            "Model output and thresholds",
            "Threshold; Methods",
            "The clinical reason for the threshold",
        ),
        ("Model performance", "Performance; Calibration", ""),
        ("Fairness", "Subgroups", "Which groups matter, and what a gap would mean"),
        ("Evaluation on other data", "External validation" * tested, "" if tested else "All of it"),
        (
            "Model specification",
            "Methods; the study file holds the model",
            "How others may obtain it",
        ),
        (
            "Limitations, interpretation and usability",
            "Limits",
            "Those of the setting and the care pathway",
        ),
        ("Ethics, funding, conflicts, protocol, registration and sharing", "", "All of it"),
        ("Patient and public involvement", "", "All of it"),
    ]
    yield (
        "The topics follow the TRIPOD+AI statement (Collins and others, BMJ 2024). This is an aid "
        "to its checklist and does not replace it."
    )
    yield Table(
        pd.DataFrame(topics, columns=["Topic", "Answered in", "Left to the authors"]), "TRIPOD"
    )
