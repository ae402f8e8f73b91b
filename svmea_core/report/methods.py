"""The sections that say how it was done, from the study's real settings."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.metrics import in_sentence
from svmea_core.panels.front import TOLERANCE
from svmea_core.report.blocks import Block, Table
from svmea_core.study.evidence.verdict import judged_metric, today_is_marked, todays_tests
from svmea_core.study.evidence.wording import in_points
from svmea_core.study.panels import picked
from svmea_core.study.steps.front import FRONT, search_tariff
from svmea_core.study.steps.svm import effort
from svmea_core.study.study import Study
from svmea_core.study.wording import metric_name, scale_notes
from svmea_core.svm.recipe import INNER_FOLDS

LIBRARIES = ("svmea", "numpy", "pandas", "scipy", "scikit-learn", "numba")
FEW_CASES = 100
MOST_NAMED = 50
_SCALINGS = {
    "robust": "by the mean of their rank and their place between percentiles 2.5 and 97.5",
    "rank": "by rank",
    "minmax": "between their smallest and largest values",
}
_KERNELS = {"rbf": "radial", "linear": "linear", "polynomial": "polynomial", "sigmoid": "sigmoid"}
_SCHEMES = {"ovo": "one against one", "ova": "one against all", "dag": "by a decision DAG"}


def methods(study: Study) -> Iterator[Block]:
    settings, spec = study.settings, picked(study).validated.model.machine.spec
    weighting = "unweighted" if settings.metric == "accuracy" else "class-weighted"
    scheme = f", with the classes separated {_SCHEMES[spec.scheme]}" * (
        len(study.cohort.classes) > 2
    )
    aim = metric_name(study)
    if settings.metric == "specificity":
        aim += f" at {100 * settings.recipe.required_sensitivity:g}% sensitivity"
    price = "cost, shared fees included" if search_tariff(study).is_money else "the number of tests"
    tried = len(study[FRONT].front.scored.scores)
    gamma = f" and gamma = {spec.gamma:.3g}" * (spec.kernel != "linear")
    today = listed(todays_tests(study), MOST_NAMED) if today_is_marked(study) else "all tests"
    yield " ".join(
        [
            "Missing values were replaced by the median or the commonest category, and "
            f"measurements were scaled {_SCALINGS[settings.scaling]}.",
            f"The models were {weighting} support vector machines (SVMs) with a "
            f"{_KERNELS[spec.kernel]} kernel{scheme}, calibrated by Platt's method.",
            "A search by NSGA-II, with a full sweep where that was affordable, scored "
            f"{tried:,} combinations of tests, C and gamma by {INNER_FOLDS}-fold cross-validation, "
            f"trading a smooth measure of {aim} against {price}.",
            f"It recommended the cheapest panel within {in_points(TOLERANCE)} of the best.",
            f"The reported model has C = {spec.C:.3g}{gamma}.",
            f"Thresholds were set on the training rows {_operating_aim(study)}.",
            f"All of this was repeated inside {effort(study).outer_folds} stratified outer folds "
            "that kept each patient's rows together. Every score comes from the rows held out, "
            "unless it is marked as the search's own.",
            "The 95% intervals are Wilson's for scores and Wald's for paired differences, widened "
            "for repeated patients and for cross-validation.",
            f"The verdict compares the panel with today's ({today}) on the same patients, with a "
            f"non-inferiority margin of {in_points(settings.evidence.margin)} of "
            f"{in_sentence(judged_metric(study))}.",
            "Prototypes were extracted from the SVM by cooperative coevolution, with at most "
            f"{settings.prototypes.per_class} per class. Protocols had up to "
            f"{settings.staging.most_stages} stages, and paid shared fees "
            f"{'at every stage' if settings.staging.new_visits else 'once'}.",
            *scale_notes(study),
        ]
    )


def _operating_aim(study: Study) -> str:
    point = study.settings.operating_point
    match point.aim:
        case "balanced":
            return "to weigh every class equally"
        case "likeliest":
            return "to give the likeliest diagnosis"
        case "cost":
            return (
                f"for the least cost, at {point.missed_case:,.10g} for a missed case and "
                f"{point.false_alarm:,.10g} for a false alarm"
            )
        case _:
            return f"for a {point.aim} of {100 * point.target:g}%"


def provenance(study: Study) -> Iterator[Block]:
    versions = [f"{name} {version(name)}" for name in LIBRARIES]
    rows = [
        ("Seed", str(study.settings.seed)),
        ("Effort", study.settings.effort),
        ("SHA-256 of the analysed data", study.data.fingerprint),
        ("Report made with", ", ".join([*versions, f"Python {platform.python_version()}"])),
    ]
    yield Table(pd.DataFrame(rows, columns=["Item", "Value"]))


def limits(study: Study) -> Iterator[Block]:
    fewest, said = min(study.data.class_patients.values()), []
    if study.settings.evidence.external is None:
        said.append("The figures come from one table. No other site or period has tested them.")
    if fewest < FEW_CASES:
        said.append(f"The smallest class has {counted(fewest, 'patient')}, so intervals are wide.")
    if study.cohort.n_patients < len(study.cohort):
        said.append(
            "Some patients have several rows. Scores, counts and the prevalence are per row."
        )
    if not picked(study).recommended:
        said.append(
            "A panel that was picked for its held-out score looks a little better than it is."
        )
    if not study.tariff.is_money:
        said.append("No prices were given, so every test counts as 1.")
    yield [
        *said,
        "The figures estimate the procedure of searching and then spending this much. Other "
        "patients might lead the search to other tests.",
        "The diagnoses in the table are taken as true. Where a test helped to make the diagnosis, "
        "its worth is overstated.",
        "A test that adds nothing to this diagnosis may be needed for another purpose.",
        "Prototypes and importance describe the model, not the causes of the disease.",
        "svmea is a research tool, not a medical device, and has had no clinical validation.",
    ]


def tripod(study: Study) -> Iterator[Block]:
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
            "Performance; Methods",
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
    yield Table(
        pd.DataFrame(topics, columns=["Topic", "Answered in", "Left to the authors"]),
        "The topics follow the TRIPOD+AI statement (Collins and others, BMJ 2024). This is an aid "
        "to its checklist and does not replace it.",
    )
