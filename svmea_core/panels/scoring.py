"""The search's own score of candidates, by cross-validation inside the training rows.

A candidate is a row of small integers: one 0 or 1 per attribute, log2 C and log2 relative gamma.
"""

from dataclasses import dataclass

import numpy as np

from svmea_core.evaluation.calibration import calibrate_each
from svmea_core.evaluation.metrics import share_below
from svmea_core.svm.fitting import Training
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import Recipe

LOWEST_TUNING = np.array([-3, -7], np.int8)
HIGHEST_TUNING = np.array([8, 3], np.int8)
USUAL_TUNING = np.array([0, -2], np.int8)
STRAYING = 0.2  # standard errors of the score, charged for each step away from the usual tuning


def candidates(masks: np.ndarray, tunings: np.ndarray) -> np.ndarray:
    """Join masks and tunings; either may be a single row. Tunings are kept within bounds."""
    masks, tunings = np.atleast_2d(masks), np.atleast_2d(tunings)
    count = np.broadcast_shapes(masks.shape[:1], tunings.shape[:1])[0]
    joined = np.empty((count, masks.shape[1] + 2), np.int8)
    joined[:, :-2], joined[:, -2:] = masks, np.clip(tunings, LOWEST_TUNING, HIGHEST_TUNING)
    return joined


def masks_of(genomes: np.ndarray) -> np.ndarray:
    return genomes[..., :-2].astype(bool)


def tunings_of(genomes: np.ndarray) -> np.ndarray:
    return genomes[..., -2:]


@dataclass(frozen=True, eq=False)
class Scorer:
    training: Training

    @property
    def batch_size(self) -> int:
        """As many candidates as take a fraction of a second, so that a search can be cancelled."""
        rows, columns = self.training.X.shape
        work = rows * rows * (1 + columns / 50) + 100 * rows * len(self.training.codes)
        return int(np.clip(2e7 / work, 1, 64))

    def decisions(self, genomes: np.ndarray) -> np.ndarray:
        training = self.training
        columns = np.ascontiguousarray(masks_of(genomes)[:, training.encoder.owners])
        log_c, log_gamma = tunings_of(genomes).astype(float).T
        return training.validator.decisions(columns, 2**log_c, training.gammas(columns, log_gamma))

    def __call__(self, genomes: np.ndarray) -> np.ndarray:
        """An unusual C or gamma must earn its place, the more so the fewer rows there are."""
        scores, rows = self._smooth_scores(genomes), len(self.training.X)
        steps = np.abs(tunings_of(genomes) - USUAL_TUNING).sum(axis=1)
        return scores - STRAYING * steps * np.sqrt(np.maximum(scores * (1 - scores), 0) / rows)

    def _smooth_scores(self, genomes: np.ndarray) -> np.ndarray:
        """Smooth scores: counting hits would reward candidates for luck on a few patients."""
        training, recipe = self.training, self.training.recipe
        labels, weights = training.cohort.labels, training.class_weights
        probabilities = calibrate_each(
            self.decisions(genomes), labels, training.codes, weights, recipe.spec.scheme == "dag"
        )
        return smooth_scores(probabilities, labels, weights, training.cohort.positive, recipe)


def smooth_scores(
    probabilities: np.ndarray,
    labels: np.ndarray,
    class_weights: np.ndarray,
    positive: int,
    recipe: Recipe,
) -> np.ndarray:
    """The search score of (candidates, rows, classes) probabilities at these class weights."""
    if recipe.objective == "auc":
        return np.array([_mean_auc(each, labels) for each in probabilities])
    if recipe.objective == "specificity":
        risks = probabilities[:, :, positive]
        return _specificities(risks, labels == positive, recipe.required_sensitivity)
    return brier_accuracy(probabilities, labels, class_weights[labels])


def smooth_score(
    probabilities: np.ndarray, labels: np.ndarray, model: Model, recipe: Recipe
) -> float:
    """The search score of probabilities that are calibrated to the model's priors."""
    counts = np.bincount(labels, minlength=len(model.priors))
    weights = recipe.class_weights(model.priors, counts)
    weighted = probabilities * (weights * counts / np.maximum(model.priors, 1e-9))
    weighted /= weighted.sum(axis=1, keepdims=True)
    return float(smooth_scores(weighted[None], labels, weights, model.positive, recipe)[0])


def brier_accuracy(
    probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The Brier score on the scale of accuracy: how often a calibrated model that was equally
    sure of every patient would have to be right to reach it. Chance is 1 / classes."""
    k = probabilities.shape[-1]
    errors = probabilities - np.eye(k)[labels]
    brier = np.einsum("...rc,...rc,r->...", errors, errors, weights / weights.sum())
    worst = (k - 1) / k
    return 1 / k + np.sqrt(worst * np.maximum(worst - brier, 0))


def _mean_auc(probabilities: np.ndarray, labels: np.ndarray) -> float:
    areas = [
        share_below(probabilities[labels != c, c], probabilities[labels == c, c]).mean()
        for c in np.unique(labels)
    ]
    return float(np.mean(areas))


def _specificities(risks: np.ndarray, ill: np.ndarray, sensitivity: float) -> np.ndarray:
    """Specificity, averaged over sensitivities around the required one to steady it."""
    reach = min(0.05, 1 - sensitivity, sensitivity)
    misses = np.clip(1 - sensitivity + np.linspace(-reach, reach, 9), 0, 1)
    cuts = np.quantile(risks[:, ill], misses, axis=1)
    return (risks[:, ~ill] < cuts[:, :, None]).mean(axis=(0, 2))
