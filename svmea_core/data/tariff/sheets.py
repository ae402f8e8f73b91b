"""A tariff as two sheets that a person can edit: the tests, and the fees that they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from svmea_core.data.names import listed, name_key
from svmea_core.data.tariff.prices import Price, Status, Tariff, to_cents
from svmea_core.errors import InputError

TEST, PRICE, GROUP, BUNDLE = "Test", "Own price", "Shares the fee", "Bundle"
STATUS, NEEDS = "Taken", "Calculated from"
FEE_NAME, FEE = "Shared fee", "Amount"
STATUS_WORDS: dict[Status, str] = {
    "optional": "If needed",
    "always": "Always",
    "unavailable": "Unavailable",
}


def to_sheets(tariff: Tariff, names: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each of these attributes and for any other priced test, and a row for each fee."""
    prices = dict.fromkeys(names) | tariff.prices
    rows = [
        (name, p.cents, p.group or None, p.bundle or None, STATUS_WORDS[p.status], list(p.needs))
        if p
        else (name, None, None, None, STATUS_WORDS["optional"], [])
        for name, p in prices.items()
    ]
    tests = pd.DataFrame(rows, columns=[TEST, PRICE, GROUP, BUNDLE, STATUS, NEEDS])
    tests = tests.astype({PRICE: float, GROUP: "str", BUNDLE: "str"})
    fees = pd.DataFrame(list(tariff.fees.items()), columns=[FEE_NAME, FEE])
    fees = fees.astype({FEE_NAME: "str", FEE: float})
    return tests.assign(**{PRICE: tests[PRICE] / 100}), fees.assign(**{FEE: fees[FEE] / 100})


def from_sheets(tests: pd.DataFrame, fees: pd.DataFrame, currency: str) -> Tariff:
    """The tariff on these sheets. A test with a blank price stays unpriced, and so in no panel."""
    statuses = {words: status for status, words in STATUS_WORDS.items()}
    prices = {}
    columns = tests[[TEST, PRICE, GROUP, BUNDLE, STATUS, NEEDS]].fillna({GROUP: "", BUNDLE: ""})
    for name, amount, group, bundle, words, needed in columns.itertuples(index=False):
        needs = tuple(needed) if pd.api.types.is_list_like(needed) else ()
        cents = to_cents(amount) if pd.notna(amount) else 0 if needs else None
        if cents is not None or statuses[words] != "optional":
            prices[name] = Price(cents, group, statuses[words], needs, bundle)
    return Tariff(prices, _fees(fees), currency.strip())


def unpriced(tariff: Tariff, names: Sequence[str]) -> list[str]:
    return [name for name in names if name not in tariff.prices]


def with_price(tariff: Tariff, names: Sequence[str], cents: int) -> Tariff:
    return replace(tariff, prices=tariff.prices | dict.fromkeys(names, Price(cents)))


def bill_sheet(tariff: Tariff, names: Sequence[str]) -> pd.DataFrame:
    """A panel's itemised bill, with its total in the last row."""
    rows = [(line.item, line.cents / 100, line.note) for line in tariff.bill(names)]
    total = ("Total", tariff.cost(names) / 100, "")
    return pd.DataFrame([*rows, total], columns=["Item", "Cost", "Note"])


def _fees(sheet: pd.DataFrame) -> dict[str, int]:
    sheet = sheet.dropna(subset=FEE_NAME)
    counts = Counter(map(name_key, sheet[FEE_NAME]))
    if twice := [name for name in dict.fromkeys(sheet[FEE_NAME]) if counts[name_key(name)] > 1]:
        raise InputError(f"The shared fee {listed(twice)} is listed twice. Keep one.")
    if blank := list(sheet[FEE_NAME][sheet[FEE].isna()]):
        raise InputError(f"The shared fee {listed(blank)} has no amount. Give it one.")
    return dict(zip(sheet[FEE_NAME], map(to_cents, sheet[FEE]), strict=True))
