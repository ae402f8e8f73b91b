"""How a file was written, in words."""

import re
import shlex
from collections.abc import Iterable

from svmea_core.data.table import Table

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Old Macintosh",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
MOST_HINTS = 10
ASSUMED = "cp1252"  # any bytes that are not Unicode fit it, so the file cannot show it to be right
_NOT_UNICODE = "The file's encoding was assumed to be Western European (Windows-1252, or cp1252)."


def describe_dialect(table: Table) -> str:
    """How a file was read, as a sentence."""
    options = table.options
    if options.separator is None:
        sheet = f", sheet “{options.sheet}”" if options.sheet else ""
        return f"Read as {table.format}{sheet}."
    separator = SEPARATORS.get(options.separator, f"“{options.separator}”")
    decimal = "commas" if options.decimal == "," else "points"
    encoding = (options.encoding or "").replace("_", "-").upper()
    return f"Read as {encoding} text with {separator} between cells and decimal {decimal}."


def assumed_encoding(texts: Iterable[str]) -> list[str]:
    """A notice that shows the first word which another encoding would spell differently."""
    words = (word for text in texts if not text.isascii() for word in re.split("[ ,;]", text))
    word = next((word[:30] for word in words if not word.isascii()), "")
    return [f"{_NOT_UNICODE} If “{word}” is misspelt, choose another encoding."] if word else []


def encoding_notice(table: Table) -> str:
    return next((notice for notice in table.notices if notice.startswith(_NOT_UNICODE)), "")


def reading_hints(table: Table) -> list[str]:
    """How the command line answers what the pages ask about a file."""
    hints = ["Name the encoding with --encoding, such as cp1251."] if encoding_notice(table) else []
    for question in table.questions[:MOST_HINTS]:
        options = (
            f"--read {shlex.quote(f'{question.column}={answer}')} if {wording}"
            for answer, wording in question.answers
        )
        hints.append(f"Answer with {', or '.join(options)}.")
    return hints
