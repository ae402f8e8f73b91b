"""The operating point: the thresholds that turn probabilities into a diagnosis."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from svmea_core.errors import InputError, check_choice, check_fraction

Aim = Literal["balanced", "likeliest", "sensitivity", "specificity", "cost"]


@dataclass(frozen=True)
class OperatingPoint:
    """How the threshold is set.

    Parameters
    ----------
    aim
        "balanced", "likeliest", "sensitivity", "specificity" or "cost".
    target
        The sensitivity or specificity to reach.
    missed_case, false_alarm
        What each error costs, for the aim "cost".
    prevalence
        A study fills this in from `EvidenceSettings`. None is that of the training rows.
    """

    aim: Aim = "balanced"
    target: float = 0.9
    missed_case: float = 1.0
    false_alarm: float = 1.0
    prevalence: float | None = None

    def __post_init__(self) -> None:
        check_choice("threshold's aim", self.aim, get_args(Aim))
        check_fraction("target", self.target, 0.9)
        if not (0 < self.missed_case < np.inf and 0 < self.false_alarm < np.inf):
            raise InputError("The prices of a missed case and a false alarm must be above zero.")


def shares_at(priors: np.ndarray, positive: int, prevalence: float | None) -> np.ndarray:
    """The classes' shares where the disease has this prevalence; the rest keep their ratios."""
    if prevalence is None:
        return priors
    shares = priors * (1 - prevalence) / max(1 - priors[positive], 1e-9)
    shares[positive] = prevalence
    return shares


def reweighed(probabilities: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """By Bayes' rule, the probabilities among patients whose classes have the `new` shares."""
    if np.array_equal(old, new):
        return probabilities
    weighted = probabilities * new / np.maximum(old, 1e-9)
    return weighted / weighted.sum(axis=-1, keepdims=True)


def diagnose(probabilities: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The class whose probability is highest relative to its threshold.

    Thresholds add up to 1, so with two classes this is the one above its threshold.
    """
    return np.argmax(probabilities / thresholds, axis=-1)


def choose_thresholds(
    point: OperatingPoint,
    priors: np.ndarray,
    positive: int,
    labels: np.ndarray,
    probabilities: np.ndarray,
) -> np.ndarray:
    """One threshold per class, from the training rows' own cross-validated probabilities."""
    ill = labels == positive
    odds = np.ones(len(priors)) if point.aim in ("likeliest", "cost") else np.maximum(priors, 1e-9)
    if point.aim == "cost":
        odds[positive] = point.false_alarm / point.missed_case
    elif point.aim in ("sensitivity", "specificity") and ill.any() and not ill.all():
        rival = np.delete(probabilities / odds, positive, axis=1).max(axis=1)
        lead = np.log(np.maximum(probabilities[:, positive], 1e-300) / np.maximum(rival, 1e-300))
        if point.aim == "sensitivity":
            cut = _cut_below(lead[ill], point.target)
        else:
            cut = -_cut_below(-lead[~ill], point.target)
        odds[positive] = np.exp(np.clip(cut, -30, 30))
    return odds / odds.sum()


def training_thresholds(
    point: OperatingPoint,
    priors: np.ndarray,
    positive: int,
    labels: np.ndarray,
    probabilities: np.ndarray,
) -> np.ndarray:
    """As `choose_thresholds` at the point's prevalence, for probabilities that stay at `priors`."""
    shares = shares_at(priors, positive, point.prevalence)
    moved = reweighed(probabilities, priors, shares)
    return reweighed(choose_thresholds(point, shares, positive, labels, moved), shares, priors)


def _cut_below(scores: np.ndarray, share: float) -> float:
    """A cut that a new score exceeds with about this probability; tied scores stay above it.

    The k-th smallest of n scores is exceeded with probability 1 - k / (n + 1), hence "weibull".
    """
    return float(np.quantile(scores, 1 - share, method="weibull")) - 1e-4
