"""Whether held-out probabilities can be taken at their word, and what a result then means.

Everything here sets the record's positive class against the rest.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import UNDEFINED, Estimate, proportion, wald
from svmea_core.evaluation.metrics import estimate
from svmea_core.memo import memoised

MOST_BINS = 10
ROWS_PER_BIN = 25


@dataclass(frozen=True)
class Bin:
    """Patients of similar predicted risk."""

    rows: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    slope: Estimate  # 1 is ideal; below 1, the probabilities are too extreme
    intercept: Estimate  # 0 is ideal; above 0, they are too low on the whole
    brier: Estimate
    brier_of_guessing: float  # giving everyone the prevalence
    bins: tuple[Bin, ...]


@memoised
def calibration(held_out: HeldOut) -> Calibration:
    ill, risks = held_out.ill, held_out.risks
    log_odds = logit(np.clip(risks, 1e-6, 1 - 1e-6))
    brier = float(brier_score_loss(ill, risks, pos_label=True))
    spread = wald(brier, ((risks - ill) ** 2 - brier) / len(ill), held_out.groups, held_out.folds)
    mixed = 0 < ill.sum() < len(ill)
    return Calibration(
        slope=_slope(held_out, log_odds) if mixed else UNDEFINED,
        intercept=_intercept(held_out, log_odds) if mixed else UNDEFINED,
        brier=Estimate(brier, max(spread.low, 0), min(spread.high, 1)),
        brier_of_guessing=float(ill.var()),
        bins=_bins(held_out),
    )


def _slope(held_out: HeldOut, log_odds: np.ndarray) -> Estimate:
    """Cox's slope: the logistic regression of the diagnosis on the predicted log odds."""
    ill = held_out.ill
    cases, others = log_odds[ill], log_odds[~ill]
    if cases.min() >= others.max() or cases.max() <= others.min():
        return UNDEFINED  # the classes do not overlap, so no finite slope fits best
    scale = log_odds.std()
    x = ((log_odds - log_odds.mean()) / scale)[:, None]
    # Heavy weights silence the penalty, whose parameter differs between scikit-learn releases.
    fit = LogisticRegression(tol=1e-8).fit(x, ill, np.full(len(x), 1e12))
    design = np.column_stack([x, np.ones(len(x))])
    influence = _influence(design, ill, fit.predict_proba(x)[:, 1]) / scale
    return wald(float(fit.coef_[0, 0] / scale), influence, held_out.groups, held_out.folds)


def _intercept(held_out: HeldOut, log_odds: np.ndarray) -> Estimate:
    """Calibration in the large: the shift in log odds that predicts as many cases as were seen."""
    ill = held_out.ill
    shift = float(brentq(lambda shift: expit(log_odds + shift).sum() - ill.sum(), -40, 40))
    influence = _influence(np.ones((len(ill), 1)), ill, expit(log_odds + shift))
    return wald(shift, influence, held_out.groups, held_out.folds)


def _influence(design: np.ndarray, ill: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """How much each row moves the first coefficient of a logistic regression."""
    information = (design.T * fitted * (1 - fitted)) @ design
    return design @ np.linalg.pinv(information)[0] * (ill - fitted)


def _bins(held_out: HeldOut) -> tuple[Bin, ...]:
    """Bins of about equal size. Equal risks share a bin, whatever the order of the rows."""
    risks = held_out.risks
    count = int(np.clip(held_out.n_rows // ROWS_PER_BIN, 2, MOST_BINS))
    places = ((pd.Series(risks).rank().to_numpy() - 1) * count // len(risks)).astype(int)
    ill, groups, folds = held_out.ill, held_out.groups, held_out.folds
    return tuple(
        Bin(held_out.count(m), float(risks[m].mean()), proportion(ill[m], groups[m], folds[m]))
        for m in np.unique(places)[:, None] == places
    )


def predictive_values(held_out: HeldOut, prevalence: float) -> tuple[Estimate, Estimate]:
    """The positive and the negative predictive value at a prevalence, by Bayes' rule."""
    found, cleared = estimate(held_out, "sensitivity"), estimate(held_out, "specificity")
    return (
        _after_result(found, cleared.complement(), prevalence),
        _after_result(cleared, found.complement(), 1 - prevalence),
    )


def likelihood_ratios(held_out: HeldOut) -> tuple[Estimate, Estimate]:
    """How many times likelier a positive result is in the ill, and the same for a negative one."""
    found, cleared = estimate(held_out, "sensitivity"), estimate(held_out, "specificity")
    return _ratio(found, cleared.complement()), _ratio(found.complement(), cleared)


def _ratio(top: Estimate, bottom: Estimate) -> Estimate:
    if not top.value + bottom.value > 0:
        return UNDEFINED
    inverse = _least_ratio(bottom, top)
    value = top.value / bottom.value if bottom.value else np.inf
    return Estimate(value, _least_ratio(top, bottom), 1 / inverse if inverse else np.inf)


def _after_result(right: Estimate, wrong: Estimate, prior: float) -> Estimate:
    """The chance that a result is right, from how often it is given rightly and wrongly."""
    rightly, wrongly = prior * right.value, (1 - prior) * wrong.value
    if not rightly + wrongly > 0:
        return UNDEFINED
    least_odds = _least_ratio(right, wrong) * prior / (1 - prior)
    least_odds_against = _least_ratio(wrong, right) * (1 - prior) / prior
    low, high = least_odds / (1 + least_odds), 1 / (1 + least_odds_against)
    return Estimate(rightly / (rightly + wrongly), low, high)


def _least_ratio(top: Estimate, bottom: Estimate) -> float:
    """The lower limit of a ratio of independent shares, recovered from their own limits (MOVER).

    It is the r that solves top − r × bottom = √((top − low)² + r² (high − bottom)²).
    """
    constant = top.low * (2 * top.value - top.low)
    if constant <= 0:
        return 0.0
    cross = top.value * bottom.value
    square = bottom.high * (2 * bottom.value - bottom.high)
    return float(constant / (cross + np.sqrt(max(cross**2 - constant * square, 0))))
