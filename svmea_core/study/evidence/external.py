"""External validation: the frozen model, with its thresholds, on a second table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.dataset import Dataset
from svmea_core.data.groups import copies, patient_groups
from svmea_core.data.names import counted, listed, match_names, name_key
from svmea_core.data.new_patients import patient_values
from svmea_core.data.table import Table, as_categories, written
from svmea_core.errors import InputError
from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.evaluation.operating import diagnose
from svmea_core.evaluation.shift import Shift, shift
from svmea_core.memo import Memo, memoised
from svmea_core.study.evidence.verdict import (
    Verdict,
    judge,
    picked_is_today,
    todays_panel,
    with_evidence,
)
from svmea_core.study.panels import picked
from svmea_core.study.start import Source, load_table
from svmea_core.study.study import Study
from svmea_core.svm.model import Model


@dataclass(frozen=True, eq=False)
class SecondTable(Memo):
    """A table laid out like the study's, whichever model is to be scored on it."""

    name: str
    columns: dict[str, np.ndarray]  # the study's attributes that it has
    labels: np.ndarray  # -1 where there is no diagnosis
    groups: np.ndarray
    in_both: np.ndarray  # the row's patient is in the study too
    notices: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class External:
    name: str
    held_out: HeldOut
    rows_in_both: tuple[int, ...]  # counted from 1; they are left out of every figure
    shifts: tuple[Shift, ...]  # the largest first
    verdict: Verdict | None  # if the table has the tests of today's panel too
    notices: tuple[str, ...]


def with_external(study: Study, source: Table | Source) -> Study:
    """The study with this second table. Refuses one that does not match the study's."""
    table = source if isinstance(source, Table) else load_table(source)
    _lay_out(table, study.data)
    return with_evidence(study, external=table)


@memoised
def validate_externally(study: Study) -> External | None:
    """The picked panel on the study's second table, if there is one."""
    if (table := study.settings.evidence.external) is None:
        return None
    second, panel = _lay_out(table, study.data), picked(study)
    model, cohort = panel.validated.model, study.cohort
    _require(second, model)
    record, scored = _score(second, model, model)
    verdict, notices = None, list(second.notices)
    if untested := int((~scored & ~second.in_both & (second.labels >= 0)).sum()):
        notices.append(f"Left out {counted(untested, 'row')} with none of the panel's values.")
    if not picked_is_today(study):
        today = todays_panel(study).validated.model
        if absent := [name for name in today.names if not _measured(second, name)]:
            notices.append(f"Today's panel was not scored: the table lacks {listed(absent)}.")
        else:
            verdict = judge(study, panel.name, panel.cost, record, _score(second, today, model)[0])
    shifts = [
        shift(attribute, before, second.columns[attribute.name][scored])
        for attribute, before in zip(cohort.attributes, cohort.values.T, strict=True)
        if attribute.name in second.columns
    ]
    shifts.sort(key=lambda each: -np.nan_to_num(abs(each.standardised), nan=np.inf))
    in_both = tuple((np.flatnonzero(second.in_both) + 1).tolist())
    return External(table.name, record, in_both, tuple(shifts), verdict, tuple(notices))


def _measured(second: SecondTable, name: str) -> bool:
    return name in second.columns and not np.isnan(second.columns[name]).all()


def _require(second: SecondTable, model: Model) -> None:
    if absent := [name for name in model.names if not _measured(second, name)]:
        raise InputError(
            f"“{second.name}” has no values that the study knows for {listed(absent)}, which the "
            "picked panel needs. Add them, written as in the study's table, or pick another panel."
        )


@memoised
def _score(second: SecondTable, model: Model, candidate: Model) -> tuple[HeldOut, np.ndarray]:
    """The model's record on the rows that can test the candidate, and which those are."""
    tested = ~np.isnan([second.columns[name] for name in candidate.names]).all(axis=0)
    rows = tested & (second.labels >= 0) & ~second.in_both
    if not rows.any():
        raise InputError(f"No new patient in “{second.name}” has any of the panel's values.")
    probabilities = model.probabilities(np.array([second.columns[n][rows] for n in model.names]).T)
    said, folds = diagnose(probabilities, model.thresholds), np.full(rows.sum(), EXTERNAL)
    labels, groups = second.labels[rows], second.groups[rows]
    return HeldOut(labels, probabilities, said, groups, folds, model.positive), rows


@memoised
def _lay_out(table: Table, data: Dataset) -> SecondTable:
    cohort, choices = data.cohort, data.choices
    columns = {name: given for given, name in match_names(table.columns, choices.roles).items()}
    if choices.target not in columns:
        raise InputError(
            f"“{table.name}” has no column “{choices.target}”. External validation needs each "
            "patient's true diagnosis, under the same heading as in the study's table."
        )
    shared = cohort.select(name for name in cohort.names if name in columns)
    if not shared.attributes:
        raise InputError(f"“{table.name}” has none of the columns {listed(cohort.names)}.")
    values = patient_values(table, shared.attributes, choices)
    labels = _labels(table, columns[choices.target], data)
    ids = np.full(len(cohort) + len(labels), -1)
    if choices.patient_id in columns:
        ours = _ids(data.column(choices.patient_id))[cohort.rows]
        theirs = _ids(table.frame[columns[choices.patient_id]])
        ids = pd.factorize(np.concatenate([ours, theirs]))[0]
    stacked = np.vstack([shared.values, values])
    originals = copies(stacked)
    groups = patient_groups(originals, ids)
    seen = (np.arange(len(ids)) < len(cohort)) | (originals < len(cohort))  # under a new id too
    in_both = np.isin(groups[len(cohort) :], groups[seen])
    by_id = choices.patient_id if choices.patient_id in columns else None
    if (in_both | (labels < 0)).all():
        raise InputError(
            f"“{table.name}” has no new patient with a diagnosis, so it cannot validate the "
            f"model. {_overlap(int(in_both.sum()), by_id)}"
        )
    alike = pd.DataFrame(stacked).assign(label=np.concatenate([cohort.labels, labels]))
    hashes = pd.util.hash_pandas_object(alike, index=False).to_numpy()
    doubtful = np.isin(hashes[len(cohort) :], hashes[: len(cohort)]) & ~in_both
    notices = [*table.notices, _overlap(int(in_both.sum()), by_id)]
    if doubtful.any():
        notices.append(
            f"Scored {counted(int(doubtful.sum()), 'row')} equal to a row of the study in the "
            "diagnosis and every shared attribute, because values this common can match by "
            "chance. Add a patient id to both tables to be sure."
        )
    if undiagnosed := int((labels < 0).sum()):
        notices.append(f"Left out {counted(undiagnosed, 'row')} without a diagnosis.")
    by_name = dict(zip(shared.names, values.T, strict=True))
    return SecondTable(table.name, by_name, labels, groups[len(cohort) :], in_both, tuple(notices))


def _overlap(rows: int, by_id: str | None) -> str:
    how = f"by “{by_id}” or by" if by_id else "by"
    if not rows:
        return f"No patient was found in both tables, {how} identical values."
    remedy = " If the tables number their patients separately, remove that column." * bool(by_id)
    return (
        f"Left out {counted(rows, 'row')} of patients who are in both tables, {how} identical "
        f"values.{remedy}"
    )


def _ids(column: pd.Series) -> np.ndarray:
    """A spreadsheet drops an id's leading zeros, so "007" in one table is "7" in the other."""
    ids = as_categories(column)
    keys = [name_key(each).lstrip("0") for each in ids.categories]
    return np.array([*keys, None], object)[ids.codes]


def _labels(table: Table, column: str, data: Dataset) -> np.ndarray:
    """Each row's class, after the merges made in the study."""
    choices, classes = data.choices, data.cohort.classes
    known = tuple(dict.fromkeys([*classes, *choices.merged]))
    places = patient_values(table, [Attribute(choices.target, known)], choices)[:, 0]
    given = as_categories(table.frame[column])
    blanks = [written(code) for code in choices.missing_codes.get(choices.target, ())]
    if unknown := set(given[np.isnan(places)].dropna()).difference(blanks):
        raise InputError(
            f"“{table.name}” has the diagnosis {listed(sorted(unknown))}, which the study does "
            f"not know. Write each as one of {listed(classes)}, or leave the cell empty."
        )
    merged = [choices.merged.get(name, name) for name in known]
    labels = [classes.index(name) if name in classes else -1 for name in merged]
    return np.array([*labels, -1])[np.nan_to_num(places, nan=-1).astype(int)]
