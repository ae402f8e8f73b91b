"""The ways of writing that a cell has no value."""

import re
from collections.abc import Sequence

import numpy as np

# "None" and "unknown" are absent on purpose: among symptoms or treatments they are answers.
# "Na" is sodium.
MISSING = ("", "?", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A")
DASHES = ("-", "–", "—")
_MISSING = re.compile(
    r"|\?+|\.+|--+|(?!(?-i:Na)$)n[./]?a\.?|<na>|na[nt]|\(?(null|missing|blank|empty)\)?|\\n"
    r"|#(n/a|nv|[\w/]+[!?])|not (available|recorded)|no data",
    re.IGNORECASE,
)
_NO_RESULT = re.compile(
    r"none|unk(nown)?|n[./]?[dkr]\.?|[x*-]|qns|pending|refused|error|invalid|cancell?ed"
    r"|not (done|known|measured|tested|applicable)"
    r"|.*\b(ha?emoly[sz]\w+|clotted|insufficient|lipa?emic|no sample)\b.*",
    re.IGNORECASE,
)


def is_missing(texts: Sequence[str]) -> np.ndarray:
    """Which of one column's texts mean "no value". Beside "+", a dash is a negative result."""
    dashes = () if any(text and not text.strip("+") for text in texts) else DASHES
    found = [
        not text[-1:].isdigit() and (text in dashes or bool(_MISSING.fullmatch(text)))
        for text in texts  # no marker ends in a digit, which spares a column of ids the pattern
    ]
    return np.array(found, dtype=bool)


def is_no_result(text: str) -> bool:
    """Whether this is what a laboratory writes in place of a number."""
    return bool(_NO_RESULT.fullmatch(text) or _MISSING.fullmatch(text))
