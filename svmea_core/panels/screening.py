"""How well each attribute does alone, to seed a search and to narrow a wide table."""

import numpy as np
from scipy.special import chdtrc

from svmea_core.data.tariff.prices import Tariff
from svmea_core.svm.fitting import Training

MOST_ATTRIBUTES = 100
FEWEST_ATTRIBUTES = 3


def relevance(training: Training) -> np.ndarray:
    """The share of each attribute's variance that lies between the classes."""
    X, labels, owners = training.X, training.cohort.labels, training.encoder.owners
    weights = training.class_weights[labels] / training.class_weights[labels].sum()
    members = np.eye(len(training.counts))[labels].T * weights
    centred = X - weights @ X
    between = ((members @ centred) ** 2 / np.maximum(members.sum(axis=1), 1e-12)[:, None]).sum(0)
    total = weights @ centred**2
    return np.bincount(owners, between) / np.maximum(np.bincount(owners, total), 1e-12)


def _beyond_chance(training: Training, merit: np.ndarray) -> np.ndarray:
    """The attributes that stand out, by a bar that rises with the table's width.

    The search's inner folds cannot tell that an attribute passed by luck, and would collect every
    such one. At this bar about 100² / width pass by luck: one in a table of 10,000.
    """
    weights = training.class_weights[training.cohort.labels]
    rows, columns = (
        weights.sum() ** 2 / (weights**2).sum(),
        np.maximum(training.encoder.widths - 1, 1),
    )
    chance = chdtrc((len(training.counts) - 1) * columns, rows * merit * columns)
    standing_out = chance <= (MOST_ATTRIBUTES / len(merit)) ** 2
    standing_out[np.argsort(-merit)[:FEWEST_ATTRIBUTES]] = True
    return standing_out


def screen(training: Training, tariff: Tariff) -> tuple[str, ...]:
    """The attributes worth searching: the most relevant, the most relevant for their price, the
    cheapest (so that every budget buys something) and those that are always taken."""
    names = training.cohort.names
    merit = relevance(training)
    prices = np.array([tariff.cost([name]) for name in names])
    keep = tariff.pricing(names).always
    keep[np.lexsort((-merit, prices))[0]] = True
    by_merit, by_value = np.argsort(-merit), np.argsort(-merit / (prices + 1))
    alternating = np.column_stack([by_merit, by_value]).ravel()
    alternating = alternating[_beyond_chance(training, merit)[alternating]]
    keep[list(dict.fromkeys(alternating.tolist()))[:MOST_ATTRIBUTES]] = True
    return tuple(name for name, kept in zip(names, keep, strict=True) if kept)
