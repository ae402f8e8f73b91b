"""The options that turn an export into a table of patients."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from svmea_core.errors import InputError
lazy from svmea_core import ShapeOptions
lazy from svmea_core.data.dataset import Dataset
lazy from svmea_core.data.shape.units import parse_conversion
lazy from svmea_core.study.start import load_tables

PANEL = "From an export to one row a patient"


def _option(help: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=PANEL, **more)


def shaping(
    join: Annotated[
        list[Path] | None,
        _option("Add a second file's columns by patient id. Repeatable.", metavar="FILE"),
    ] = None,
    visits: Annotated[
        Literal["first", "last", "all"] | None,
        _option("Which of a patient's results to use; the first if rows are dated."),
    ] = None,
    within: Annotated[
        int | None,
        _option("Use only results this close to the admission.", metavar="DAYS", min=0, max=36_500),
    ] = None,
    only: Annotated[
        list[str] | None,
        _option('Study only who meets this, such as "age >= 18". Repeatable.', metavar="TEXT"),
    ] = None,
    column: Annotated[
        list[str] | None,
        _option(
            "Name the test, value, unit, date, index, birth or join column. Repeatable.",
            metavar="PART=COL",
        ),
    ] = None,
    convert: Annotated[
        list[str] | None,
        _option('Convert a unit, as in "Hb: 1 g/dL = 10 g/L". Repeatable.', metavar="TEXT"),
    ] = None,
    same_ids: Annotated[
        bool | None,
        _option("Whether 007 and 7 are one patient in a join.", "--same-ids/--different-ids"),
    ] = None,
    day_first: Annotated[
        bool | None, _option("How to read 03/04/2024.", "--day-first/--month-first")
    ] = None,
    skip: Annotated[
        list[str] | None,
        _option(
            "Do not take this step: turn, fill, redcap, pivot, pressure or age. Repeatable.",
            metavar="STEP",
        ),
    ] = None,
) -> "ShapeOptions":
    if unnamed := [text for text in column or () if "=" not in text]:
        raise InputError(f"“{unnamed[0]}” names no part and column. Write it like test=Analyte.")
    columns: Any = {
        part.strip().lower(): name for part, _, name in (t.partition("=") for t in column or ())
    }
    skipped: Any = tuple(skip or ())
    return ShapeOptions(
        join=load_tables(join or ()),
        visits=visits,
        within=within,
        only=tuple(only or ()),
        columns=columns,
        conversions=tuple(map(parse_conversion, convert or ())),
        same_ids=same_ids,
        day_first=day_first,
        skip=skipped,
    )


def export_hints(data: Dataset) -> list[str]:
    """The options that answer the questions about an export."""
    hints = []
    for doubt in data.shaping.questions if data.shaping else ():
        if asked := doubt.conversion:
            factor = f"{asked.factor:g}" if asked.factor else "FACTOR"
            text = f"{asked.test}: 1 {asked.unit} = {factor} {asked.into}"
            hints.append(f'Convert them with --convert "{text}".')
        elif doubt.kind == "ids":
            hints.append("Answer with --same-ids or --different-ids.")
        else:
            hints.append("Answer with --day-first or --month-first.")
    if data.gaps and data.gaps.widespread:
        hints.append(f'Choose that cohort with --only "{data.gaps.offers[0].condition}".')
    return hints
