"""A second table as a cohort of new patients, laid out like the study's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.dataset import Dataset
from svmea_core.data.groups import copies, patient_groups
from svmea_core.data.names import counted, listed, match_names, name_key
from svmea_core.data.new_patients import as_in_study, fractions_among, patient_values
from svmea_core.data.pipeline import as_second_table
from svmea_core.data.table import Table, as_categories, without_codes, written
from svmea_core.errors import InputError
from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.evaluation.operating import diagnose
from svmea_core.memo import Memo, memoised
from svmea_core.svm.model import Model


@dataclass(frozen=True, eq=False)
class SecondTable(Memo):
    table: Table  # after the study's steps
    cohort: Cohort  # the rows with a diagnosis whose patients are not in the study
    columns: dict[str, str]  # the table's own heading for each of the study's that it has
    rows_in_both: tuple[int, ...]  # counted from 1
    notices: tuple[str, ...]  # they quote no cell

    def lacks(self, names: Sequence[str]) -> list[str]:
        """Those of these attributes that no row has."""
        gaps = np.isnan(self.cohort.select(names).values).all(axis=0)
        return [name for name, lacking in zip(names, gaps, strict=True) if lacking]

    @memoised
    def score(self, model: Model) -> HeldOut:
        """The frozen model's record on every row."""
        new, probabilities = self.cohort, model.probabilities(model.values_of(self.cohort))
        said, folds = diagnose(probabilities, model.thresholds), np.full(len(new), EXTERNAL)
        return HeldOut(new.labels, probabilities, said, new.groups, folds, new.positive)


@memoised
def lay_out(table: Table, data: Dataset) -> SecondTable:
    cohort, choices, table = data.cohort, data.choices, as_second_table(data, table)
    columns = {name: given for given, name in match_names(table.columns, choices.roles).items()}
    if choices.target not in columns:
        raise InputError(
            f"“{table.name}” has no column “{choices.target}”. External validation needs each "
            "patient's true diagnosis, under the same heading as in the study's table."
        )
    shared = cohort.select(name for name in cohort.names if name in columns)
    if not shared.attributes:
        raise InputError(f"“{table.name}” has none of the columns {listed(cohort.names)}.")
    highest = np.fmax.reduce(shared.values)
    fractions = fractions_among(shared.attributes, highest, highest)
    table = as_in_study(table, shared.attributes, choices, fractions)
    values = patient_values(table, shared.attributes, choices)
    labels = _labels(table, columns[choices.target], data)
    ids, by_id = np.full(len(cohort) + len(labels), -1), _shared_id(data, columns)
    if by_id:
        ours, theirs = _ids(data.column(by_id))[cohort.rows], _ids(table.frame[columns[by_id]])
        ids = pd.factorize(np.concatenate([ours, theirs]))[0]
    stacked = np.vstack([shared.values, values])
    originals = copies(stacked)
    groups = patient_groups(originals, ids)
    seen = (np.arange(len(ids)) < len(cohort)) | (originals < len(cohort))  # under a new id too
    in_both = np.isin(groups[len(cohort) :], groups[seen])
    if (in_both | (labels < 0)).all():
        raise InputError(
            f"“{table.name}” has no new patient with a diagnosis, so it cannot validate the "
            f"model. {_overlap(int(in_both.sum()), by_id)}"
        )
    alike = pd.DataFrame(stacked).assign(label=np.concatenate([cohort.labels, labels]))
    hashes = pd.util.hash_pandas_object(alike, index=False).to_numpy()
    doubtful = np.isin(hashes[len(cohort) :], hashes[: len(cohort)]) & ~in_both
    notices = [_overlap(int(in_both.sum()), by_id), *_unseen(table, data, shared, columns, values)]
    if doubtful.any():
        notices.append(
            f"Scored {counted(int(doubtful.sum()), 'row')} equal to a row of the study in the "
            "diagnosis and every shared attribute, because values this common can match by "
            "chance. Add a patient id to both tables to be sure."
        )
    if undiagnosed := int((labels < 0).sum()):
        notices.append(f"Left out {counted(undiagnosed, 'row')} without a diagnosis.")
    whole = np.full((len(labels), len(cohort.attributes)), np.nan)
    whole[:, cohort.positions(shared.names)] = values
    rows = np.arange(len(labels))
    new = replace(cohort, values=whole, labels=labels, groups=groups[len(cohort) :], rows=rows)
    both = tuple((rows[in_both] + 1).tolist())
    return SecondTable(table, new.take(~in_both & (labels >= 0)), columns, both, tuple(notices))


def _shared_id(data: Dataset, columns: dict[str, str]) -> str | None:
    """The patient id, or else an identifier that both tables have."""
    identifiers = [name for name, role in data.choices.roles.items() if role == "identifier"]
    return next((name for name in (data.choices.patient_id, *identifiers) if name in columns), None)


def _unseen(
    table: Table, data: Dataset, shared: Cohort, columns: dict[str, str], values: np.ndarray
) -> Iterator[str]:
    for attribute, laid_out in zip(shared.attributes, values.T, strict=True):
        if attribute.categorical:
            codes = data.choices.missing_codes.get(attribute.name, ())
            cells = without_codes(table.columns[columns[attribute.name]], codes)
            if rows := int((np.isnan(laid_out) & ~pd.isna(cells)).sum()):
                yield (
                    f"In {counted(rows, 'row')}, “{attribute.name}” holds a category that the "
                    f"study never saw, which counts as missing. It knows "
                    f"{listed(attribute.categories)}."
                )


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
