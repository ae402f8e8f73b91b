"""The lines that a card may have: round thresholds, in the directions that the prototypes give."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.prototypes.card.model import FEWEST_PATIENTS, meets
from svmea_core.prototypes.model import PrototypeModel

MOST_ATTRIBUTES = 40  # the prototypes' most important
FINEST = 0.02  # the least step between thresholds, as a share of an attribute's spread
BROAD = 0.5  # the interest of any patient, beside a mean of 1 for being near the SVM's border
THRESHOLDS = 160  # shared among the numeric attributes
FEWEST_THRESHOLDS, MOST_THRESHOLDS = 7, 30  # of one attribute


@dataclass(frozen=True, eq=False)
class Candidates:
    """Conditions such as "TSH 6 or more", and terms: a condition with the classes it may favour.

    A term favours the classes whose prototypes lie furthest in the condition's direction, so no
    sum of terms with positive weights can contradict the prototypes.
    """

    attributes: np.ndarray  # (conditions,)
    levels: np.ndarray  # (conditions,)
    met: np.ndarray  # (conditions, patients) float32
    conditions: np.ndarray  # (terms,)
    favoured: np.ndarray  # (terms, classes) 0 or 1


def candidates(
    prototypes: PrototypeModel,
    training: Cohort,
    values: np.ndarray,
    doubts: np.ndarray,
    labels: np.ndarray,
) -> Candidates:
    """`values` are the patients to learn from, with none missing, and `labels` the classes.

    Thresholds lie closest together among the patients about whom the SVM has most `doubts`.
    """
    interest = BROAD + doubts / max(doubts.mean(), 1e-9)
    spread = np.ptp(prototypes.places, axis=0).clip(max=1) * prototypes.weights * prototypes.used
    chosen = np.argsort(-spread, kind="stable")[:MOST_ATTRIBUTES]
    numbers = int(np.count_nonzero(~prototypes.scale.categorical[chosen]))
    count = int(np.clip(THRESHOLDS // max(numbers, 1), FEWEST_THRESHOLDS, MOST_THRESHOLDS))
    found = []
    for j in chosen[prototypes.used[chosen]]:
        attribute, column = prototypes.attributes[j], np.ascontiguousarray(values[:, j])
        if attribute.categorical:
            levels = _categories(prototypes, j, labels, column)
        else:
            levels = _thresholds(attribute, column, interest, count)
        levels = levels[_common(attribute, training.values[:, j], training.groups, levels)]
        met = meets(attribute, column, levels[:, None])
        found.append((np.full(len(levels), j), levels, met, _ranks(prototypes, j, levels, labels)))
    attributes, levels, met, ranks = map(np.concatenate, zip(*found, strict=True))

    # One term for each gap in a condition's ranking of the classes.
    ordered = np.sort(ranks, axis=1)
    conditions, gaps = np.nonzero(np.diff(ordered, axis=1) > 0)
    favoured = ranks[conditions] > ordered[conditions, gaps, None]
    # The prototypes have no word on a category that none holds, so it may favour any class.
    silent = np.flatnonzero(prototypes.scale.categorical[attributes] & ~ranks.any(axis=1))
    conditions = np.r_[conditions, np.repeat(silent, len(labels))]
    favoured = np.vstack([favoured, np.tile(np.eye(len(labels)), (len(silent), 1))])
    return Candidates(
        attributes, levels, met.astype(np.float32), conditions, favoured.astype(np.float32)
    )


def roundest(low: float, high: float, decimals: int) -> float:
    """The roundest number above `low` and up to `high`; of several, the one nearest the middle."""
    if low < 0 <= high:
        return 0.0
    for power in range(math.floor(math.log10(max(abs(low), abs(high)))), -decimals - 1, -1):
        for step in (5 * 10.0**power, 10.0**power):
            middle = round(round((low + high) / 2 / step) * step, -power)
            for number in (middle, round(middle + step, -power)):
                if low < number <= high:
                    return number
    return high


def _thresholds(
    attribute: Attribute, column: np.ndarray, interest: np.ndarray, count: int
) -> np.ndarray:
    """One in each of `count` stretches of equal interest, and one in each tail."""
    shares = np.r_[0, 0.2 / count, np.linspace(0, 1, count + 1)[1:-1], 1 - 0.2 / count, 1]
    order = column.argsort()
    running = interest[order].cumsum()
    edges = np.unique(column[order[np.searchsorted(running, shares * running[-1])]]).tolist()
    low, high = column[order[[len(order) // 20, -1 - len(order) // 20]]]
    levels = (roundest(*ends, attribute.decimals) for ends in pairwise(edges))
    return np.unique([_coarse(level, high - low, attribute.decimals) for level in levels])


def _coarse(level: float, spread: float, decimals: int) -> float:
    """The level in steps of 1 or 5 times a power of ten, no finer than a reader needs."""
    finest = max(FINEST * min(spread, 2 * abs(level)), 10.0**-decimals / 2)
    power = math.ceil(math.log10(finest))
    step = 10.0**power / (2 if 10.0**power >= 2 * finest and power > -decimals else 1)
    return round(round(level / step) * step, 1 - power) + 0.0


def _categories(
    prototypes: PrototypeModel, j: int, labels: np.ndarray, column: np.ndarray
) -> np.ndarray:
    """Those that are held and the commonest others; none if all prototypes hold the same.

    Of two categories one is enough: that of the last class, so that its points are positive.
    """
    held = np.unique(prototypes.values[:, j])
    if len(held) == 1:
        return held[:0]
    if len(prototypes.attributes[j].categories) == 2:
        return prototypes.values[prototypes.labels == labels[-1], j][:1]
    commonest = np.argsort(-np.bincount(column.astype(np.intp)), kind="stable")
    return np.union1d(held, commonest[:MOST_THRESHOLDS])


def _common(
    attribute: Attribute, recorded: np.ndarray, groups: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Which levels have enough patients on either side to say nothing about any one of them."""
    met = meets(attribute, recorded, levels[:, None])
    sides = np.vstack([met, ~met & ~np.isnan(recorded)])
    most_visits = np.bincount(groups).max()
    enough = sides.sum(axis=1) >= FEWEST_PATIENTS * most_visits
    for side in np.flatnonzero(~enough):
        enough[side] = len(np.unique(groups[sides[side]])) >= FEWEST_PATIENTS
    return enough.reshape(2, -1).all(axis=0)


def _ranks(
    prototypes: PrototypeModel, j: int, levels: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """(levels, classes) how far each class's prototypes lie in the direction of each condition.

    Of several, the one nearest to a threshold speaks for its class. A pruned value lies near the
    mean of all prototypes and keeps its place in the order.
    """
    ranks = np.empty((len(levels), len(labels)))
    for column, label in enumerate(labels):
        held = prototypes.values[prototypes.labels == label, j]
        if prototypes.attributes[j].categorical:
            ranks[:, column] = (held == levels[:, None]).mean(axis=1)
        else:
            ranks[:, column] = held[np.abs(held - levels[:, None]).argmin(axis=1)]
    return ranks
