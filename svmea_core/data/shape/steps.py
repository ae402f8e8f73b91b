"""The steps from an export to a table of patients, and what a user may say about them."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import pandas as pd

from svmea_core.data.names import listed
from svmea_core.data.table import Table
from svmea_core.errors import InputError

Which = Literal["first", "last", "all"]
Part = Literal["test", "value", "unit", "date", "index", "birth", "join"]
Kind = Literal["turn", "fill", "redcap", "pivot", "pressure", "age", "offer"]


@dataclass(frozen=True)
class Conversion:
    """The answer on a test's second unit: one `unit` is `factor` times `into`.

    Parameters
    ----------
    test, unit, into : str
    factor : float, optional
        Without one, the results in `unit` are left out.
    """

    test: str
    unit: str
    into: str
    factor: float | None = None


@dataclass(frozen=True)
class ShapeOptions:
    """How to turn an export into a table of patients. What is not given is recognised.

    Parameters
    ----------
    patient_id : str, optional
        The column that says whose a row is.
    join : tuple of Table
        Further tables with one row a patient, such as outcomes.
    visits : {"first", "last", "all"}, optional
        Which of a patient's results to use. The default is the first if rows are dated.
    within : int, optional
        Use only results within this many days of the index date, before or after.
    only : tuple of str
        Conditions that every patient of the study meets, such as ``"age >= 18"``.
    columns : dict
        The column that plays a part: a long export's "test", "value" and "unit", a row's
        "date", the "index" date, the date of "birth", or the id in a table to "join".
        An empty name says that there is none.
    conversions : tuple of Conversion
        What to do with the results of a test that come in a second unit.
    same_ids : bool, optional
        Whether ids such as 007 and 7 are one patient in a join.
    day_first : bool, optional
        Whether 03/04/2024 is in April, if no date in the table shows it.
    skip : tuple of str
        Recognised steps not to take: "turn", "fill", "redcap", "pivot", "pressure" or "age".
        "offer" declines the offer of a smaller cohort.
    """

    patient_id: str | None = None
    join: tuple[Table, ...] = ()
    visits: Which | None = None
    within: int | None = None
    only: tuple[str, ...] = ()
    columns: dict[Part, str] = field(default_factory=dict)
    conversions: tuple[Conversion, ...] = ()
    same_ids: bool | None = None
    day_first: bool | None = None
    skip: tuple[Kind, ...] = ()

    def __post_init__(self) -> None:
        for noun, given, kind in [
            ("choice of visits", filter(None, [self.visits]), Which),
            ("part for a column", self.columns, Part),
            ("step", self.skip, Kind),
        ]:
            if unknown := [each for each in given if each not in get_args(kind)]:
                raise InputError(
                    f"“{unknown[0]}” is no {noun}. Choose from {listed(get_args(kind))}."
                )


@dataclass(frozen=True)
class Pivot:
    """One result a row becomes one test a column."""

    test: str
    value: str
    unit: str | None = None
    carried: tuple[str, ...] = ()  # the columns that describe the patient or the visit
    units: dict[str, str] = field(default_factory=dict)  # every test, with its unit or ""
    conversions: tuple[Conversion, ...] = ()


@dataclass(frozen=True)
class Visits:
    which: Which
    date: str | None = None  # dates, or numbers or names of visits; without it, the file's order
    dated: bool = False
    time: str | None = None  # the time of day, where that has a column of its own
    within: int | None = None
    index: str | None = None  # without it, the days count from the patient's first date


@dataclass(frozen=True)
class Join:
    name: str  # of the second table
    key: str  # its column of patient ids
    columns: tuple[str, ...]  # those that it adds
    same_ids: bool = False


@dataclass(frozen=True)
class Age:
    birth: str
    date: str
    name: str = "Age"


@dataclass(frozen=True)
class Steps:
    """What was done to an export, in this order. They are replayed on later tables."""

    patient_id: str | None = None
    turn: tuple[str, ...] = ()  # the attributes that were in rows, with the patients in columns
    fill: tuple[str, ...] = ()  # columns written only in each patient's first row
    redcap: bool = False
    pivot: Pivot | None = None
    visits: Visits | None = None
    joins: tuple[Join, ...] = ()
    pressures: tuple[str, ...] = ()  # columns of values such as 120/80
    age: Age | None = None
    conditions: tuple[str, ...] = ()
    day_first: bool = True

    def __bool__(self) -> bool:
        return self != Steps(self.patient_id, day_first=self.day_first)


@dataclass(frozen=True)
class FlowStage:
    """A box of the flow diagram: what is left after a reason."""

    reason: str
    rows: int
    patients: int


@dataclass(frozen=True)
class Doubt:
    """A doubt that only the owner of the data can settle. `text` says what holds until then."""

    kind: Literal["unit", "ids", "dates"]
    text: str
    conversion: Conversion | None = None  # with a factor if the units' names give it


@dataclass(frozen=True)
class Unmatched:
    """The ids of a join that have no partner. They name patients, so no report shows them."""

    table: str
    matched: int
    here: tuple[str, ...]  # only in the first table
    there: tuple[str, ...]  # only in the second
    alike: tuple[tuple[str, str], ...] = ()  # pairs of those, such as 007 and 7


@dataclass(frozen=True, eq=False)
class Shaping:
    """Where a table of patients came from."""

    export: Table  # as it was read
    options: ShapeOptions
    steps: Steps
    flow: tuple[FlowStage, ...]
    questions: tuple[Doubt, ...] = ()
    unmatched: tuple[Unmatched, ...] = ()
    changing: dict[str, int] = field(default_factory=dict)  # patients whose visits differ in it
    bundles: dict[str, str] = field(default_factory=dict)  # the one test behind several columns
    ties: int = 0  # times that a test had two values at one time
    written: pd.DataFrame | None = None  # the export's `as_written`, which a saved table lacks

    @property
    def obstacle(self) -> Doubt | None:
        """The question on ids, if a join matches nobody until it is answered."""
        nobody = any(not each.matched for each in self.unmatched)
        return next((each for each in self.questions if nobody and each.kind == "ids"), None)

    def __post_init__(self) -> None:
        if self.written is not None and not self.export.as_written:
            cells = {name: column.array for name, column in self.written.items()}
            object.__setattr__(self, "export", replace(self.export, as_written=cells))
