"""Begin a study from a file, a data frame or a bundled example."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.names import listed, match_names
from svmea_core.data.pipeline import make_dataset
from svmea_core.data.read.grid import MOST_BYTES
from svmea_core.data.read.reading import frame_table, read_table
from svmea_core.data.shape.steps import ShapeOptions, Which
from svmea_core.data.table import ReadOptions, Table
from svmea_core.data.tariff.file import read_tariff
from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.study.settings import Settings
from svmea_core.study.study import Study

type Source = str | Path | pd.DataFrame


def load_table(source: Source, options: ReadOptions | None = None) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, options)
    return read_table(_contents(source), Path(source).name, options)


def load_tables(sources: Table | Source | Sequence[Table | Source]) -> tuple[Table, ...]:
    listing = sources if isinstance(sources, list | tuple) else [sources]
    return tuple(each if isinstance(each, Table) else load_table(each) for each in listing)


def new_study(
    source: Source,
    *,
    target: str | None = None,
    positive: str | None = None,
    costs: str | Path | Tariff | None = None,
    ignore: Sequence[str] = (),
    patient_id: str | None = None,
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    merge: Sequence[str] = (),
    join: Source | Sequence[Source] = (),
    visits: Which | None = None,
    only: str | Sequence[str] = (),
    options: ReadOptions | None = None,
    shape: ShapeOptions | None = None,
    settings: Settings | None = None,
) -> Study:
    """Begin a study from a table of patients or an export. What is not given is guessed.

    Parameters
    ----------
    source : str, Path or DataFrame
        A file, a data frame or the name of an example.
    target, positive : str, optional
        The diagnosis column, and its value that is the disease.
    costs : str, Path or Tariff, optional
        The prices. Without them each test costs 1.
    ignore : sequence of str
        Columns to leave out.
    patient_id : str, optional
        The column whose value a patient's rows share.
    keep : sequence of str
        Columns to predict from even if they look like a leak or an identifier.
    missing : sequence of str
        Codes for "not measured", such as ``"insulin=0"``.
    merge : sequence of str
        ``"class=other class"``, or ``"class="`` to leave a class out.
    join : str, Path, DataFrame or a sequence of them
        Tables with one row a patient, whose columns are added by patient id.
    visits : {"first", "last", "all"}, optional
        Which of a patient's results to use. The default is the first if rows are dated.
    only : str or sequence of str
        Conditions that every patient of the study meets, such as ``"age >= 18"``.
    options : ReadOptions, optional
        How to read the file.
    shape : ShapeOptions, optional
        Corrections to the steps that turn an export into one row a patient.
    settings : Settings, optional

    Returns
    -------
    Study
        With no results yet.
    """
    codes: Mapping[str, tuple[float, ...]] = {}
    tariff, settings = Tariff(), settings or Settings()
    if isinstance(source, str) and source in EXAMPLES and not Path(source).is_file():
        example, tariff = load_example(source)
        table, codes = example.table, example.choices.missing_codes
        if target in (None, example.choices.target):
            target = example.choices.target
            positive = positive or (None if merge else example.choices.positive)
            settings = _with_examples_rule(settings, source)
    elif isinstance(source, str) and not Path(source).suffix and not Path(source).exists():
        raise InputError(f"“{source}” is no file and no example. Try {listed(EXAMPLES)}.")
    else:
        table = load_table(source, options)
    shape = shape or ShapeOptions()
    shape = replace(
        shape,
        patient_id=patient_id or shape.patient_id,
        join=(*shape.join, *load_tables(join)),
        visits=visits or shape.visits,
        only=(*shape.only, *([only] if isinstance(only, str) else only)),
    )
    codes = _codes(missing, codes)
    data = make_dataset(
        table, shape, codes, ignore, keep, target=target, positive=positive, merge=merge
    )
    if isinstance(costs, Tariff):
        tariff = costs
    elif costs is not None:
        raw, name, choices = _contents(costs), Path(costs).name, data.choices
        others = [*choices.names, *table.columns]
        tariff = read_tariff(raw, name, choices.predictors, others, data.bundles)
    return Study(data, tariff, settings)


def example_study(key: str) -> Study:
    return Study(*load_example(key), _with_examples_rule(Settings(), key))


def _with_examples_rule(settings: Settings, key: str) -> Settings:
    """The example's rule for today's practice, unless the user has stated their own."""
    stated = settings.evidence
    if stated.today or stated.today_rule:
        return settings
    return replace(settings, evidence=replace(stated, today_rule=EXAMPLES[key].today_rule))


def _codes(
    typed: Iterable[str], known: Mapping[str, tuple[float, ...]]
) -> dict[str, tuple[float, ...]]:
    """The columns are checked later, since a step may make them."""
    codes = dict(known)
    for text in typed:
        column, _, code = text.rpartition("=")
        if not column or not re.fullmatch(r"-?\d+(\.\d*)?", code.strip()):
            raise InputError(f"“{text}” names no column and code. Write it like insulin=0.")
        name = match_names([column], codes).get(column, column)
        codes[name] = (*codes.get(name, ()), float(code))
    return codes


def _contents(path: str | Path) -> bytes:
    """One byte past the limit is enough for the reader to refuse a file."""
    with open(path, "rb") as file:
        return file.read(MOST_BYTES + 1)
