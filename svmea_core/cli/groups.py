"""Groups of options. Each is a function from its options to a value that commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from svmea_core.cli.idle_options import check_reading
from svmea_core.cli.options import takes
from svmea_core.cli.shaping import shaping
from svmea_core.errors import InputError
from svmea_core.panels.settings import EffortName
from svmea_core.svm.spec import Kernel, Scheme
lazy from svmea_core import (
    EvidenceSettings,
    OperatingPoint,
    ReadOptions,
    Settings,
    ShapeOptions,
    Study,
    new_study,
)
lazy from svmea_core.svm.recipe import default_spec


def _valued(metavar: str, help: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=help, **limits)


def _repeatable(metavar: str, help: str) -> Any:
    return _valued(metavar, f"{help} Repeatable.")


def reading(
    sheet: Annotated[str | None, _valued("NAME", "The sheet to read; else the largest.")] = None,
    encoding: Annotated[str | None, _valued("NAME", "The text encoding, such as cp1251.")] = None,
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None,
    pad_rows: Annotated[bool, Option("--pad-rows", help="Fill short rows with blanks.")] = False,
    answers: Annotated[
        list[str] | None,
        Option(
            "--read",
            metavar="COL=ANSWER",
            help="Answer a question about a column, such as Ferritin=thousands. Repeatable.",
        ),
    ] = None,
) -> "ReadOptions":
    pairs = tuple(text.rpartition("=")[::2] for text in answers or ())
    if not all(column for column, _ in pairs):
        raise InputError("--read needs a column and an answer. Write it like Ferritin=thousands.")
    return ReadOptions(
        encoding=encoding, decimal=decimal, sheet=sheet, pad_rows=pad_rows, answers=pairs
    )


@takes(read=reading, shape=shaping)
def table(
    *,
    source: Annotated[
        str, Argument(metavar="FILE|EXAMPLE", help="A table of patients, or an example: heart.")
    ],
    target: Annotated[str | None, _valued("COL", "The diagnosis column; else guessed.")] = None,
    positive: Annotated[str | None, _valued("LABEL", "The diagnosis that is the disease.")] = None,
    costs: Annotated[Path | None, _valued("FILE", "A tariff; else each attribute costs 1.")] = None,
    ignore: Annotated[list[str] | None, _repeatable("COL", "Leave a column out.")] = None,
    keep: Annotated[
        list[str] | None, _repeatable("COL", "Use a column that looks like a leak or an id.")
    ] = None,
    patient_id: Annotated[str | None, _valued("COL", "Rows that share it are one patient.")] = None,
    missing: Annotated[
        list[str] | None, _repeatable("COL=CODE", "A code for missing, such as insulin=0.")
    ] = None,
    merge: Annotated[
        list[str] | None,
        _repeatable("CLASS=OTHER", "Merge a class into another; CLASS= leaves it out."),
    ] = None,
    shape: "ShapeOptions",
    read: "ReadOptions",
) -> "Study":
    study = new_study(
        source,
        target=target,
        positive=positive,
        costs=costs,
        ignore=ignore or (),
        patient_id=patient_id,
        keep=keep or (),
        missing=missing or (),
        merge=merge or (),
        options=read,
        shape=shape,
    )
    check_reading(read, study.data.export, example=not Path(source).exists())
    return study


def model(
    metric: Annotated[
        Literal["balanced_accuracy", "accuracy", "auc", "specificity"],
        Option(help="The score to aim for."),
    ] = "balanced_accuracy",
    required_sensitivity: Annotated[
        float | None,
        _valued(
            "SHARE", "The sensitivity to reach; 0.9 with --metric specificity.", min=0.5, max=0.99
        ),
    ] = None,
    effort: Annotated[EffortName, Option(help="How hard to search.")] = "standard",
    kernel: Annotated[Kernel, Option(help="The SVM's kernel.")] = "rbf",
    scheme: Annotated[
        Scheme, Option(help="For more than two classes: one against one, against all, or a DAG.")
    ] = "ovo",
    count: Annotated[bool, Option("--count", help="Seek few tests, whatever they cost.")] = False,
    seed: Annotated[
        int, _valued("N", "The same seed gives the same result.", min=0, max=2**31)
    ] = 0,
) -> "Settings":
    return Settings(
        seed=seed,
        metric=metric,
        required_sensitivity=required_sensitivity,
        effort=effort,
        svm=default_spec(kernel, scheme),
        count_attributes=count,
    )


def operating_point(
    sensitivity: Annotated[
        float | None, _valued("SHARE", "Set the threshold for this sensitivity, such as 0.9.")
    ] = None,
    specificity: Annotated[
        float | None, _valued("SHARE", "Set the threshold for this specificity.")
    ] = None,
    error_prices: Annotated[
        tuple[float, float] | None,
        _valued("MISS ALARM", "Set the threshold by what a missed case and a false alarm cost."),
    ] = None,
) -> "OperatingPoint | None":
    if sum(given is not None for given in (sensitivity, specificity, error_prices)) > 1:
        raise InputError("Give only one of --sensitivity, --specificity and --error-prices.")
    if error_prices:
        return OperatingPoint("cost", missed_case=error_prices[0], false_alarm=error_prices[1])
    if sensitivity is not None:
        return OperatingPoint("sensitivity", sensitivity)
    return None if specificity is None else OperatingPoint("specificity", specificity)


def evidence(
    today: Annotated[
        list[str] | None, _repeatable("COL", "A test that is ordered today; else all are.")
    ] = None,
    today_rule: Annotated[
        str | None, _valued("TEXT", 'Who is called ill today, such as "CA125 > 35".')
    ] = None,
    margin: Annotated[float, _valued("SHARE", "The loss of score that you would accept.")] = 0.05,
    patients_per_year: Annotated[int, _valued("N", "To work out the yearly saving.")] = 1000,
    prevalence: Annotated[
        float | None, _valued("SHARE", "Where the panel will be used; else as in the table.")
    ] = None,
    subgroups: Annotated[
        str | None, _valued("COL", "Score the panel in each group of this column.")
    ] = None,
) -> "EvidenceSettings":
    return EvidenceSettings(
        today=tuple(today or ()),
        today_rule=today_rule,
        margin=margin,
        patients_per_year=patients_per_year,
        prevalence=prevalence,
        subgroups=subgroups,
    )
