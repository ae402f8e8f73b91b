"""Which attributes a search looks at, and how well each does alone."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.special import chdtrc

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.svm.fitting import Training

MOST_ATTRIBUTES = 100
FEWEST_ATTRIBUTES = 3
LEAST_MEASURED = 0.5  # of the rows


def rarely_measured(cohort: Cohort, names: Sequence[str], tariff: Tariff) -> tuple[str, ...]:
    """Of these tests, the optional ones that most rows lack, unless that is true of them all.

    A score with such a test rests mostly on filled-in values, and on who was chosen to have it.
    """
    rare = np.isnan(cohort.values).mean(axis=0)[cohort.positions(names)] > 1 - LEAST_MEASURED
    if rare.all() or not rare.any():
        return ()
    return tuple(compress(names, rare & ~tariff.pricing(names).always))


def relevance(training: Training) -> np.ndarray:
    """The share of each attribute's variance that lies between the classes."""
    X, labels, owners = training.X, training.cohort.labels, training.encoder.owners
    weights = training.class_weights[labels] / training.class_weights[labels].sum()
    members = np.eye(len(training.counts))[labels].T * weights
    centred = X - weights @ X
    between = ((members @ centred) ** 2 / np.maximum(members.sum(axis=1), 1e-12)[:, None]).sum(0)
    total = weights @ centred**2
    return np.bincount(owners, between) / np.maximum(np.bincount(owners, total), 1e-12)


def chances(training: Training, merit: np.ndarray) -> np.ndarray:
    """How often a useless attribute would reach each attribute's relevance."""
    weights = training.class_weights[training.cohort.labels]
    rows = weights.sum() ** 2 / (weights**2).sum()
    columns = np.maximum(training.encoder.widths - 1, 1)
    return chdtrc((len(training.counts) - 1) * columns, rows * merit * columns)


def _beyond_chance(training: Training, merit: np.ndarray) -> np.ndarray:
    """The attributes that stand out, by a bar that rises with the table's width.

    The search's inner folds cannot tell that an attribute passed by luck, and would collect every
    such one. At this bar about 100² / width pass by luck: one in a table of 10,000.
    """
    standing_out = chances(training, merit) <= (MOST_ATTRIBUTES / len(merit)) ** 2
    standing_out[np.argsort(-merit)[:FEWEST_ATTRIBUTES]] = True
    return standing_out


def screen(training: Training, tariff: Tariff) -> tuple[str, ...]:
    """The attributes worth searching: the most relevant, the most relevant for their price, the
    cheapest (so that every budget buys something) and those that are always taken."""
    names = training.cohort.names
    merit = relevance(training)
    pricing = tariff.pricing(names)
    prices, keep = pricing.base + pricing.own + pricing.incurs @ pricing.shared, pricing.always
    keep[np.lexsort((-merit, prices))[0]] = True
    by_merit, by_value = np.argsort(-merit), np.argsort(-merit / (prices + 1))
    alternating = np.column_stack([by_merit, by_value]).ravel()
    alternating = alternating[_beyond_chance(training, merit)[alternating]]
    keep[list(dict.fromkeys(alternating.tolist()))[:MOST_ATTRIBUTES]] = True
    return tuple(name for name, kept in zip(names, keep, strict=True) if kept)
