"""Blocks of diagnosed patients as a CSV or Excel file, and a count of what they held."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from svmea_core.data.export import check_fits_workbook, csv_bytes, workbook
from svmea_core.data.names import counted
from svmea_core.errors import InputError
from svmea_core.study.storage import writing

Blocks = Iterator[pd.DataFrame]


@dataclass
class Tally:
    """What has been scored so far."""

    patients: int = 0
    flagged: int = 0
    diagnoses: Counter[str] = field(default_factory=Counter)

    def watching(self, blocks: Blocks) -> Blocks:
        for block in blocks:
            self.patients += len(block)
            self.flagged += int((block["flags"] != "").sum())
            self.diagnoses.update(block[_diagnosis(block)].value_counts().to_dict())
            yield block

    def __str__(self) -> str:
        parts = [f"{count:,} “{name}”" for name, count in self.diagnoses.most_common()]
        if undiagnosed := self.patients - self.diagnoses.total():
            parts.append(f"{undiagnosed:,} without a diagnosis")
        return (
            f"{counted(self.patients, 'patient')}: {', '.join(parts)}. Flagged: {self.flagged:,}."
        )


def csv_chunks(blocks: Blocks) -> Iterator[bytes]:
    return (csv_bytes(block, header=not number) for number, block in enumerate(blocks))


def file_chunks(blocks: Blocks, rows: int, excel: bool) -> Iterator[bytes]:
    """The blocks, of `rows` rows in all, as a file that a spreadsheet opens.

    The first block is scored at once, so that a refusal comes before anything is written.
    """
    first = next(blocks)
    if not excel:
        # Without the mark Excel garbles names such as µmol/L.
        return chain([BOM_UTF8], csv_chunks(chain([first], blocks)))
    check_fits_workbook(rows, first.shape[1])
    return iter([workbook(pd.concat([first, *blocks]))])


def check_destination(path: Path, source: Path) -> None:
    """Refuse a place where `save` would fail or destroy anything but earlier diagnoses."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path} has no known ending. Name it .csv or .xlsx.")
    writing.check_destination(
        path, "previous result", lambda path: not path.samefile(source) and _holds_diagnoses(path)
    )


def save(blocks: Blocks, rows: int, path: Path) -> None:
    writing.write_atomically(path, file_chunks(blocks, rows, _is_excel(path)))


def _diagnosis(results: pd.DataFrame) -> str:
    """Shared prototypes have no SVM, and so no column `prediction`."""
    return "prediction" if "prediction" in results else "prototype_prediction"


def _is_excel(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _holds_diagnoses(path: Path) -> bool:
    read = partial(pd.read_excel, engine="calamine") if _is_excel(path) else pd.read_csv
    try:
        header = read(path, nrows=0)
        return "flags" in header and _diagnosis(header) in header
    except Exception:  # whatever cannot show its header is no earlier result
        return False
