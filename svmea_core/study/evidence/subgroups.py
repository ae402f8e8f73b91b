"""The picked panel's held-out figures within groups of patients."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from svmea_core.data.names import listed, match_names, words_of
from svmea_core.data.table import as_categories, holds_numbers
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import UNDEFINED, Estimate
from svmea_core.evaluation.metrics import Metric, estimates
from svmea_core.evaluation.paired import difference
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import judged_metric, picked_is_today, todays_panel
from svmea_core.study.panels import picked
from svmea_core.study.study import Study

MOST_GROUPS = 20
MOST_NUMBERS = 8  # a column with more different numbers is cut into bands
FEWEST_PATIENTS = 5  # a smaller group is not named, since a report would then single people out
_DEMOGRAPHIC = re.compile(r"\b(sex|gender|age|site|centre|center|hospital)\b")


@dataclass(frozen=True)
class Subgroup:
    name: str
    rows: int
    cases: int
    figures: dict[Metric, Estimate]
    against_today: Estimate  # the paired difference in the judged metric


def subgroup_columns(study: Study) -> list[str]:
    data = study.data
    return [name for name in data.choices.roles if name not in (data.choices.target, *data.private)]


def usual_columns(study: Study) -> list[str]:
    """Those that are named like sex, age or site."""
    named = (name for name in subgroup_columns(study) if _DEMOGRAPHIC.search(words_of(name)))
    return [name for name in named if study.data.choices.roles[name] != "identifier"]


def subgroup_column(study: Study, typed: str) -> str:
    """The column that this name means."""
    columns = subgroup_columns(study)
    if found := match_names([typed], columns):
        return found[typed]
    raise InputError(f"Subgroups cannot be made by “{typed}”. Choose from {listed(columns)}.")


@memoised
def subgroups(study: Study, column: str) -> tuple[Subgroup, ...]:
    """By any column of the table, a predictor or not. Numbers are cut at their quartiles."""
    values = study.data.column(subgroup_column(study, column)).iloc[study.cohort.rows]
    ours, metric = picked(study).validated.held_out, judged_metric(study)
    theirs = None if picked_is_today(study) else todays_panel(study).validated.held_out
    groups = []
    for name, rows in _members(values, study.cohort.groups):
        part = ours.take(rows)
        gap = difference(part, theirs.take(rows), metric) if theirs else UNDEFINED
        groups.append(Subgroup(name, int(rows.sum()), int(part.ill.sum()), estimates(part), gap))
    return tuple(groups)


def _members(values: pd.Series, patients: np.ndarray) -> list[tuple[str, np.ndarray]]:
    banded = holds_numbers(values) and values.nunique() > MOST_NUMBERS
    labels = _bands(values.to_numpy()) if banded else as_categories(values)
    codes = labels.codes
    sizes = pd.Series(patients[codes >= 0]).groupby(codes[codes >= 0]).nunique()
    named = sorted(sizes[sizes >= FEWEST_PATIENTS].nlargest(MOST_GROUPS).index)
    members = [(str(labels.categories[code]), codes == code) for code in named]
    members += [("Smaller groups", (codes >= 0) & ~np.isin(codes, named)), ("Missing", codes < 0)]
    return [(name, rows) for name, rows in members if rows.any()]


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
