"""What a card may say of the study's patients: the risk in each band of the total, and the usual
values. Each figure rests on several patients, so that none can be told from it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.operating import shares_at
from svmea_core.prototypes.card.model import FEWEST_PATIENTS, Card, Sure

FEWEST_IN_A_BAND = 20
FEWEST_FOR_A_RISK = 10
MOST_BANDS = 3  # for each diagnosis; two with more than two classes
MARGIN = 0.15  # of their spread, by which the usual values are widened


@dataclass(frozen=True)
class Band:
    """With two classes, totals from `low` to `high` and the share with the disease. With more,
    leads of the column `label` and the share with that class. None is an open end."""

    label: int  # what the card says here
    decides: bool  # False where the next stage is needed
    low: int | None
    high: int | None
    patients: int | None = None  # None, like `risk`, where they are too few to be told of
    risk: float | None = None


def bands(
    card: Card,
    cohort: Cohort,
    prevalence: float | None = None,
    among: np.ndarray | None = None,
    sure: Sure = (),
) -> tuple[Band, ...]:
    """From the lowest total upwards, or class by class.

    With a `prevalence`, each patient counts as often as their class would occur at it. A stage's
    card has only the rows `among`, and its bands part where it becomes `sure`.
    """
    priors = cohort.counts / len(cohort)
    weights = shares_at(priors, cohort.positive, prevalence) / priors.clip(1e-9)
    cohort = cohort if among is None else cohort.take(among)
    totals = card.totals(cohort.select(card.names).values)
    calls, leads = card.diagnose(totals), card.leads(totals)
    binary, found = card.cutoff is not None, []
    for label in (1 - card.labels[0], card.labels[0]) if binary else card.labels:
        own, least, here = calls == label, sure[label] if sure else 0, []
        lead, groups, labels = leads[own], cohort.groups[own], cohort.labels[own]
        if least == 0:
            edges = _edges(lead, groups, labels == label, MOST_BANDS if binary else 2)
        else:
            edges = [0] if least is None else [0, least]
        for low, end in zip(edges, [*edges[1:], None], strict=True):
            inside = (lead >= low) & (lead < (np.inf if end is None else end))
            ends = _totals(card, label, low, None if end is None else end - 1)
            band = Band(label, least is not None and low >= least, *ends)
            if (patients := len(np.unique(groups[inside]))) >= FEWEST_FOR_A_RISK:
                hits = labels[inside] == (card.labels[0] if binary else label)
                risk = float(np.average(hits, weights=weights[labels[inside]]))
                band = replace(band, patients=patients, risk=risk)
            here.append(band)
        found += here if label in card.labels else here[::-1]
    return tuple(found)


def _totals(card: Card, label: int, low: int, high: int | None) -> tuple[int | None, int | None]:
    """The ends of a band of leads, as the card shows them."""
    if card.cutoff is None:
        return low, high
    if label in card.labels:
        return card.cutoff + low, None if high is None else card.cutoff + high
    return None if high is None else card.cutoff - 1 - high, card.cutoff - 1 - low


def _edges(leads: np.ndarray, groups: np.ndarray, right: np.ndarray, most: int) -> list[int]:
    """The leads at which bands begin. Each band is right more often than the one before."""
    edges, doubt = [0], np.bincount(leads, ~right).cumsum()
    # Bands are narrow where the card errs, since that is where the risk changes.
    for share in 1 - 0.4 ** np.arange(1, most):
        by_errors = np.searchsorted(doubt, share * doubt[-1]) + 1 if len(doubt) else 1
        for edge in range(max(int(by_errors), edges[-1] + 1), len(doubt)):
            before, after = (leads >= edges[-1]) & (leads < edge), leads >= edge
            sizes = [len(np.unique(groups[rows])) for rows in (before, after)]
            if min(sizes) >= FEWEST_IN_A_BAND and right[before].mean() < right[after].mean():
                edges.append(edge)
                break
    return edges


def usual_range(cohort: Cohort, name: str) -> tuple[float, float] | None:
    """Round numbers well outside the values of all but the few most extreme patients."""
    values = cohort.select([name]).values[:, 0]
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ends = []
    for rows in (order, order[::-1]):
        firsts = np.sort(np.unique(cohort.groups[rows], return_index=True)[1])
        if len(firsts) < 2 * FEWEST_PATIENTS:
            return None
        ends.append(float(values[rows[firsts[:FEWEST_PATIENTS]]].mean()))
    (low, high), spread = ends, ends[1] - ends[0]
    if spread <= 0:
        return None
    # A positive quantity stays positive, so that a value in other units is still caught.
    low = max(low - MARGIN * spread, 0.7 * low) if low >= 0 else low - MARGIN * spread
    return -_rounded_up(-low, spread) + 0.0, _rounded_up(high + MARGIN * spread, spread)


def named_categories(cohort: Cohort, name: str) -> tuple[str, ...]:
    """The categories that enough patients have for a card to name them."""
    column = cohort.select([name])
    return tuple(
        category
        for position, category in enumerate(column.attributes[0].categories)
        if len(np.unique(cohort.groups[column.values[:, 0] == position])) >= FEWEST_PATIENTS
    )


def _rounded_up(number: float, spread: float) -> float:
    power = math.floor(math.log10(min(abs(number) or spread, spread / 2)))
    return round(math.ceil(number / 10.0**power) * 10.0**power, -power)
