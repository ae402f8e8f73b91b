"""Begin a study from a file, a data frame or a bundled example."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from svmea_core.data.dataset import Dataset
from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.names import find_name, listed
from svmea_core.data.read.grid import MOST_BYTES
from svmea_core.data.read.reading import frame_table, read_table
from svmea_core.data.roles import guess_choices
from svmea_core.data.table import ReadOptions, Table
from svmea_core.data.tariff.file import read_tariff
from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.study.settings import Settings
from svmea_core.study.study import Study

Source: TypeAlias = str | Path | pd.DataFrame


def load_table(source: Source, options: ReadOptions | None = None) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, options)
    return read_table(_contents(source), Path(source).name, options)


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
    options: ReadOptions | None = None,
    settings: Settings | None = None,
) -> Study:
    """`source` is a path, a data frame or the name of an example. What is not given is guessed.

    `keep` names columns to predict from even if they look like a leak or an identifier. `missing`
    holds codes such as "insulin=0", and `merge` holds "class=other class", or "class=" to leave
    a class out.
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
    choices = guess_choices(
        table,
        target=target,
        positive=positive,
        ignore=ignore,
        patient_id=patient_id,
        keep=keep,
        missing=_codes(missing, codes, table),
        merge=merge,
    )
    if isinstance(costs, Tariff):
        tariff = costs
    elif costs is not None:
        name, columns = Path(costs).name, list(table.frame)
        tariff = read_tariff(_contents(costs), name, choices.predictors, other_columns=columns)
    return Study(Dataset(table, choices), tariff, settings)


def example_study(key: str) -> Study:
    return Study(*load_example(key), _with_examples_rule(Settings(), key))


def _with_examples_rule(settings: Settings, key: str) -> Settings:
    """The example's rule for today's practice, unless the user has stated their own."""
    stated = settings.evidence
    if stated.today or stated.today_rule:
        return settings
    return replace(settings, evidence=replace(stated, today_rule=EXAMPLES[key].today_rule))


def _codes(
    typed: Iterable[str], known: Mapping[str, tuple[float, ...]], table: Table
) -> dict[str, tuple[float, ...]]:
    codes = dict(known)
    for text in typed:
        column, _, code = text.rpartition("=")
        if not column or not re.fullmatch(r"-?\d+(\.\d*)?", code.strip()):
            raise InputError(f"“{text}” names no column and code. Write it like insulin=0.")
        name = find_name(column, table.columns, "column")
        codes[name] = (*codes.get(name, ()), float(code))
    return codes


def _contents(path: str | Path) -> bytes:
    """One byte past the limit is enough for the reader to refuse a file."""
    with open(path, "rb") as file:
        return file.read(MOST_BYTES + 1)
