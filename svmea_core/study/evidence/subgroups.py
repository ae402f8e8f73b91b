"""The picked panel's held-out figures within groups of patients."""

import re
from dataclasses import dataclass

from svmea_core.data.names import listed, match_names, words_of
from svmea_core.errors import InputError
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import UNDEFINED, Estimate
from svmea_core.evaluation.metrics import Metric, estimates
from svmea_core.evaluation.paired import difference
from svmea_core.evidence.subgroups import Failure, Members, failures, members
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import Candidate, picked_verdict, records_of
from svmea_core.study.panels import picked
from svmea_core.study.study import Study

MOST_USUAL = 3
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


def stated_columns(study: Study) -> list[str]:
    """The column that the user chose, if any."""
    stated = study.settings.evidence.subgroups
    return [subgroup_column(study, stated)] if stated else []


def examined_columns(study: Study) -> list[str]:
    """The column that the user chose, and those that are named like sex, age or site."""
    named = (name for name in subgroup_columns(study) if _DEMOGRAPHIC.search(words_of(name)))
    usual = [name for name in named if study.data.choices.roles[name] != "identifier"]
    stated = match_names([study.settings.evidence.subgroups or ""], subgroup_columns(study))
    return list(dict.fromkeys([*stated.values(), *usual[:MOST_USUAL]]))


def subgroup_column(study: Study, typed: str) -> str:
    """The column that this name means."""
    columns = subgroup_columns(study)
    if found := match_names([typed], columns):
        return found[typed]
    raise InputError(f"Subgroups cannot be made by “{typed}”. Choose from {listed(columns)}.")


def own_record(candidate: Candidate) -> HeldOut:
    """That of the named tests themselves. The folds' own panels may fail for other patients."""
    return records_of(candidate)[-1]


@memoised
def _members(study: Study, column: str) -> Members:
    values = study.data.column(subgroup_column(study, column)).iloc[study.cohort.rows]
    return members(values, study.cohort.groups)


@memoised
def subgroups(study: Study, column: str) -> tuple[Subgroup, ...]:
    """Score the picked panel in each group of a column.

    Parameters
    ----------
    study : Study
    column : str
        Any column of the table, a predictor or not. Numbers are cut at their quartiles.

    Returns
    -------
    tuple of Subgroup
        Each has a `name`, `rows`, `cases`, its `figures` by metric and `against_today`. A group
        of fewer than five patients is left out.
    """
    ours, verdict, groups = own_record(picked(study)), picked_verdict(study), []
    for name, rows in _members(study, column).items():
        part, gap = ours.take(rows), UNDEFINED
        if verdict and (both := rows & verdict.compared.rows).any():
            today = verdict.today
            gap = difference(today.alike(ours.take(both)), today.record(both), verdict.metric)
        groups.append(Subgroup(name, part.n_rows, part.count(part.ill), estimates(part), gap))
    return tuple(groups)


@memoised
def subgroup_failures(study: Study, candidate: Candidate, column: str) -> list[Failure]:
    return failures(own_record(candidate), _members(study, column), study.settings.evidence.margin)
