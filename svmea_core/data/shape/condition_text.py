"""Reading a condition as people type it. The text is parsed, never run as code.

    condition  = all ("or" all)*
    all        = part ("and" part)*
    part       = "(" condition ")" | column sign value | column "is measured" | column "is missing"

A name or a label may hold spaces, brackets, signs and even "and", so the table's own names say
where it ends. Quotes do the same without a table.
"""

import difflib
import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Literal, NoReturn

import numpy as np

from svmea_core.data.names import is_unit, listed, match_names, unit_key, unit_of
from svmea_core.data.shape.conditions import (
    EQUALITY,
    PRESENCE,
    Comparison,
    Condition,
    Junction,
    Sign,
    same_labels,
)
from svmea_core.data.shape.dates import date_columns
from svmea_core.data.table import Table
from svmea_core.errors import InputError

MOST_CHARACTERS = 2000
MOST_BRACKETS = 20

_NO_RESULT = r"(?:missing|blank|empty|not\s+measured)"
_SIGNS: dict[Sign, str] = {  # the longer spellings first
    ">=": r">\s?=|=>|≥|⩾",
    "<=": r"<\s?=|=<|≤|⩽",
    "!=": r"!=|<>|≠",
    ">": r">|＞",
    "<": r"<|＜",
    "=": r"==?|＝",
    "is measured": rf"\bis\s+(?:measured|not\s+{_NO_RESULT})\b",
    "is missing": rf"\bis\s+{_NO_RESULT}\b",
}
_SPELLINGS: list[tuple[Sign, str]] = [*_SIGNS.items(), ("!=", r"\bis\s+not\b"), ("=", r"\bis\b")]
_SIGN = re.compile("|".join(f"({pattern})" for _, pattern in _SPELLINGS), re.IGNORECASE)
_WORDS = {
    "and": re.compile(r"and\b|&&?", re.IGNORECASE),
    "or": re.compile(r"or\b|\|\|?", re.IGNORECASE),
}
_VALUE_END = re.compile(r"(?=\b(?:and|or)\b|[&|)]|\Z)", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|[“„«]([^“”»]*)[“”»]|[\'‘]([^\'’]*)[\'’]|`([^`]*)`')
_NUMBER = re.compile(
    r"([+-]?(?:\d{1,3}(?: \d{3})+|\d+)?(?:(?<=\d)|(?=[.,]\d))(?:[.,]\d+)?(?:[eE][+-]?\d+)?) ?(.*)"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3}|\.000)")


def parse_condition(text: str, table: Table | None = None) -> Condition:
    """The condition in the table's own names and labels. InputError names the place of a fault.

    Without a table only the grammar is checked, which is enough for the `str` of a condition.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A condition may have at most {MOST_CHARACTERS:,} characters.")
    reader = _Reader(" ".join(text.split()), table)
    condition = reader.any_of(0)
    if reader.rest:
        reader.fail("this bracket was never opened" if reader.rest[0] == ")" else _NO_WORD)
    return condition


_NO_WORD = "put “and” or “or” between two comparisons"


class _Reader:
    def __init__(self, text: str, table: Table | None) -> None:
        self.text, self.table, self.at = text, table, 0

    @property
    def rest(self) -> str:
        return self.text[self.at :]

    def move_to(self, at: int) -> None:
        self.at = at + self.text.startswith(" ", at)

    def fail(self, fault: str) -> NoReturn:
        place = f"character {self.at + 1}, “{self.rest[:20].rstrip()}”" if self.rest else "the end"
        place = "character 1" if self.rest and not self.at else place
        raise InputError(f"In “{self.text}”, at {place}: {fault}.")

    def any_of(self, depth: int) -> Condition:
        return self.joined("or", lambda: self.joined("and", lambda: self.part(depth)))

    def joined(self, word: Literal["and", "or"], read: Callable[[], Condition]) -> Condition:
        parts = [read()]
        while found := _WORDS[word].match(self.text, self.at):
            self.move_to(found.end())
            parts.append(read())
        return Junction(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def part(self, depth: int) -> Condition:
        if found := self.column():
            return self.comparison(*found)
        if not self.rest.startswith("("):
            self.fail(self.why_no_column())
        if depth == MOST_BRACKETS:
            self.fail(f"brackets go at most {MOST_BRACKETS} deep")
        opened = self.at
        self.move_to(self.at + 1)
        condition = self.any_of(depth + 1)
        if not self.rest:
            self.at = opened
            self.fail("this bracket is never closed")
        if not self.rest.startswith(")"):
            self.fail(_NO_WORD)
        self.move_to(self.at + 1)
        return condition

    def typed_names(self) -> dict[str, re.Match[str]]:
        """Each text from here to a sign, the shortest first."""
        signs = list(_SIGN.finditer(self.text, self.at))
        if quoted := _QUOTED.match(self.text, self.at):
            after = [sign for sign in signs if 0 <= sign.start() - quoted.end() <= 1]
            return {_unquoted(quoted): sign for sign in after[:1]}
        names = {self.text[self.at : sign.start()].strip(): sign for sign in reversed(signs)}
        return {name: names[name] for name in reversed(names) if name}

    def column(self) -> tuple[str, re.Match[str]] | None:
        """The longest name that starts here and ends at a sign, with that sign."""
        typed = self.typed_names()
        if self.table is None:
            return None if self.rest.startswith("(") else next(iter(typed.items()), None)
        known = match_names(typed, self.table.columns)
        return next(((known[name], typed[name]) for name in reversed(typed) if name in known), None)

    def why_no_column(self) -> str:
        name = next(iter(self.typed_names()), "")
        if not name or self.table is None or _SIGN.match(self.rest):
            return "write a column, a comparison and a value, like “age >= 18” or “CRP is measured”"
        names = {known.casefold(): known for known in self.table.columns}
        near = difflib.get_close_matches(name.casefold(), names)
        near += [known for known in names if known.startswith(name.casefold())]
        offer = listed(dict.fromkeys(names[known] for known in near or names), 5 if near else 30)
        return f"the table has no column “{name}”. It has {offer}"

    def comparison(self, name: str, found: re.Match[str]) -> Comparison:
        sign = _SPELLINGS[(found.lastindex or 1) - 1][0]
        self.move_to(found.end())
        if sign in PRESENCE:
            return Comparison(name, sign)
        column = self.table.columns[name] if self.table else None
        quoted = _QUOTED.match(self.text, self.at)
        ends = [end.start() for end in _VALUE_END.finditer(self.text, self.at)]
        typed = {end: self.text[self.at : end].strip() for end in ends}
        typed = {quoted.end(): _unquoted(quoted)} if quoted else typed
        end, text = next(iter(typed.items()))
        value: float | str
        dated = name in date_columns(self.table) if self.table else _DATE.fullmatch(text)
        if dated and sign not in EQUALITY:
            value = self.date(name, text)
        elif not isinstance(column, np.ndarray | None) and sign in EQUALITY:
            end, value = self.label(name, typed, column.categories.tolist())
        elif column is None and sign in EQUALITY and (quoted or not _NUMBER.fullmatch(text)):
            value = text or self.fail("a value is missing")
        elif isinstance(column, np.ndarray | None):
            value = self.number(name, text)
        else:
            labels = listed(column.categories, 5)
            self.fail(f"“{name}” holds text, such as {labels}. Compare it with = or !=")
        self.move_to(end)
        return Comparison(name, sign, value)

    def label(self, name: str, typed: dict[int, str], labels: list[str]) -> tuple[int, str]:
        """The longest of the column's labels that starts here, and its end."""
        for end in reversed(typed):
            if len(same := same_labels(typed[end], labels)) == 1:
                return end, same[0]
        text = next(iter(typed.values())) or self.fail("a value is missing")
        self.fail(f"“{name}” is never “{text}”. It holds {listed(labels, 12)}")

    def date(self, name: str, text: str) -> str:
        with suppress(ValueError):
            return date.fromisoformat(text).isoformat()
        self.fail(f"“{name}” holds dates, so write one like 2024-01-31")

    def number(self, name: str, text: str) -> float:
        found = _NUMBER.fullmatch(text.replace("−", "-"))
        if not found:
            self.fail(
                f"“{name}” holds numbers, so write a number" if text else "a value is missing"
            )
        digits, unit = found.groups()
        if _SIGN.search(unit):
            self.move_to(self.at + found.start(2))
            self.fail(_NO_WORD)
        own = unit_of(name) or (self.table.units.get(name, "") if self.table else "")
        if unit and own and unit_key(unit) != unit_key(own):
            self.fail(f"“{name}” is in {own}, so give the number in {own}")
        if unit and not own and not (is_unit(unit) and re.match(r"[^\W\d]|[%°/]", unit)):
            self.fail("write one plain number, like 0.5 or 150000")
        if _EITHER_WAY.fullmatch(digits):
            whole, decimal = re.sub("[.,]", "", digits), float(digits.replace(",", "."))
            self.fail(f"“{digits}” can be read in two ways. Write {whole} or {decimal:g}")
        number = float(digits.replace(",", ".").replace(" ", ""))
        return number if math.isfinite(number) else self.fail("this number is too large")


def _unquoted(found: re.Match[str]) -> str:
    return found[found.lastindex or 1].replace('""', '"').strip()
