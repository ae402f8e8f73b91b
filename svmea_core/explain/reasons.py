"""What speaks for and against a diagnosis, according to the SVM that gave it."""

import numpy as np

from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.shapley import Background

REASONS = 3
LEAST_SHARE = 0.05  # of all of a patient's pushes; a smaller one is no reason


def runners_up(probabilities: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    chosen = diagnose(probabilities, thresholds)[:, None] == np.arange(len(thresholds))
    return diagnose(np.where(chosen, -1, probabilities), thresholds)


def pushes(background: Background, values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """(patients, attributes) each value's push towards the diagnosis and from the runner-up."""
    thresholds = background.model.thresholds
    labels, rivals = diagnose(probabilities, thresholds), runners_up(probabilities, thresholds)
    contests = np.minimum(labels, rivals) * len(thresholds) + np.maximum(labels, rivals)
    found = np.empty(values.shape)
    for contest in np.unique(contests).tolist():
        rows = contests == contest
        found[rows] = background.pushes(values[rows], *divmod(contest, len(thresholds)))
    return found * np.where(labels < rivals, 1, -1)[:, None]


def main_reasons(values: np.ndarray, pushes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's measured values with the largest pushes, and which of those count.

    One at least half as large as the largest always counts, so that a wide panel has reasons too.
    """
    least = LEAST_SHARE * np.abs(pushes).sum(axis=1, keepdims=True)
    pushes = np.where(np.isnan(values), 0, pushes)
    least = np.minimum(least, np.abs(pushes).max(axis=1, keepdims=True) / 2)
    ranked = np.argsort(-pushes, axis=1, kind="stable")[:, :REASONS]
    return ranked, np.take_along_axis(pushes, ranked, axis=1) > least + 1e-9
