"""Fit a points card to an SVM's answers for real and synthetic patients."""

import numpy as np
from scipy.special import expit, logit, softmax

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.evaluation.splits import subsample
from svmea_core.prototypes.card.candidates import candidates
from svmea_core.prototypes.card.model import MOST_POINTS, Card, Line, meets
from svmea_core.prototypes.card.regression import Fit, Regression
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.queries import MOST_SYNTHETIC_VALUES, synthesise
from svmea_core.svm.model import Model

MOST_ROWS = 1500
PATIENTS = 6000  # real and synthetic together
BORROWED = 0.35  # more than for prototypes: a line should hold away from the real patients too
SHARPNESS = 1.5  # multiplies the SVM's log odds, so that the patients near its border count most
STAGE_SHARPNESS = 8.0  # the same around a stage's cut-offs, which lie close together
ROUNDING_LOSS = 0.001  # the mean log loss that smaller points may cost
_LEAST_SPREAD = 3.0  # of the sharpened log odds; an unsure SVM still has a border to follow


def fit_card(
    svm: Model,
    prototypes: PrototypeModel,
    training: Cohort,
    point: OperatingPoint,
    seed: int,
    cutoffs: np.ndarray | None = None,
) -> Card:
    """The card that best follows `svm` without contradicting its prototypes.

    A stage has `cutoffs`, the probability at which it decides each class. Its card must also tell
    the patients who are decided from those who go on.
    """
    training = training.select(svm.names)
    binary = len(training.classes) == 2
    labels = np.unique(prototypes.labels)
    if len(labels) == 1:  # the SVM has one answer for everyone
        if binary:
            return Card(
                svm.attributes, (), (svm.positive,), (0,), int(labels[0] != svm.positive), 0
            )
        return Card(svm.attributes, (), (int(labels[0]),), (0,), None, 0)
    if binary:
        labels = np.array([1 - svm.positive, svm.positive])

    sample = training.take(subsample(training.labels, MOST_ROWS, seed))
    values = _patients(svm, sample, seed)
    probabilities = svm.probabilities(values)[:, labels].T.clip(1e-12)
    leads = np.log(probabilities / svm.thresholds[labels, None])
    spread = np.abs(leads - leads.mean(axis=0)).mean() * 2
    sharpness = max(SHARPNESS, _LEAST_SPREAD / max(spread, 1e-9))
    targets = softmax(sharpness * leads, axis=0)
    if cutoffs is not None and cutoffs.any():
        targets = _stage_targets(probabilities, leads, cutoffs[labels])
    offered = candidates(prototypes, sample, values, 1 - targets.max(axis=0), labels)
    fit = Regression(offered, targets).select()

    conditions, owners = np.unique(offered.conditions[fit.terms], return_inverse=True)
    effects = np.zeros((len(fit.terms), len(conditions), len(labels)))
    effects[np.arange(len(owners)), owners] = offered.favoured[fit.terms]
    steps, unit, intercepts = _whole_steps(fit, effects)
    points = np.tensordot(steps, effects, 1).astype(int)
    points = points[:, 1:] - points[:, :1] if binary else points - points.min(axis=1, keepdims=True)
    lines = [
        _line(svm, int(offered.attributes[condition]), float(offered.levels[condition]), row)
        for condition, row in zip(conditions, points, strict=True)
        if row.any()
    ]
    totals, answers = offered.met[conditions].T.astype(int) @ points, leads.argmax(axis=0)
    if binary:
        cutoff = _cutoff(totals[:, 0], answers == 1, sample, point)
        return Card(
            svm.attributes, _ordered(lines), (svm.positive,), (0,), cutoff, unit / sharpness
        )
    start = _start(totals, answers, np.rint(np.r_[0, intercepts] / unit).astype(int))
    return Card(
        svm.attributes, _ordered(lines), tuple(labels.tolist()), start, None, unit / sharpness
    )


def _patients(svm: Model, sample: Cohort, seed: int) -> np.ndarray:
    """The real patients and then synthetic ones, with no value missing."""
    real, rng = svm.encoder.impute(sample.values), np.random.default_rng([seed, 2])
    count = min(PATIENTS - len(real), MOST_SYNTHETIC_VALUES // real.shape[1])
    return np.vstack([real, synthesise(real, sample.labels, count, rng, BORROWED)])


def _stage_targets(probabilities: np.ndarray, leads: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    """Near certainty for the patients whom a stage decides, and doubt for the rest."""
    calls = leads.argmax(axis=0)
    sureness = probabilities[calls, np.arange(len(calls))]
    own, needed = logit(np.clip([sureness, cutoffs[calls]], 1e-9, 1 - 1e-9))
    decided = expit(STAGE_SHARPNESS * (own - needed))
    certain, doubtful = (softmax(k * leads, axis=0) for k in (STAGE_SHARPNESS, 0.5))
    return decided * certain + (1 - decided) * doubtful


def _whole_steps(fit: Fit, effects: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """The weights as small whole multiples of a unit, the unit, and the intercepts that suit them.

    Every unit is tried at once, and judged by the loss's quadratic approximation.
    """
    free = len(fit.weights) - len(fit.terms)
    weights, hessian = fit.weights[free:], fit.hessian
    if not weights.any():
        return weights, 1.0, fit.weights[:free]
    adjustment = np.linalg.solve(hessian[:free, :free], hessian[:free, free:])
    hessian = hessian[free:, free:] - hessian[free:, :free] @ adjustment
    units = np.tensordot(weights, effects, 1).max() / np.arange(1, MOST_POINTS + 0.45, 0.1)[:, None]
    steps, rows = np.rint(weights / units), np.arange(len(units))
    for _ in weights:  # one step up or down can make up for the rounding of related lines
        slopes = (steps * units - weights) @ hessian
        moves = np.where((slopes > 0) & (steps > 0), -1, 1)
        changes = moves * slopes + units * hessian.diagonal() / 2
        best = changes.argmin(axis=1)
        if not (better := changes[rows, best] < 0).any():
            break
        steps[rows, best] += moves[rows, best] * better
    errors, largest = steps * units - weights, np.tensordot(steps, effects, 1).max(axis=(1, 2))
    losses = np.where(largest <= MOST_POINTS, (errors @ hessian * errors).sum(axis=1) / 2, np.inf)
    best = np.lexsort((losses, largest, losses > losses.min() + ROUNDING_LOSS))[0]
    return steps[best], float(units[best, 0]), fit.weights[:free] - adjustment @ errors[best]


def _line(svm: Model, index: int, level: float, points: np.ndarray) -> Line:
    """A missing value scores as the value that the SVM puts in its place."""
    usual = meets(svm.attributes[index], svm.encoder.fill[index], level)
    return Line(index, level, tuple(points.tolist()), tuple((points * usual).tolist()))


def _ordered(lines: list[Line]) -> tuple[Line, ...]:
    """The attributes with most points first, and each one's thresholds upwards."""
    weight = {line.attribute: 0 for line in lines}
    for line in lines:
        weight[line.attribute] += max(map(abs, line.points))
    return tuple(sorted(lines, key=lambda a: (-weight[a.attribute], a.attribute, a.level)))


def _cutoff(totals: np.ndarray, called: np.ndarray, sample: Cohort, point: OperatingPoint) -> int:
    """The cut-off that agrees most with the SVM, among those that reach a target that was set.

    The first totals are those of the real patients in `sample`.
    """
    cutoffs = np.arange(totals.min(), totals.max() + 2)
    calls = totals >= cutoffs[:, None]
    agreement, ill = (calls == called).mean(axis=1), sample.labels == sample.positive
    if point.aim in ("sensitivity", "specificity"):
        right = (calls[:, : len(ill)] == ill)[:, ill == (point.aim == "sensitivity")]
        agreement[right.mean(axis=1) < point.target] = -1
    best = cutoffs[agreement == agreement.max()]
    return int(best[len(best) // 2])


def _start(totals: np.ndarray, answers: np.ndarray, start: np.ndarray) -> tuple[int, ...]:
    """Move each column's start by a point where that agrees more with the SVM."""
    for move in np.eye(len(start), dtype=int):
        trials = [start, start + move, start - move]
        start = max(trials, key=lambda each: ((totals + each).argmax(axis=1) == answers).sum())
    return tuple((start - start.min()).tolist())
