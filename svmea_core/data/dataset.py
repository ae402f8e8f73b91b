"""A table with the user's choices about it, and the cohort that follows from the two."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from svmea_core.data import flow, notices
from svmea_core.data.attributes import attribute_of, recorded_decimals
from svmea_core.data.codes import code_notices
from svmea_core.data.cohort import Cohort
from svmea_core.data.diagnosis import FEWEST_PATIENTS, MOST_CLASSES
from svmea_core.data.groups import copies, patient_groups
from svmea_core.data.guessing import PREDICTORS, looks_like_people
from svmea_core.data.names import counted, listed
from svmea_core.data.patients import patient_codes, single_ids
from svmea_core.data.roles import Choices, chosen_column, diagnoses_of
from svmea_core.data.shape.steps import FlowStage, ShapeOptions, Shaping, Steps
from svmea_core.data.subcohorts import Gaps, find_gaps
from svmea_core.data.table import Column, Table
from svmea_core.errors import InputError
from svmea_core.memo import Memo, memoised

FEW_PATIENTS = 10


@dataclass(frozen=True, eq=False)
class Dataset(Memo):
    table: Table
    choices: Choices
    shaping: Shaping | None = None  # None if the file was a table of patients as it came

    @property
    def export(self) -> Table:
        """The table as it was read."""
        return self.shaping.export if self.shaping else self.table

    @property
    def steps(self) -> Steps:
        return self.shaping.steps if self.shaping else Steps()

    @property
    def options(self) -> ShapeOptions:
        """What the user has said about the steps."""
        return self.shaping.options if self.shaping else ShapeOptions(self.choices.patient_id)

    @property
    def bundles(self) -> dict[str, str]:
        """For each column that is one of several from a single test, that test."""
        return self.shaping.bundles if self.shaping else {}

    @cached_property
    def flow(self) -> tuple[FlowStage, ...]:
        return flow.stages(self, self._ids)

    @cached_property
    def gaps(self) -> Gaps | None:
        """Tests that many patients lack, unless the user has declined a smaller cohort."""
        return None if self.refusal or "offer" in self.options.skip else find_gaps(self.cohort)

    @cached_property
    def diagnoses(self) -> pd.Categorical:
        """Every row's diagnosis, missing where it has none."""
        return diagnoses_of(self.table, self.choices)

    @cached_property
    def cohort(self) -> Cohort:
        """The patients to learn from. Raises InputError if no model could be validated on them."""
        if self.shaping and (question := self.shaping.obstacle):
            raise InputError(question.text, option="--same-ids")
        classes = self._classes()
        rows = np.flatnonzero(self.diagnoses.codes >= 0)
        if not self.choices.predictors:
            raise InputError(
                "No column is left to predict from. The table needs at least one numeric or "
                "categorical column besides the diagnosis."
            )
        pairs = (attribute_of(self.table, self.choices, name) for name in self.choices.predictors)
        attributes, columns = zip(*pairs, strict=True)
        attributes = tuple(
            replace(attribute, decimals=decimals)
            for attribute, decimals in zip(attributes, recorded_decimals(columns), strict=True)
        )
        values = _side_by_side(columns, rows)
        originals = copies(values)
        if self.choices.drop_copies:
            keys = originals * len(classes) + self.diagnoses.codes[rows]
            first = ~pd.Series(keys).duplicated().to_numpy()
            rows, values, originals = rows[first], values[first], pd.factorize(originals[first])[0]
        cohort = Cohort(
            attributes=attributes,
            values=values,
            classes=classes,
            labels=self.diagnoses.codes[rows].astype(np.intp),
            positive=classes.index(self.choices.positive),
            groups=patient_groups(originals, self._ids[rows]),
            rows=rows,
        ).renumbered()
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
        return (*self.warnings, *notices.reading(self), *self.findings, *codes, *small_classes)

    @cached_property
    def patients(self) -> int:
        """The patients in the cohort; without a cohort, those in the table."""
        if self.refusal:
            return len(pd.unique(patient_groups(np.arange(len(self._ids)), self._ids)))
        return self.cohort.n_patients

    @property
    def has_ids(self) -> bool:
        return bool((self._ids >= 0).any())

    @property
    def size(self) -> str:
        """Such as "300 rows of 60 patients"."""
        rows = len(self.table.frame if self.refusal else self.cohort)
        return f"{counted(rows, 'row')} of {counted(self.patients, 'patient')}"

    @cached_property
    def private(self) -> tuple[str, ...]:
        """The columns whose cells name a person, and so are shown in no report or notice."""
        choices, columns = self.choices, self.table.columns
        return tuple(
            name
            for name, role in choices.roles.items()
            if name == choices.patient_id
            or (role in ("identifier", "ignored") and looks_like_people(name, columns[name]))
        )

    @cached_property
    def class_patients(self) -> dict[str, int]:
        """The patients in each class; without a cohort, the rows."""
        if self.refusal:
            return {label: int(count) for label, count in self.diagnoses.value_counts().items()}
        return _class_patients(self.cohort)

    @property
    def questions(self) -> tuple[str, ...]:
        """What is not clear about the export, or about a guessed diagnosis or disease."""
        return (*notices.about_export(self), *notices.questions(self))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the user has yet to decide: the diagnosis, and columns that may give it away."""
        return (*self.questions, *notices.leaks(self))

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """What the choices leave out or group, and what deserves a second look."""
        return notices.findings(self)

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

    @cached_property
    def _ids(self) -> np.ndarray:
        """Each row's patient, or -1. An id that never repeats still keeps equal rows apart."""
        name = self.choices.patient_id or single_ids(self.table, self.choices.roles)
        if not name:
            return np.full(len(self.table.frame), -1)
        coded = pd.isna(self._values(name)) & ~pd.isna(self.table.columns[name])
        return np.where(coded, -1, patient_codes(self.table, name))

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
        "patients": dataset.patients,
        "target": choices.target,
        "positive": choices.positive,
        "patient_id": choices.patient_id,
        "classes": {label: int(count) for label, count in counts.head(MOST_CLASSES).items()},
        "sheets": list(dataset.table.sheets),
        "leaks": list(choices.suspects),
        "notices": list(dict.fromkeys(filter(None, [*notices.with_ids(dataset), dataset.refusal]))),
        "flow": list(map(asdict, dataset.flow)),
        "columns": [
            {**column, **_contents(dataset, column["name"])}
            for column in column_summary(dataset).to_dict("records")
        ],
    }


def _contents(dataset: Dataset, name: str) -> dict[str, Any]:
    """The range of a numeric column, or the counts of a categorical one."""
    if dataset.choices.roles[name] not in PREDICTORS:
        return {}
    try:
        attribute, values = attribute_of(dataset.table, dataset.choices, name)
    except InputError:  # the notices give the reason
        return {}
    values = values[~np.isnan(values)]
    if attribute.categorical:
        counts = np.bincount(values.astype(int), minlength=len(attribute.categories))
        return {"categories": dict(zip(attribute.categories, counts.tolist(), strict=True))}
    if not len(values):
        return dict.fromkeys(("min", "median", "max"))
    half = len(values) // 2
    values.partition(half)
    lower, upper = values[: len(values) - half], values[half:]
    median = (lower.max() + upper[0]) / 2
    return {"min": float(lower.min()), "median": float(median), "max": float(upper.max())}


def _class_patients(cohort: Cohort) -> dict[str, int]:
    return {
        name: len(pd.unique(cohort.groups[cohort.labels == label]))
        for label, name in enumerate(cohort.classes)
    }


def _side_by_side(columns: Sequence[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """These rows of the columns as one matrix, built in blocks to spare a second copy."""
    values = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), 4096):
        block = rows[start : start + 4096]
        values[start : start + len(block)].T[:] = [column[block] for column in columns]
    return values
