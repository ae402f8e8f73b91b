"""Accuracy and its relatives, from held-out predictions."""

import numpy as np

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate, Linearised, average, interval, share
from svmea_core.evaluation.settings import Metric as Metric
from svmea_core.memo import memoised

METRIC_NAMES: dict[Metric, str] = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}


@memoised
def estimate(held_out: HeldOut, metric: Metric) -> Estimate:
    """Work out a score and its 95% interval.

    Parameters
    ----------
    held_out : HeldOut
        Such as a panel's `validated.held_out`.
    metric : str
        "balanced_accuracy", "accuracy", "sensitivity", "specificity" or "auc".

    Returns
    -------
    Estimate
        With `value`, `low` and `high`, as fractions; NaN if no row bears on it.
    """
    return interval(linearise(held_out, metric), held_out.groups, held_out.folds)


def estimates(held_out: HeldOut) -> dict[Metric, Estimate]:
    return {metric: estimate(held_out, metric) for metric in METRIC_NAMES}


@memoised
def class_auc(held_out: HeldOut) -> Estimate:
    """The AUC of the positive class against the rest, however many classes there are."""
    return interval(auc(held_out.risks, held_out.ill), held_out.groups, held_out.folds)


def in_sentence(metric: Metric) -> str:
    """The metric's name for the middle of a sentence."""
    return "AUC" if metric == "auc" else METRIC_NAMES[metric].lower()


def linearise(held_out: HeldOut, metric: Metric) -> Linearised:
    """With more than two classes, sensitivity and specificity set the disease against the rest,
    and AUC is the mean over classes of one against the rest."""
    labels, predictions, positive = held_out.labels, held_out.predictions, held_out.positive
    classes = range(held_out.n_classes)
    match metric:
        case "accuracy":
            return share(predictions == labels)
        case "balanced_accuracy" if np.count_nonzero(np.bincount(labels)) < 2:
            return Linearised.undefined(len(labels))
        case "balanced_accuracy":
            return average([share(predictions == labels, labels == each) for each in classes])
        case "sensitivity":
            return share(predictions == positive, labels == positive)
        case "specificity":
            return share(predictions != positive, labels != positive)
        case "auc" if held_out.n_classes == 2:
            return auc(held_out.probabilities[:, positive], labels == positive)
        case "auc":
            return average([auc(held_out.probabilities[:, c], labels == c) for c in classes])


def auc(scores: np.ndarray, ill: np.ndarray) -> Linearised:
    """The area under the ROC curve, with DeLong's placements as the influence."""
    cases, others = scores[ill], scores[~ill]
    influence = np.zeros(len(scores))
    if not len(cases) or not len(others) or np.isnan(scores).any():
        return Linearised.undefined(len(scores))
    above, below = share_below(others, cases), 1 - share_below(cases, others)
    value = float(above.mean())
    influence[ill], influence[~ill] = (above - value) / len(cases), (below - value) / len(others)
    # A row that is no longer told from the other class moves its placement by a half.
    return Linearised(value, influence, 0.5 / np.where(ill, len(cases), len(others)))


def share_below(sample: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The share of the sample below each point; ties count half."""
    ordered = np.sort(sample)
    twice = np.searchsorted(ordered, points, "left") + np.searchsorted(ordered, points, "right")
    return twice / (2 * len(sample))


def confusion(held_out: HeldOut) -> np.ndarray:
    """Rows by true class (rows) and predicted class (columns), in an average repeat.

    The running totals are rounded, so that each class still adds up to its size.
    """
    k = held_out.n_classes
    counts = np.bincount(held_out.labels * k + held_out.predictions, minlength=k * k).reshape(k, k)
    return np.diff(np.rint(counts.cumsum(axis=1) / held_out.repeats).astype(int), prepend=0)


def beats_guessing(record: HeldOut) -> bool:
    """Whether its AUC or its balanced accuracy is clearly above chance."""
    ranks, diagnoses = estimate(record, "auc"), estimate(record, "balanced_accuracy")
    return ranks.low > 0.5 or diagnoses.low > 1 / record.n_classes
