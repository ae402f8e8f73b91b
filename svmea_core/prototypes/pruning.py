"""Pruning after evolution (the book's Algorithm 7.2)."""

from dataclasses import replace

import numpy as np

from svmea_core.prototypes.model import PrototypeModel
from svmea_core.svm.model import Model

LEVELS = np.arange(0, 50.5, 0.5)  # in percent
TOLERANCE = 0.01  # the training fidelity that the suggested level may lose


def gaps(model: PrototypeModel) -> np.ndarray:
    """(prototypes, attributes) how far each threshold lies from the mean over all prototypes.

    A category's gap is the share of prototypes that hold another. A gap counts in proportion to
    its attribute's weight, so with even weights these are the book's gaps.
    """
    places = model.places
    differing = (places[:, None] != places).mean(axis=1)
    plain = np.where(model.scale.categorical, differing, np.abs(places - places.mean(axis=0)))
    return plain * model.cares * model.weights / model.weights.max()


def prune(model: PrototypeModel, level: float) -> PrototypeModel:
    return replace(model, cares=_cares(model, np.array([level]))[0])


def dropped_counts(model: PrototypeModel) -> np.ndarray:
    """At each level, how many of the prototypes' values are "any"."""
    return (~_cares(model, LEVELS)).sum(axis=(1, 2))


def suggest(model: PrototypeModel, svm: Model, training: np.ndarray) -> int:
    """The position of the lowest level that drops most at no real loss on the training rows.

    The loss is averaged over the SVM's diagnoses, so that a rare one cannot be pruned away.
    """
    answers = svm.predict(training)
    weights = 1 / np.bincount(answers)[answers]
    fidelity = (diagnoses(model, training) == answers) @ weights / weights.sum()
    return int(np.where(fidelity >= fidelity[0] - TOLERANCE, dropped_counts(model), -1).argmax())


def _cares(model: PrototypeModel, levels: np.ndarray) -> np.ndarray:
    """(levels, prototypes, attributes). A prototype with no gap above the level is left whole."""
    gap, bar = gaps(model), levels[:, None, None] / 100
    return model.cares & ((gap >= bar) | (gap.max(axis=1, keepdims=True) <= bar))


def diagnoses(model: PrototypeModel, values: np.ndarray) -> np.ndarray:
    """(levels, patients), as `prune(model, level).predict(values)` but all at once."""
    places, cares = model.scale.places(values), _cares(model, LEVELS)
    least, nearest = np.full((len(LEVELS), len(values)), np.inf), np.zeros(1, np.intp)
    for k in range(len(model.labels)):
        weights = cares[:, k] * model.weights
        distances = weights / weights.sum(axis=1, keepdims=True) @ model.gaps(places, k).T
        nearest, least = np.where(distances < least, k, nearest), np.minimum(distances, least)
    return model.labels[nearest]
