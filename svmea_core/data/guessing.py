"""A first guess at each column's role, from that column alone."""

import re
from collections import Counter
from typing import Literal

import numpy as np
import pandas as pd

from svmea_core.data.names import names_diagnosis, names_identifier, words_of
from svmea_core.data.table import Column, Table, as_numbers
from svmea_core.memo import memoised

Role = Literal["numeric", "categorical", "identifier", "target", "ignored"]
PREDICTORS: tuple[Role, ...] = ("numeric", "categorical")

MOST_CATEGORIES = 50  # more distinct texts than this are free text

FEWEST_NAMES = 8  # fewer labels in capitals are as likely to be diseases or places

_DATE_NAME = re.compile(r"\b(date|datetime|timestamp|datum|fecha)\b")
_TEXT_NAME = re.compile(r"\b(notes?|comments?|remarks?)\b")
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ] ?(\d\d?|[^\W\d]{3,9}\.?)[-/. ] ?\d{2,4}"
    r"|[^\W\d]{3,9}\.?[ -](\d\d?,? )?(19|20)\d\d$|(19|20)\d\d-[01]\d$|\d\d?:\d\d(:\d\d)?$"
)
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
_PERSON_HEADER = re.compile(
    r"^((pa[tcz]ient\w*|first|last|full|given|family|sur|fore|vor|nach) ?)?names?$"
    r"|^(nombres?|apellidos?|nom|pr[ée]nom|nome|cognome|naam|фио|фамилия|имя|姓名|氏名)"
    r"( (d\w{1,2} )?(pa[tcz]ient\w*|complet\w*))?$"
    r"|^(\w+ing )?(doctor|physician|surgeon|consultant|clinician|nurse)( name)?$"
)
_TITLE = re.compile(r"(dra?|prof|mrs?|ms|miss|herr|frau|mme|sra?)\b\.? ?\w", re.IGNORECASE)
_NAME_PART = re.compile(r"[^\W\d_][\w'’-]*")
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "dos", "du", "la", "van", "von", "y"}


@memoised
def guessed_roles(table: Table) -> dict[str, Role]:
    first = next(iter(table.columns))
    roles = {name: guess_role(name, each, name == first) for name, each in table.columns.items()}
    # Numbers that came with a unit are measurements, however much they look like row numbers.
    measured: Role = "numeric"
    return roles | {name: measured for name in table.units if roles.get(name) == "identifier"}


def looks_like_people(name: str, column: Column) -> bool:
    """Whether these are people's names, by the header, by titles, or by how they are written."""
    if not isinstance(column, pd.Categorical) or names_diagnosis(name):
        return False
    labels = column.categories[:: 1 + len(column.categories) // 50].tolist()
    if _PERSON_HEADER.search(words_of(name)):
        return len(labels) > 2 or any(len(label) > 5 for label in labels)  # not "yes" and "no"
    if 2 * sum(bool(_TITLE.match(label)) for label in labels) > len(labels):
        return True
    if len(labels) < FEWEST_NAMES:
        return False
    parts = [set(re.split(r"[ ,.^]+", label.strip(" ."))) - _PARTICLES for label in labels]
    written = sum(2 <= len(words) <= 5 and all(map(_is_name_part, words)) for words in parts)
    # Wards and hospitals share a word: "North Ward", "South Ward".
    commonest = max(Counter(word for words in parts for word in words).values(), default=0)
    return written >= 0.9 * len(labels) and commonest <= 0.6 * len(labels)


def _is_name_part(word: str) -> bool:
    return word[:1].isupper() and bool(_NAME_PART.fullmatch(word))


def holds_dates(column: pd.Categorical) -> bool:
    first = column.categories[:20].tolist()
    return 2 * sum(bool(_DATE.match(label)) for label in first) > len(first)


def only_rises(column: Column) -> bool:
    """Whether these are whole numbers, each above the last: ids, or what the table is sorted by."""
    if not isinstance(column, np.ndarray) or len(column) < 30 or not column[0] < column[1]:
        return False
    return bool((np.diff(column) > 0).all() and not (column % 1).any())


def guess_role(name: str, column: Column, first: bool = False) -> Role:
    """Identifiers, row numbers, dates, free text and constants are not predictors."""
    values = as_numbers(column)
    values = values[~np.isnan(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    if low == high:
        return "ignored"
    if isinstance(column, pd.Categorical):
        return _text_role(name, column, len(values))
    whole = (values == np.rint(values)).all()
    if whole and high - low == 1:
        return "categorical"
    if low > 10_000 and _DATE_NAME.search(words_of(name)):  # days or seconds, counted
        return "ignored"
    if not whole:
        return "numeric"
    if low > 19e6 and all(_PACKED_DATE.fullmatch(f"{value:.0f}") for value in values[:200]):
        return "ignored"
    # pandas and R save their row labels as an unnamed first column.
    labels_rows = name == "column_1" and len(pd.unique(values)) == len(values) >= 30
    identifies = labels_rows or names_identifier(name) or _counts_rows(values, first)
    return "identifier" if identifies else "numeric"


def _text_role(name: str, column: pd.Categorical, filled: int) -> Role:
    labels = len(column.categories)
    if names_identifier(name) and labels > 2:
        return "identifier"
    if holds_dates(column) or _TEXT_NAME.search(words_of(name)):
        return "ignored"
    if labels == filled >= 10 or looks_like_people(name, column):
        return "identifier"
    return "ignored" if labels > min(MOST_CATEGORIES, max(10, filled / 2)) else "categorical"


def _counts_rows(whole: np.ndarray, first: bool) -> bool:
    """Whether these numbers never repeat, and nearly fill their range, are large and close
    together as serial numbers are, or rise as no sorted measurement would."""
    if len(whole) < 10 or len(pd.unique(whole[:1000])) < len(whole[:1000]):
        return False
    serial = len(whole) >= 30 and whole.min() >= max(1e5, 5 * np.ptp(whole))
    if (serial or np.ptp(whole) < 1.2 * len(whole)) and len(pd.unique(whole)) == len(whole):
        return True
    if not only_rises(whole):
        return False
    steps = np.diff(whole)
    ties = len(whole) ** 2 / (2 * np.ptp(whole))  # the fewest to expect among as many measurements
    return bool(ties >= (5 if first else 30) or (steps == np.median(steps)).mean() > 0.7)
