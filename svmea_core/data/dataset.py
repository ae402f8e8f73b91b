"""A table with the user's choices about it, and the cohort that follows from the two."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from svmea_core.data.codes import code_notices
from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.groups import copies, patient_groups
from svmea_core.data.guessing import FEWEST_PATIENTS, MOST_CATEGORIES, MOST_CLASSES, names_diagnosis
from svmea_core.data.names import counted, listed, unit_of
from svmea_core.data.read.cells import parse_results
from svmea_core.data.roles import Choices, chosen_column, diagnoses_of
from svmea_core.data.table import Column, Table, as_categories, as_numbers
from svmea_core.errors import InputError
from svmea_core.memo import Memo, memoised

FEW_PATIENTS = 10
MOST_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Dataset(Memo):
    table: Table
    choices: Choices

    @cached_property
    def diagnoses(self) -> pd.Categorical:
        """Every row's diagnosis, missing where it has none."""
        return diagnoses_of(self.table, self.choices)

    @cached_property
    def cohort(self) -> Cohort:
        """The patients to learn from. Raises InputError if no model could be validated on them."""
        classes = self._classes()
        rows = np.flatnonzero(self.diagnoses.codes >= 0)
        if not self.choices.predictors:
            raise InputError(
                "No column is left to predict from. The table needs at least one numeric or "
                "categorical column besides the diagnosis."
            )
        attributes, columns = zip(*map(self._attribute, self.choices.predictors), strict=True)
        attributes = tuple(
            replace(attribute, decimals=decimals)
            for attribute, decimals in zip(attributes, _decimals(columns), strict=True)
        )
        values = np.array(columns).T.take(rows, axis=0)
        originals = copies(values)
        if self.choices.drop_copies:
            pairs = originals * len(classes) + self.diagnoses.codes[rows]
            first = ~pd.Series(pairs).duplicated().to_numpy()
            rows, values, originals = rows[first], values[first], pd.factorize(originals[first])[0]
        ids = np.full(len(rows), -1)
        if self.choices.patient_id:
            ids = pd.factorize(self._values(self.choices.patient_id))[0][rows]
        cohort = Cohort(
            attributes=attributes,
            values=values,
            classes=classes,
            labels=self.diagnoses.codes[rows].astype(np.intp),
            positive=classes.index(self.choices.positive),
            groups=patient_groups(originals, ids),
            rows=rows,
        )
        if small := [c for c, n in _class_patients(cohort).items() if n < FEWEST_PATIENTS]:
            raise InputError(
                f"Fewer than {FEWEST_PATIENTS} patients have the diagnosis {listed(small)}, too "
                f"few to test a model on. Check that “{self.choices.target}” is the diagnosis "
                "column, then merge that class with another or leave it out.",
                option="--merge",
            )
        return cohort

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the cohort, which is all that results depend on."""
        cohort = self.cohort
        digest = hashlib.sha256(repr((cohort.attributes, cohort.classes, cohort.positive)).encode())
        digest.update(np.where(np.isnan(cohort.values), np.inf, cohort.values).tobytes())
        for integers in (cohort.labels, cohort.groups, cohort.rows):
            digest.update(integers.astype("<i8").tobytes())
        return digest.hexdigest()

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What was changed, left out or grouped."""
        codes = code_notices(self.table, self.choices)
        few = [label for label, count in self.class_patients.items() if count < FEW_PATIENTS]
        small = (
            f"Fewer than {FEW_PATIENTS} patients have the diagnosis {listed(few)}, so its results "
            "will be very uncertain."
        )
        small_classes = [small] if few and not self.refusal else []
        return (*self.warnings, *self.table.notices, *self.findings, *codes, *small_classes)

    @cached_property
    def class_patients(self) -> dict[str, int]:
        """The patients in each class; without a cohort, the rows."""
        if self.refusal:
            return {label: int(count) for label, count in self.diagnoses.value_counts().items()}
        return _class_patients(self.cohort)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Columns that may give the diagnosis away, about which the user has not decided."""
        return tuple(
            f"{suspicion(name, reason)} "
            + (
                "It is still in use. If it is only known after the diagnosis, the accuracy is "
                "false: leave it out. If it is an honest test, say so."
                if name in self.choices.predictors
                else "It is left out, unless you say that it is an honest test."
            )
            for name, reason in self.choices.suspects.items()
        )

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """What the choices leave out or group, and what deserves a second look."""
        choices, notices = self.choices, []
        if choices.guessed and not names_diagnosis(choices.target):
            notices.append(
                f"No name marks the diagnosis, so “{choices.target}” is a guess. If another "
                "column is an outcome too, have it ignored."
            )
        for role, sentence in [
            ("identifier", "Not used to predict, being identifiers: {}."),
            ("ignored", "Not used to predict (constant, dates, free text or set aside): {}."),
        ]:
            names = [name for name, given in choices.roles.items() if given == role]
            if names := [name for name in names if name not in choices.suspects]:
                notices.append(sentence.format(listed(names)))
        ignored = (name for name, given in choices.roles.items() if given == "ignored")
        if ticked := [name for name in ignored if _is_ticked(self.table.columns[name])]:
            notices.append(
                f"One mark or a blank is all there is in {listed(ticked)}. A blank is read as "
                "missing, so write “no” where it means no."
            )
        if undiagnosed := int(pd.isna(self._values(choices.target)).sum()):
            notices.append(f"Left out {counted(undiagnosed, 'row')} without a diagnosis.")
        notices += [
            f"The class “{label}” is " + (f"counted as “{into}”." if into else "left out.")
            for label, into in choices.merged.items()
        ]
        return (*notices, *([] if self.refusal else self._cohort_notices(self.cohort)))

    @cached_property
    def refusal(self) -> str | None:
        """Why there is no cohort, if there is none."""
        try:
            _ = self.cohort
        except InputError as error:
            return str(error)
        return None

    def column(self, name: str) -> pd.Series:
        """A column of the table, with its codes for "missing" blanked."""
        return pd.Series(self._values(name), name=name)

    def _values(self, name: str) -> Column:
        return chosen_column(self.table, self.choices, name)

    def _classes(self) -> tuple[str, ...]:
        classes = tuple(self.diagnoses.categories)
        if not 2 <= len(classes) <= MOST_CLASSES:
            held = f"only {listed(classes)}" if len(classes) == 1 else f"{len(classes):,} values"
            raise InputError(
                f"The diagnosis column “{self.choices.target}” holds {held}. "
                f"Choose a column with 2 to {MOST_CLASSES} classes."
            )
        if self.choices.positive not in classes:
            raise InputError(f"Choose which of {listed(classes)} is the disease.")
        return classes

    def _attribute(self, name: str) -> tuple[Attribute, np.ndarray]:
        column = self._values(name)
        if self.choices.roles[name] == "numeric":
            values = column if isinstance(column, np.ndarray) else self._numbers(name, column)
            unit = unit_of(name) or self.table.units.get(name, "")
            return Attribute(name, unit=unit), values
        labels = as_categories(column)
        if len(labels.categories) > MOST_CATEGORIES:
            raise InputError(
                f"“{name}” has {len(labels.categories):,} different values, and a categorical "
                f"attribute may have {MOST_CATEGORIES}. Give it another role."
            )
        attribute = Attribute(name, categories=tuple(labels.categories))
        return attribute, as_numbers(labels)

    def _numbers(self, name: str, column: pd.Categorical) -> np.ndarray:
        """Labels that the user says are numbers. The rest of them are missing."""
        found = parse_results(column.categories.tolist(), self.table.options.decimal or ".")
        numbers = np.where(np.isinf(found.numbers), np.nan, found.numbers)
        if np.isnan(numbers).all():
            raise InputError(f"“{name}” holds text. Make it categorical, or ignore it.")
        if len(units := sorted(set(found.units) - {""})) > 1:
            raise InputError(f"“{name}” mixes the units {listed(units)}. Convert it, or ignore it.")
        return np.append(numbers, np.nan)[column.codes]

    def _cohort_notices(self, cohort: Cohort) -> list[str]:
        notices = []
        if dropped := int((self.diagnoses.codes >= 0).sum()) - len(cohort):
            notices.append(f"Left out {counted(dropped, 'duplicate row')}.")
        if repeats := len(cohort) - cohort.n_patients:
            same = f"its “{self.choices.patient_id}” or " if self.choices.patient_id else ""
            notices.append(
                f"Found {counted(repeats, 'row')} repeating an earlier row in {same}every "
                "attribute. Such rows count as one patient, so no model is tested on a patient "
                "it learnt from."
            )
        return notices


def suspicion(name: str, reason: str) -> str:
    return f"“{name}” may give the diagnosis away (a leak): {reason}."


@memoised
def column_summary(dataset: Dataset) -> pd.DataFrame:
    """Each column's name, role and number of missing values."""
    roles = dataset.choices.roles
    rows = [
        (name, role, int(pd.isna(chosen_column(dataset.table, dataset.choices, name)).sum()))
        for name, role in roles.items()
    ]
    return pd.DataFrame(rows, columns=["name", "role", "missing"])


def describe(dataset: Dataset) -> dict[str, Any]:
    """How the table was understood, as plain values. It never refuses."""
    choices, counts = dataset.choices, dataset.diagnoses.value_counts()
    return {
        "rows": len(dataset.table.frame),
        "target": choices.target,
        "positive": choices.positive,
        "patient_id": choices.patient_id,
        "classes": {label: int(count) for label, count in counts.head(MOST_CLASSES).items()},
        "sheets": list(dataset.table.sheets),
        "leaks": list(choices.suspects),
        "notices": [*dataset.notices, *filter(None, [dataset.refusal])],
        "columns": column_summary(dataset).to_dict("records"),
    }


def _is_ticked(column: Column) -> bool:
    return len(pd.unique(column)) == 2 and bool(pd.isna(column).any())


def _class_patients(cohort: Cohort) -> dict[str, int]:
    return {
        name: len(pd.unique(cohort.groups[cohort.labels == label]))
        for label, name in enumerate(cohort.classes)
    }


def _decimals(columns: Sequence[np.ndarray]) -> list[int]:
    """The decimals that each column was recorded with, up to four significant digits."""
    sample = np.zeros((len(columns), min(len(columns[0]), 2000)))
    for row, column in zip(sample, columns, strict=True):
        recorded = column[~np.isnan(column)][: len(row)]
        row[: len(recorded)] = recorded
    logs = np.log10(np.abs(sample), out=np.zeros_like(sample), where=sample != 0)
    typical = logs.sum(axis=1) / np.maximum(np.count_nonzero(sample, axis=1), 1)
    decimals = np.maximum(1, 3 - np.floor(typical)).astype(int)
    for digits in range(MOST_DECIMALS):
        decimals[(digits < decimals) & (sample.round(digits) == sample).all(axis=1)] = digits
    return decimals.tolist()
