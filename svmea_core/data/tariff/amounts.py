"""Amounts of money as people write them: 5.50, 5,50, $1,022.78, 12,- or free."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.data.names import listed
from svmea_core.data.read.cells import CURRENCY, is_missing, parse_results
from svmea_core.data.table import DecimalMark
from svmea_core.data.tariff.prices import to_cents
from svmea_core.errors import InputError

CURRENCY_SIGN = rf"{CURRENCY}|(?<![A-Za-z])(?:[A-Z]{{3}}|kr|Fr|Rs|zł|Kč)(?![A-Za-z])\.?"
_ABSURD = 1e100  # far beyond any price, and short of overflowing as cents


@dataclass(frozen=True)
class Amounts:
    cents: list[int | None]  # None for a blank
    doubtful: str  # a text such as "1.250", if no other shows what its mark means

    def refuse_doubt(self) -> None:
        if self.doubtful:
            raise InputError(
                f"The price “{self.doubtful}” may be in thousands or have three decimals. Write "
                "it with two decimals."
            )


def parse_amounts(names: Sequence[str], texts: Sequence[str], decimal: DecimalMark) -> Amounts:
    """The prices of the named tests. Text and negative numbers are refused."""
    bare = [re.sub(rf"{CURRENCY_SIGN}|(?<=\d)[.,][-–]+$", "", text).strip() for text in texts]
    found = parse_results(["0" if text.lower() == "free" else text for text in bare], decimal)
    qualified = found.bounds | found.flagged | np.array(found.units, dtype=bool)
    amounts = np.where(qualified, np.nan, found.numbers)
    blank = is_missing(bare)
    for wrong, fault in [
        (~(np.abs(amounts) < _ABSURD) & ~blank, "is not a number ({}). Write it like 12.50."),
        (amounts < 0, "is negative ({}). Give 0 or more."),
    ]:
        if rows := np.flatnonzero(wrong).tolist():
            typed = listed(texts[row] for row in rows)
            raise InputError(f"The price of {listed(names[r] for r in rows)} {fault.format(typed)}")
    cents = [None if np.isnan(amount) else to_cents(amount) for amount in amounts]
    return Amounts(cents, found.doubtful)


def parse_amount(name: str, text: str) -> int | None:
    """One typed price, with either decimal mark."""
    amounts = parse_amounts([name], [text.strip()], ".")
    amounts.refuse_doubt()
    return amounts.cents[0]
