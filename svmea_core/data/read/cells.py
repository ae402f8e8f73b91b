"""What the text in a cell means: a number, a label or nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.data.names import is_unit, names_identifier, unit_key
from svmea_core.data.table import DecimalMark

# "None" and "unknown" are absent on purpose: among symptoms or treatments they are answers.
# "Na" is sodium.
MISSING = ("", "?", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A")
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
CURRENCY = r"[A-Z]{0,2}[$€£¥₹]"
_PARTS = re.compile(
    rf"(?P<bound>[<>≤≥]=? ?)?(?:(?P<before>{CURRENCY}) ?)?"
    r"(?P<digits>[+-]?[.,]?[0-9](?:[0-9.,'’]| (?=[0-9]{3}))*(?:[eE][+-]?[0-9]+)?)"
    r" ?(?P<after>.*)"
)
# What a laboratory adds to a result outside its reference range. A bare L may also be litres.
_FLAG = re.compile(
    r"^[↑↓] ?| ?(?:[↑↓*!]+|[(\[](?:HH?|LL?|(?i:high|low))[)\]]|(?<=[\d ])(?:HH?|LL?))$"
)
_VOLUMES_AND_TIMES = {"ml", "dl", "min", "hour", "day", "week", "month", "year"}
_MARKS: tuple[DecimalMark, ...] = (".", ",")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    plain = rf"(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    groups = rf"(?:[{thousands} '’][0-9]{{3}})+|(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return re.compile(rf"[+-]?(?:{plain}|[1-9][0-9]{{0,2}}(?:{groups})(?:[{decimal}][0-9]*)?)")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_TO_ASCII = str.maketrans("−–－０１２３４５６７８９．，＜＞", "---0123456789.,<>")
_NUMBER_START = re.compile(rf"\n(?:[^\w\n]|\d|{CURRENCY})")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True, eq=False)
class Results:
    """Some texts read as laboratory results, such as "<0.6 mU/L"."""

    numbers: np.ndarray  # NaN where a text holds none
    bounds: np.ndarray  # bool: the number came after < or >
    flagged: np.ndarray  # bool: the number came with a mark such as H or *
    units: list[str]
    doubtful: str  # a text such as "1,234", if no other shows what its mark means


def tidy(text: str) -> str:
    """The text without stray or invisible spaces, and with one spelling of each accent."""
    if text[:2] == '="' and text.find('"', 2) == len(text) - 1:  # how exports shield it from Excel
        text = text[2:-1]
    if not text.isascii():
        text = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def is_missing(texts: Sequence[str]) -> np.ndarray:
    """Which of one column's texts mean "no value". Beside "+", a dash is a negative result."""
    dashes = () if any(text and not text.strip("+") for text in texts) else ("-", "–", "—")
    found = [
        not text[-1:].isdigit() and (text in dashes or bool(_MISSING.fullmatch(text)))
        for text in texts  # no marker ends in a digit, which spares a column of ids the pattern
    ]
    return np.array(found, dtype=bool)


def is_no_result(text: str) -> bool:
    """Whether this is what a laboratory writes in place of a number."""
    return bool(_NO_RESULT.fullmatch(text) or _MISSING.fullmatch(text))


def is_number(text: str) -> bool:
    """Whether this is a number with either decimal mark, perhaps with a bound or a unit."""
    digits = _parts(_FLAG.sub("", text))[1]
    return any(pattern.fullmatch(digits) for pattern in _NUMBER.values())


def holds_no_number(texts: Sequence[str]) -> bool:
    """A quick test that is sure of most columns of labels and of ids such as P0001."""
    lines = "\n" + "\n".join(texts)
    return not _NUMBER_START.search(lines) or not re.search(r"\d", lines)


def holds_codes(name: str, texts: Iterable[str]) -> bool:
    """Whether these are ids that would be spoilt as numbers: 007, or too long for a float."""
    spoilt = next(filter(_CODE.fullmatch, texts), "")
    return len(spoilt) > 15 or bool(spoilt and names_identifier(name))


def guess_decimal(cells: Iterable[str], separator: str) -> DecimalMark:
    """The mark that more cells can only be read with; "1,234" alone is evidence for neither."""
    marked = [_parts(tidy(cell))[1] for cell in set(cells) if "," in cell or "." in cell]
    point, comma = (sum(bool(_NUMBER[mark].fullmatch(cell)) for cell in marked) for mark in _MARKS)
    if point == comma and separator == ";":  # the list separator of decimal-comma countries
        return "," if any("," in cell for cell in marked) else "."
    return "," if comma > point else "."


def parse_results(texts: Sequence[str], decimal: DecimalMark) -> Results:
    """One column's tidy texts. It keeps to the file's decimal mark unless more need the other."""
    plain = _without_flags(texts)
    parts = [_parts(text) for text in plain]
    digits = [part[1] for part in parts]
    fits = {m: [bool(_NUMBER[m].fullmatch(text)) for text in digits] for m in _MARKS}
    votes = Counter({mark: sum(fits[mark]) for mark in _MARKS})
    other, mark = sorted(_MARKS, key=lambda mark: (votes[mark], mark == decimal))
    numbers = [
        float(text.translate(_TO_PYTHON[mark if usual else other])) if usual or rare else np.nan
        for text, usual, rare in zip(digits, fits[mark], fits[other], strict=True)
    ]
    undecided = digits if votes[mark] == votes[other] else []
    known = ~np.isnan(numbers)
    return Results(
        np.array(numbers, dtype=float),
        np.array([part[0] for part in parts], dtype=bool) & known,
        np.array([a != b for a, b in zip(plain, texts, strict=True)], dtype=bool) & known,
        [part[2] for part in parts],
        doubtful=next(filter(_EITHER_WAY.fullmatch, undecided), ""),
    )


def _without_flags(texts: Sequence[str]) -> Sequence[str]:
    """L stays a unit if every number has it, and L or H beside another volume or time."""
    plain = [
        text if text[-1:].isdigit() and text.isascii() else _FLAG.sub("", text) for text in texts
    ]
    if plain == list(texts):
        return texts
    units = {unit_key(unit) for _, digits, unit in map(_parts, texts) if digits}
    return texts if units == {"l"} or units & _VOLUMES_AND_TIMES else plain


def _parts(text: str) -> tuple[bool, str, str]:
    """Whether there is a bound, then the digits and the unit. Other text has no digits."""
    found = _PARTS.fullmatch(
        (text if text.isascii() else text.translate(_TO_ASCII)).removeprefix("'")
    )
    if found is None:
        return False, "", ""
    bound, before, digits, after = found.groups()
    if after and not (re.fullmatch(CURRENCY, after) or _is_cell_unit(after)):
        return False, "", ""
    return bool(bound), digits, before or after


def _is_cell_unit(text: str) -> bool:
    """Not the rest of "120/80", "1/2/2020" or "10-20 mg/dL"."""
    return is_unit(text) and not re.match(r"[-+:(]|/?\d|to\b", text)
