"""Tell a file's format from its first bytes, and hand it to the reader of that format."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from svmea_core.data.names import listed
from svmea_core.data.read import typed_files
from svmea_core.data.read.delimited import read_delimited
from svmea_core.data.read.dialect import decode
from svmea_core.data.read.grid import MOST_BYTES, Grid, check_bytes
from svmea_core.data.read.rows import without_other_rows
from svmea_core.data.read.workbooks import check_extent, read_workbook
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

_SIGNATURES = {
    "Excel or ZIP": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b",
    "Excel": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x1f]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_ARFF = re.compile(r"(?:\s|%[^\n]*\n)*+@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(r"(?:\s|#[^\n]*\n|[+-]?[\d.]+\s*\n)*+[+-]?[\d.]+([ \t]+\d+:[-+.\deE]+)+\s")
_DOCUMENT = re.compile(r"\s*(%PDF|\{\\rtf|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*\")", re.I)


def read_grid(raw: bytes, options: ReadOptions, all_text: bool = False) -> Grid:
    """The cells of a table in any format. Nothing touches the disk."""
    check_bytes(len(raw))
    format, catalogue = _format(raw), b""
    if format in ("gzip", "Excel or ZIP"):
        with _readable(format):
            raw, catalogue = _unpacked(raw, format)
        format = _format(raw)
    grid = _read(raw, format, options, all_text, catalogue)
    if options.sheet and not grid.sheets:
        raise InputError(f"The file is not a workbook, so it has no sheet “{options.sheet}”.")
    return without_other_rows(grid)


def _format(raw: bytes) -> str:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, raw)), "text")


def _read(raw: bytes, format: str, options: ReadOptions, all_text: bool, catalogue: bytes) -> Grid:
    if format == "text":
        return _read_text(raw, options, all_text)
    with _readable(format):
        if format == "Parquet":
            return typed_files.read_parquet(raw, options)
        if format.startswith(("SPSS", "Stata", "SAS")):
            return typed_files.read_statistics(raw, format, options, catalogue)
        if format == "Excel or ZIP":
            with zipfile.ZipFile(io.BytesIO(raw)) as archive:
                _check_unpacked(archive)
                check_extent(archive)
        return read_workbook(raw, options, all_text)


def _read_text(raw: bytes, options: ReadOptions, all_text: bool) -> Grid:
    text, encoding = decode(raw, options.encoding)
    options = replace(options, encoding=encoding)
    if _DOCUMENT.match(text):
        raise InputError(
            "The file is a document (PDF, HTML, XML or JSON) and not a table. Open it in a "
            "spreadsheet program and save it as an Excel workbook or as CSV."
        )
    for format, start, read in [
        ("ARFF", _ARFF, typed_files.read_arff),
        ("LIBSVM", _LIBSVM, typed_files.read_libsvm),
    ]:
        if start.match(text):
            with _readable(format):
                return read(text, options)
    return read_delimited(text, options, all_text)


def _unpacked(raw: bytes, format: str) -> tuple[bytes, bytes]:
    """The one table in an archive, and any SAS catalogue beside it. A workbook stays whole."""
    if format == "gzip":
        table = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MOST_BYTES + 1)
        check_bytes(len(table), "unpacks to")
        return table, b""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        _check_unpacked(archive)
        names = [name for name in archive.namelist() if not name.endswith("/")]
        if any(name.startswith("xl/") or name == "content.xml" for name in names):
            return raw, b""
        names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
        catalogues = [name for name in names if name.lower().endswith(".sas7bcat")]
        tables = [name for name in names if name not in catalogues]
        if len(tables) != 1:
            raise InputError(
                f"The file is an archive of {listed(names, 3) or 'nothing'} and not of one table. "
                "Choose the table itself."
            )
        return archive.read(tables[0]), archive.read(catalogues[0]) if catalogues else b""


def _check_unpacked(archive: zipfile.ZipFile) -> None:
    check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to")


@contextmanager
def _readable(format: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library fails in its own way on a damaged file
        raise InputError(
            f"This {format} file is cut short, damaged or locked with a password "
            f"({str(error).strip().rstrip('.')[:120]}). Save or export it again."
        ) from error
