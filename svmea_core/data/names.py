"""Matching names as people retype them, and naming things in messages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from svmea_core.errors import InputError

_UNIT = re.compile(r"\S\s*[(\[]([^()\[\]]{1,16})[)\]]$")
_UNIT_SIGNS = re.compile(
    r"\w/\w|^(%.*|°\s?[CF]|years?|yrs?|months?|weeks?|days?|h|hours?|min|m?s|[cmµμ]?m[²³23]?"
    r"|[kmµμn]?g|[dmfµμ]?L|pg|lbs?|m?I?U|[mµμ]mol|mm ?Hg|kPa|bpm|/\w+)$",
    re.IGNORECASE,
)
_ID_NAME = re.compile(
    r"\b(id|identifier|mrn|uuid|ssn|accession|surname|name|dob|postcode|zip|phone)\b"
    r"|^(patient|subject|participant|pat|pt|case|record|sample|study|row|serial|nhs|hospital|lab"
    r"|specimen|episode|encounter|admission|chart|file|order|request) ?(id|no|nr|num|number|code)$"
    r"|^(patient|subject|participant|pid|no|nr|row|index|unnamed 0)$"
)
_DIAGNOSIS = r"diagnos[ie]s?|diagn[oó]stico?|target|label|outcome"
DIAGNOSIS_NAMES = (  # the surest first; whatever fits the first fits the second
    re.compile(rf"^({_DIAGNOSIS}|class|classification|disease|y)$"),
    re.compile(rf"\b({_DIAGNOSIS}|dx)\b|^(class|classification|disease|y)$"),
    re.compile(r"^(disease|status)\b|\bresult\b"),
    re.compile(r"^(category|group|type)$"),
)
_JOINER = re.compile(r"(?<=[^\W\d])[ _-]+(?=\w)|(?<=\d)[ _]+(?=[^\W\d])|(?<=[^\W\d])\.$")


def is_unit(text: str) -> bool:
    return len(text) <= 16 and bool(_UNIT_SIGNS.search(text))


def unit_of(name: str) -> str:
    """The unit at the end of a header such as "Creatinine (µmol/L)", if there is one."""
    found = _UNIT.search(name)
    return found[1] if found and is_unit(found[1]) else ""


def unit_key(unit: str) -> str:
    """What "Years", "year" and "yrs" share."""
    return re.sub(r"^yr$", "year", re.sub(r"(?<=\w\w)s$", "", name_key(unit)))


def without_unit(name: str) -> str:
    unit = unit_of(name)
    return name[: -len(unit) - 2].rstrip() if unit else name


def words_of(name: str) -> str:
    """The name as lower-case words: both PatientID and patient_id give `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def names_identifier(name: str) -> bool:
    return bool(_ID_NAME.search(words_of(name)))


def names_diagnosis(name: str) -> bool:
    return any(pattern.search(words_of(name)) for pattern in DIAGNOSIS_NAMES)


def find_name(typed: str, known: Iterable[str], kind: str) -> str:
    """The known name that the typed one means, or a refusal."""
    found = match_names([typed], known)
    if not found:
        raise InputError(f"The table has no {kind} “{typed}”. Choose from {listed(known, 30)}.")
    return found[typed]


def match_names(typed: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known name that each typed one means, whatever its letter case and spacing.

    The unit may be left off. A name that fits none, or several equally well, is left out.
    """
    exact, typed = set(known), list(typed)
    if exact.issuperset(typed):
        return {name: name for name in typed}
    loose: dict[str, set[str]] = defaultdict(set)
    for name in exact:
        loose[name_key(name)].add(name)
        loose[name_key(without_unit(name))].add(name)
    fits = {name: {name} if name in exact else loose[name_key(name)] for name in typed}
    return {name: next(iter(found)) for name, found in fits.items() if len(found) == 1}


def name_key(name: str) -> str:
    """What "Blood draw", "blood-draw" and "BLOOD_DRAW." share. "A+" and "A-" stay apart."""
    return _JOINER.sub("", " ".join(unicodedata.normalize("NFKC", name).casefold().split()))


def listed(names: Iterable[str], most: int = 8, word: str = "and") -> str:
    """Names quoted for a sentence: “a”, “b” and “c”. A long list is cut short."""
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 row, 1,200 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
