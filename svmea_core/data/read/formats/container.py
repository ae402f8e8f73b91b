"""What a file holds, told from its first bytes once it is unpacked and, if text, decoded."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from charset_normalizer import from_bytes

from svmea_core.data.names import listed
from svmea_core.data.read.grid import MOST_BYTES, check_bytes
from svmea_core.errors import InputError

_SIGNATURES = {
    "Excel or ZIP": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]1AY",
    "xz": rb"\xfd7zXZ\x00",
    "Excel": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x1f]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "R": rb"RD[XAB][23]\n|X\n\x00{3}[\x02\x03]|B\n[\x02\x03]\x00{3}|A\r?\n[23]\r?\n\d{6}\r?\n",
}
_COMPRESSIONS: dict[str, Callable[..., Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_ARFF = re.compile(r"(?:\s|%[^\r\n]*)*+@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(r"(?:\s|#[^\n]*\n|[+-]?[\d.]+\s*\n)*+[+-]?[\d.]+([ \t]+\d+:[-+.\deE]+)+\s")
_DOCUMENT = re.compile(r"\s*(%PDF|\{\\rtf|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*\")", re.I)


@dataclass(frozen=True, eq=False)
class Contents:
    """A file as `raw` bytes or as `text`, never both: either may take 200 MB."""

    format: str
    raw: bytes = b""
    text: str = ""
    encoding: str | None = None
    catalogue: bytes = b""  # SAS keeps its value labels in a second file


def contents_of(raw: bytes, encoding: str | None) -> Contents:
    check_bytes(len(raw))
    format, catalogue = _format(raw), b""
    if format == "Excel or ZIP":
        with readable(format):
            raw, catalogue = _unzipped(raw)
        format = _format(raw)
    if format in _COMPRESSIONS:
        with readable(format):
            raw = _COMPRESSIONS[format](io.BytesIO(raw)).read(MOST_BYTES + 1)
        check_bytes(len(raw), "unpacks to")
        format = _format(raw)
    if format == "Excel or ZIP":
        with readable(format):
            format = _workbook_format(_archive(raw)) or format
    if format != "text":
        return Contents(format, raw, encoding=encoding, catalogue=catalogue)
    text, encoding = _decoded(raw, encoding)
    if _DOCUMENT.match(text):
        raise InputError(
            "The file is a document (PDF, HTML, XML or JSON) and not a table. Open it in a "
            "spreadsheet program and save it as an Excel workbook or as CSV."
        )
    for format, start in [("ARFF", _ARFF), ("LIBSVM", _LIBSVM)]:
        if start.match(text):
            return Contents(format, text=re.sub("\r\n?", "\n", text), encoding=encoding)
    return Contents("text", text=text, encoding=encoding)


@contextmanager
def readable(format: str) -> Iterator[None]:
    """Turn a library's failure into a refusal. Lack of memory is no fault of the file."""
    try:
        yield
    except InputError, MemoryError, ImportError:
        raise
    except Exception as error:  # each library fails in its own way on a damaged file
        raise InputError(
            f"This {format} file is cut short, damaged or locked with a password "
            f"({str(error).strip().rstrip('.')[:120]}). Save or export it again."
        ) from error


def _format(raw: bytes) -> str:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, raw)), "text")


def _archive(raw: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(raw))
    check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to")
    return archive


def _workbook_format(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if "content.xml" in names:
        return "ODS"
    return "Excel or ZIP" if any(name.startswith("xl/") for name in names) else ""


def _unzipped(raw: bytes) -> tuple[bytes, bytes]:
    """The one table in an archive, and any SAS catalogue beside it. A workbook stays whole."""
    archive = _archive(raw)
    if _workbook_format(archive):
        return raw, b""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    catalogues = [name for name in names if name.lower().endswith(".sas7bcat")]
    tables = [name for name in names if name not in catalogues]
    if len(tables) != 1:
        raise InputError(
            f"The file is an archive of {listed(names, 3) or 'nothing'} and not of one table. "
            "Choose the table itself."
        )
    return archive.read(tables[0]), archive.read(catalogues[0]) if catalogues else b""


def _decoded(raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    named = (encoding or "").lower().replace("-", "_").removesuffix("_sig")  # the BOM goes anyway
    encodings = [named] if named else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(raw, cp_isolation=encodings, threshold=float("inf"))
    # The library's own ranking finds "â‚¬" likelier than "€" in a short price list.
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None and encoding:
        raise InputError(f"The file cannot be read in the encoding “{encoding}”. Name another.")
    if match is None or "\0" in str(match):
        raise InputError(
            "The file is not readable as text and is in no format that svmea knows. Save the "
            "table as an Excel workbook or as CSV in UTF-8, or name its encoding.",
            option="--encoding",
        )
    return str(match).lstrip("\ufeff").rstrip("\x1a"), match.encoding
