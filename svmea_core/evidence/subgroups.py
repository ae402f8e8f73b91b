"""Groups of patients, and the groups for which a panel does clearly worse than for the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
lazy from scipy.stats import hypergeom

from svmea_core.data.table import as_categories, holds_numbers
from svmea_core.evaluation.held_out import HeldOut

MOST_GROUPS = 20
MOST_NUMBERS = 8  # a column with more different numbers is cut into bands
FEWEST_PATIENTS = 5  # a smaller group is not shown, since a report would then single people out
FALSE_LEADS = 0.05  # the risk of any false failure in one column

Members = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Failure:
    """Pairs are (diagnosed correctly, patients of the class)."""

    group: str
    label: int
    within: tuple[int, int]
    elsewhere: tuple[int, int]
    p_value: float  # one-sided, multiplied by the number of comparisons in the column


def members(values: pd.Series, patients: np.ndarray) -> Members:
    """Each group's rows. Numbers are cut at their quartiles."""
    banded = holds_numbers(values) and values.nunique() > MOST_NUMBERS
    labels = _bands(values.to_numpy()) if banded else as_categories(values)
    codes = labels.codes
    sizes = pd.Series(patients[codes >= 0]).groupby(codes[codes >= 0]).nunique()
    named = sorted(sizes[sizes >= FEWEST_PATIENTS].nlargest(MOST_GROUPS).index)
    groups = {str(labels.categories[code]): codes == code for code in named}
    groups |= {"Smaller groups": (codes >= 0) & ~np.isin(codes, named), "Not recorded": codes < 0}
    return {
        name: rows for name, rows in groups.items() if len(set(patients[rows])) >= FEWEST_PATIENTS
    }


def failures(record: HeldOut, groups: Members, margin: float) -> list[Failure]:
    """Where a class is found less often than among everyone else, by more than the margin and
    by Fisher's exact test with Bonferroni's correction. The disease comes first."""
    pairs = [
        (name, label, _found(inside, label), _found(outside, label))
        for name, rows in groups.items()
        for inside, outside in [(record.take(rows), record.take(~rows))]
        for label in range(record.n_classes)
    ]
    pairs = [pair for pair in pairs if pair[2][1] and pair[3][1]]
    found = []
    for name, label, (hits, size), (other_hits, others) in pairs:
        p_value = len(pairs) * hypergeom.cdf(hits, size + others, hits + other_hits, size)
        if p_value < FALSE_LEADS and hits / size < other_hits / others - margin:
            found.append(Failure(name, label, (hits, size), (other_hits, others), float(p_value)))
    return sorted(found, key=lambda each: (each.label != record.positive, each.p_value))


def _found(record: HeldOut, label: int) -> tuple[int, int]:
    """In whole patients, so that visits and repeats add no certainty."""
    of_class = record.labels == label
    patients = len(np.unique(record.groups[of_class]))
    hits = (record.predictions[of_class] == label).mean() if patients else 0
    return round(hits * patients), patients


def _bands(values: np.ndarray) -> pd.Categorical:
    known = values[~np.isnan(values)]
    quartiles = np.quantile(known, [0.25, 0.5, 0.75], method="lower")
    cuts = np.unique(quartiles[quartiles < known.max()])
    if not len(cuts):  # nearly every value is the largest
        cuts = np.array([known[known < known.max()].max()])
    scale = np.ptp(cuts) or known.std()
    cuts = np.unique(cuts.round(max(2 - int(np.floor(np.log10(scale))), 0))) + 0.0
    edges = [np.format_float_positional(cut, trim="-") for cut in cuts]
    between = [f"over {low}, up to {high}" for low, high in pairwise(edges)]
    names = [f"up to {edges[0]}", *between, f"over {edges[-1]}"]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return pd.Categorical.from_codes(codes, pd.Index(names))
