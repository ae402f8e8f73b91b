"""A table while it is being shaped, with the record of what has been done to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from svmea_core.data.names import match_names
from svmea_core.data.read.columns import typed
from svmea_core.data.read.grid import Texts, check_shape, tidied
from svmea_core.data.read.labels import coded
from svmea_core.data.shape.steps import Doubt, FlowStage, Unmatched
from svmea_core.data.table import Column, Table, categorical, without_codes


@dataclass(eq=False)
class Sheet:
    """Steps change it in place. The table that it started from is never changed."""

    table: Table
    patient_id: str | None = None
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    day_first: bool = True
    keeps_everyone: bool = False  # new patients are flagged, not excluded
    flow: list[FlowStage] = field(default_factory=list)
    questions: list[Doubt] = field(default_factory=list)
    unmatched: list[Unmatched] = field(default_factory=list)
    changing: dict[str, int] = field(default_factory=dict)
    ties: int = 0
    bundles: dict[str, str] = field(default_factory=dict)
    outside: dict[str, np.ndarray] = field(default_factory=dict)  # those flagged, by reason

    def __len__(self) -> int:
        return len(self.table.frame)

    @property
    def columns(self) -> dict[str, Column]:
        return self.table.columns

    def without_codes(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        """These columns with the user's codes for "missing" blanked."""
        names = match_names(self.missing_codes, columns)
        codes = {name: self.missing_codes[given] for given, name in names.items()}
        return {name: without_codes(each, codes.get(name, ())) for name, each in columns.items()}

    def put(self, columns: Mapping[str, Column], units: Mapping[str, str] | None = None) -> None:
        """Replace all columns. Those that stay keep their units."""
        check_shape(len(next(iter(columns.values()))), len(columns))
        known = {**self.table.units, **(units or {})}
        self.table = replace(
            self.table,
            frame=pd.DataFrame({name: _tight(column) for name, column in columns.items()}),
            units={name: unit for name, unit in known.items() if unit and name in columns},
            as_written={
                name: cells
                for name, cells in self.table.as_written.items()
                if columns.get(name) is self.columns[name]
            },
        )

    def say(self, *notices: str) -> None:
        self.table = replace(self.table, notices=(*self.table.notices, *notices))

    def unsay(self, names: Iterable[str]) -> None:
        """Withdraw the changes that the reader reported in columns that are read anew."""
        starts = tuple(f"“{name}”: " for name in names)
        asked = {f"“{each.column}”: {each.text}" for each in self.table.questions}
        notices = (n for n in self.table.notices if n in asked or not n.startswith(starts))
        self.table = replace(self.table, notices=tuple(notices))

    def count(self, reason: str, rows: np.ndarray | None = None) -> None:
        """Add a stage to the flow: these rows, or all."""
        left = patients = len(self) if rows is None else int(rows.sum())
        if self.patient_id:
            ids = self.columns[self.patient_id]
            patients = count_patients(ids if rows is None else ids[rows])
        self.flow.append(FlowStage(reason, left, patients))

    def keep(self, rows: np.ndarray) -> None:
        if not rows.all():
            self.table = self.table.take(rows)


def count_patients(ids: Column) -> int:
    """A row without an id is a patient of its own."""
    codes = pd.factorize(ids)[0] if isinstance(ids, np.ndarray) else ids.codes
    counts = np.bincount(codes.astype(np.intp) + 1, minlength=1)
    return int(counts[0] + np.count_nonzero(counts[1:]))


def cells_as_written(table: Table, name: str) -> Column:
    """A column before the reader blanked the words among its numbers, or a test called "NA"."""
    return table.as_written.get(name, table.columns[name])


def tidied_labels(column: Column) -> Column:
    """A column without stray spaces, which new patients' columns keep if they are no tests."""
    if isinstance(column, np.ndarray):
        return column
    texts = column.categories.tolist()
    if (tidy := tidied(texts)) is texts:
        return column
    labels = coded(Texts(column.codes, tidy), [*tidy, ""])
    return categorical(labels.codes, labels.texts)


def typed_anew(table: Table, name: str, texts: np.ndarray) -> tuple[Column, str, list[str]]:
    """Texts that a step gathered into a column, read as any column is, its unit and the notices."""
    codes, distinct = pd.factorize(texts)
    found = typed(name, Texts(codes, distinct.tolist()), table.options.decimal or ".")
    cells, doubts = found.column, [found.question.text] if found.question else []
    column = categorical(cells.codes, cells.texts) if isinstance(cells, Texts) else cells
    return column, found.unit, [f"“{name}”: {change}" for change in (*found.changes, *doubts)]


def unused_name(name: str, taken: Iterable[str], note: str) -> str:
    taken = set(taken)
    while name in taken:
        name = f"{name} ({note})"
    return name


def _tight(column: Column) -> Column:
    if isinstance(column, np.ndarray):
        return column
    used = np.bincount(column.codes.astype(np.intp) + 1, minlength=len(column.categories) + 1)
    return column if used[1:].all() else column.remove_unused_categories()
