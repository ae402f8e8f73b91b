"""Plain sentences about a study's models, shared by the pages, the command line and the report."""

import math
from collections.abc import Sequence

from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import estimate, in_sentence
from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.study.panels import Panel, all_tests
from svmea_core.study.steps.svm import effort, orderable
from svmea_core.study.study import Study
from svmea_core.svm.fitting import INNER_ROWS, MOST_ROWS, ROWS_PER_ATTRIBUTE


def points(figure: Estimate) -> str:
    """A difference of shares in percentage points."""
    return format(figure.times(100), "+z.1f")


def percent(probability: float) -> str:
    """With more decimals near 0% and 100%, where a rare disease's cut-offs lie."""
    room = max(100 * min(probability, 1 - probability), 0.01)
    return f"{probability:.{max(1, 1 - math.floor(math.log10(room)))}%}"


def list_tests(names: Sequence[str], most: int) -> list[str]:
    """The names, cut short with "and 12 more" when there are too many."""
    if len(names) <= most:
        return list(names)
    return [*names[: most - 1], f"and {len(names) - most + 1:,} more"]


def metric_name(study: Study) -> str:
    """The study's metric, for the middle of a sentence."""
    return in_sentence(study.settings.metric)


def headline(study: Study, panel: Panel, reference: Panel | None = None) -> str:
    """The panel's score and cost beside those of the reference, by default all tests."""
    reference = reference or all_tests(study)
    metric, show = study.settings.metric, study.tariff.show
    score, theirs = (estimate(each.validated.held_out, metric) for each in (panel, reference))
    spent = f"for {show(panel.cost)}" if study.tariff.is_money else f"with {show(panel.cost)}"
    verb = "reaches" if panel.offer else "reach"
    reaches = f"{panel.name} {verb} {score.value:.1%} {metric_name(study)} {spent}"
    if set(panel.names) == set(reference.names):
        return f"{reaches}."
    against = f"for {reference.name.lower()} ({show(reference.cost)})"
    if reference.names == orderable(study) and not study.tariff.is_money:
        against = f"with all {show(reference.cost)}"
    return f"{reaches}, against {theirs.value:.1%} {against}."


def saving_sentence(study: Study, panel: Panel) -> str:
    whole = all_tests(study).cost
    saved = whole - panel.cost
    if saved <= 0:
        return "This is the price of every test, so nothing is saved."
    return f"It saves {study.tariff.show(saved)} per patient, {saved / whole:.0%} of the whole."


def threshold_sentence(study: Study, panel: Panel) -> str:
    cohort, thresholds = study.cohort, panel.validated.model.thresholds
    if len(thresholds) > 2:
        return "A patient gets the class whose probability is highest relative to its threshold."
    return (
        f"A patient is called “{cohort.classes[cohort.positive]}” when the calibrated probability "
        f"is above {percent(thresholds[cohort.positive])}."
    )


def validation_note(study: Study, panel: Panel) -> str:
    folds = effort(study).outer_folds
    if panel.offer is None:
        return (
            "Every figure comes from patients that the model never saw: preprocessing, tuning and "
            f"the threshold were repeated in each of {folds} folds. Ranges are 95% intervals."
        )
    return (
        f"Every figure comes from patients that the search never saw. The whole search was "
        f"repeated in each of {folds} folds, and each fold was scored with its own best panel "
        "within this cost, so the figures estimate “search, then spend this much”. Ranges are "
        "95% intervals."
    )


def scale_notes(study: Study) -> list[str]:
    """The short cuts that a large or wide table called for."""
    rows, width, notes = len(study.cohort), len(orderable(study)), []
    if rows > effort(study).rows:
        notes.append(
            f"Tuning and the search used a sample of {effort(study).rows:,} of the {rows:,} rows "
            "that keeps rare classes. Every row was held out once."
        )
    if rows > INNER_ROWS:
        notes.append(
            f"Each final model was fitted on at most {ROWS_PER_ATTRIBUTE:,} rows per test, and on "
            f"{INNER_ROWS:,} to {min(rows, MOST_ROWS):,} in all."
        )
    if width > MOST_ATTRIBUTES:
        notes.append(
            f"Each search first narrowed the {width:,} attributes to at most {MOST_ATTRIBUTES} "
            "promising ones, using its own training rows only."
        )
    return notes
