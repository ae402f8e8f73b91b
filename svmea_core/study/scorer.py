"""The one way from a file of new patients to their rows of results, whatever the model.

Every row of a tidy file gives one row, and every column that is not a test comes back as typed.
An export first takes the study's steps, and so gives one row a patient.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from svmea_core.data.names import listed, match_names
from svmea_core.data.new_patients import (
    Conventions,
    as_in_study,
    fractions_among,
    patient_values,
    unknown_labels,
)
from svmea_core.data.shape.replay import joined, replay
from svmea_core.data.shape.steps import Steps
from svmea_core.data.table import ReadOptions, Table, as_categories
from svmea_core.errors import InputError
from svmea_core.explain.flags import Flags, Ranges, flag, shifted_columns
from svmea_core.parallel import together
from svmea_core.study.start import Source, load_table
from svmea_core.work import Progress, Work, finish

BLOCK_CELLS = 400_000  # a block's rows times its attributes and classes
BLOCKS_AT_ONCE = 4
OUTSIDE = " outside"  # no header starts with a space

Score = Callable[[Table], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Scorer:
    """A panel, a protocol or shared prototypes, with what it needs to read new patients."""

    score: Score  # the results for some rows
    ranges: Ranges  # of the attributes that it may use
    classes: tuple[str, ...]
    tests: tuple[str, ...]  # the study's; all other columns are handed back
    known: Conventions
    learnt: ReadOptions  # how the study's table was read
    in_stages: bool = False  # a test that was not ordered may have no column
    steps: Steps = field(default_factory=Steps)  # from an export to one row a patient

    def reading_options(self, given: ReadOptions | None = None) -> ReadOptions:
        return (given or ReadOptions()).for_new_patients(self.tests, self.learnt)

    def read(
        self, patients: Table | Source, given: ReadOptions | None = None, join: Sequence[Table] = ()
    ) -> Table:
        """The patients, ready for `blocks`. Any refusal comes here, before a row is scored."""
        if not isinstance(patients, Table):
            patients = load_table(patients, self.reading_options(given))
        patients, ranges = self._shaped(joined(self.steps, patients, join)), self.ranges
        fractions = fractions_among(ranges.attributes, ranges.median, ranges.highest)
        table = as_in_study(patients, ranges.attributes, self.known, fractions, self.in_stages)
        return replace(table, notices=(*self._other_units(table), *table.notices))

    def blocks(self, table: Table) -> Iterator[pd.DataFrame]:
        """The results for a table from `read`, a bounded number of rows at a time."""
        size = self._block_rows
        starts = range(0, len(table.frame), size)
        for first in range(0, len(starts), BLOCKS_AT_ONCE):
            blocks = [
                table.take(slice(start, start + size))
                for start in starts[first : first + BLOCKS_AT_ONCE]
            ]
            yield from finish(together([partial(self._block, block) for block in blocks]))

    def predict(
        self, patients: Table | Source, given: ReadOptions | None = None, join: Sequence[Table] = ()
    ) -> pd.DataFrame:
        """All the results. A data frame's own columns keep their types."""
        table = self.read(patients, given, join)
        scored = pd.concat(self.blocks(table), ignore_index=True)
        if isinstance(patients, pd.DataFrame) and _in_same_order(patients, table, self.steps):
            for position, name in enumerate(self.own_columns(table)):
                if list(patients.columns).count(name) == 1:
                    scored.isetitem(position, patients[name].reset_index(drop=True))
        return scored

    def own_columns(self, table: Table) -> list[str]:
        """The user's columns, which stand in front of the results."""
        known = match_names(table.frame.columns, self.known.names)
        tests = set(self.tests)
        return [name for name in table.frame if known.get(name) not in tests and name != OUTSIDE]

    def _shaped(self, export: Table) -> Table:
        """One row a patient. Why one lies outside the study goes along in a column."""
        shaped = replay(self.steps, export, self.known.missing_codes, keep_everyone=True)
        table, needed = shaped.table, [attribute.name for attribute in self.ranges.attributes]
        absent = set(needed) - set(match_names(table.columns, needed).values())
        for join in () if self.in_stages else self.steps.joins:
            if lacking := [name for name in join.columns if name in absent]:
                raise InputError(
                    f"“{table.name}” has no column {listed(lacking)}, which the study took from "
                    f"“{join.name}”. Join such a file for these patients too.",
                    option="--join",
                )
        if not shaped.outside:
            return table
        reasons = np.full(len(table.frame), "", object)
        for reason, rows in shaped.outside.items():
            reasons[rows] += f"Outside the study: {reason}; "
        return replace(table, frame=table.frame.assign(**{OUTSIDE: pd.Categorical(reasons)}))

    @property
    def _block_rows(self) -> int:
        return max(BLOCK_CELLS // (len(self.ranges.attributes) + len(self.classes)), 1)

    def _block(self, table: Table) -> Work[pd.DataFrame]:
        yield Progress(0.0)
        scored, own = self.score(table), {}
        if OUTSIDE in table.frame:
            flags = table.frame[OUTSIDE].astype("str") + scored["flags"]
            scored["flags"] = flags.str.removesuffix("; ")
        taken = {"prediction", *scored}
        for name in self.own_columns(table):
            heading = name
            while heading in taken or (heading != name and heading in table.frame):
                heading = f"input_{heading}"
            own[heading] = pd.Series(as_categories(table.frame[name])).astype("str")
        return pd.concat([pd.DataFrame(own, index=scored.index), scored], axis="columns")

    def _other_units(self, table: Table) -> list[str]:
        ranges, step = self.ranges, -(-len(table.frame) // self._block_rows)
        values = patient_values(table.take(slice(None, None, step)), ranges.attributes, self.known)
        return [
            f"“{ranges.attributes[index].name}” is probably in other units: its median is "
            f"{median:.4g} in this file and {ranges.median[index]:.4g} in the study."
            for index, median in shifted_columns(ranges, values).items()
        ]


def _in_same_order(patients: pd.DataFrame, table: Table, steps: Steps) -> bool:
    """A pivot sorts the patients, even if each had only one row."""
    pivoted = steps.pivot and match_names([steps.pivot.test], map(str, patients.columns))
    return len(patients) == len(table.frame) and not pivoted


def flagged_values(table: Table, ranges: Ranges, known: Conventions) -> tuple[np.ndarray, Flags]:
    """The patients' values, and which of them are missing or unlike the study's."""
    values = patient_values(table, ranges.attributes, known)
    return values, flag(ranges, values, unknown_labels(table, ranges.attributes, known, values))


def diagnoses(labels: np.ndarray, classes: tuple[str, ...], withheld: np.ndarray) -> pd.Series:
    """Each patient's class by name, or nothing where it is withheld."""
    codes = np.where(withheld, -1, labels)
    return pd.Series(pd.Categorical.from_codes(codes, classes), dtype="str")
