"""Figures and lists as every view words them."""

import math
from collections.abc import Sequence

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, in_sentence
from svmea_core.study.study import Study


def points(figure: Estimate) -> str:
    """A difference of shares in percentage points."""
    return format(figure.times(100), "+z.1f")


def in_points(margin: float) -> str:
    return f"{100 * margin:g} point{'s' * (margin != 0.01)}"


def percent(probability: float) -> str:
    """With more decimals near 0% and 100%, where a rare disease's cut-offs lie."""
    room = max(100 * min(probability, 1 - probability), 0.01)
    return f"{probability:.{max(1, 1 - math.floor(math.log10(room)))}%}"


def list_tests(names: Sequence[str], most: int) -> list[str]:
    """The names, cut short with "and 12 more" when there are too many."""
    if len(names) <= most:
        return list(names)
    return [*names[: most - 1], f"and {len(names) - most + 1:,} more"]


def metric_title(study: Study, metric: Metric) -> str:
    """With more than two classes, a sensitivity or specificity names the class that it is about."""
    cohort = study.cohort
    named = len(cohort.classes) > 2 and metric in ("sensitivity", "specificity")
    return METRIC_NAMES[metric] + f" for {cohort.classes[cohort.positive]}" * named


def metric_name(study: Study) -> str:
    """The study's metric, for the middle of a sentence."""
    return in_sentence(study.settings.metric)


def folds_run(record: HeldOut) -> str:
    """Such as "5 folds", or "5 folds, drawn 3 times"."""
    folds = len(set(record.first(1).folds.tolist()))
    return f"{folds} folds" + f", drawn {record.repeats} times" * (record.repeats > 1)
