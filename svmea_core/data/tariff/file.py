"""A tariff as a file: `attribute,cost`, or `attribute,group,first_cost,further_cost`.

More columns are optional: `status` (optional, always or unavailable), `needs` (the tests that a
derived value is calculated from, joined by " + "), `bundle` and `currency`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import get_args

import numpy as np
import pandas as pd

from svmea_core.data.names import listed, match_names, name_key
from svmea_core.data.read.formats import read_grid
from svmea_core.data.read.grid import Grid, cell_text
from svmea_core.data.table import ReadOptions
from svmea_core.data.tariff.amounts import CURRENCY_SIGN, parse_amounts
from svmea_core.data.tariff.prices import Price, Status, Tariff
from svmea_core.errors import InputError

_SYNONYMS = {
    "attribute": ("test", "test name", "name", "item", "variable", "column", "feature"),
    "group": ("shared fee",),
    "first_cost": ("cost", "price", "unit cost", "unit price"),
    "further_cost": (),
    "status": (),
    "needs": ("calculated from", "derived from"),
    "bundle": (),
    "currency": (),
}
_HEADERS = {name: column for column, names in _SYNONYMS.items() for name in (column, *names)}
_SUFFIX = re.compile(rf"\s*[(\[].*[)\]]$|[ _](in )?({CURRENCY_SIGN})$")  # Cost (€), price_EUR
_STATUSES: dict[str, Status] = {"": "optional", **{status: status for status in get_args(Status)}}
_NO_GROUP = ("", "-", "na", "n/a", "none")


def read_tariff(
    raw: bytes,
    name: str,
    attribute_names: Sequence[str],
    other_columns: Sequence[str] = (),
    together: Mapping[str, str] | None = None,
) -> Tariff:
    """The tariff in this file, which must price every attribute.

    It may also price `other_columns`, the columns of the table that are not predictors now. One row
    may price a test whose values are several attributes, which `together` maps to it.
    """
    try:
        grid = _price_sheet(raw)
        rows, notices = _named_rows(grid), _unknown_columns(grid, name)
        known = list(dict.fromkeys([*attribute_names, *other_columns]))
        rows = _with_each_value(rows, together) if together else rows
        rows["attribute"] = _attributes(rows["attribute"].tolist(), known, attribute_names)
        return replace(_tariff(rows, known, grid), notices=notices)
    except InputError as refusal:
        raise InputError(f"The tariff “{name}” cannot be used. {refusal}") from refusal


def tariff_frame(tariff: Tariff, names: Sequence[str]) -> pd.DataFrame:
    """The tariff as a table that `read_tariff` reads. Without prices it is a template to fill."""
    rows = []
    for name, price in (dict.fromkeys(names) | tariff.prices).items():
        price = price or Price(None, status="unavailable", bundle=tariff.together.get(name, ""))
        status = price.status if name in tariff.prices else "optional"
        own = np.nan if price.cents is None else price.cents
        first = (own + tariff.fees.get(price.group, 0)) / 100
        further = own / 100 if price.group else np.nan
        needs = " + ".join(price.needs)
        rows.append(
            (name, price.group, first, further, status, needs, price.bundle, tariff.currency)
        )
    return pd.DataFrame(rows, columns=list(_SYNONYMS))


def _price_sheet(raw: bytes) -> Grid:
    """The columns of a tariff may be on a lesser sheet, or in the lower of two header rows."""
    grid = read_grid(raw, ReadOptions(), all_text=True)
    lower = ReadOptions(title_rows=(grid.options.title_rows or 0) + 1, header_rows=1)
    others = [lower, *(ReadOptions(sheet=sheet) for sheet in grid.sheets)]
    for options in [] if _is_tariff(grid) else others:
        with suppress(InputError):  # nothing is there
            if _is_tariff(other := read_grid(raw, options, all_text=True)):
                return other
    return grid


def _positions(grid: Grid) -> dict[str, list[int]]:
    """Where each column of a tariff is."""
    bare = [_SUFFIX.sub("", name) for name in grid.header]
    found, positions = match_names(bare, _HEADERS), defaultdict(list)
    for position, name in enumerate(bare):
        if name in found:
            positions[_HEADERS[found[name]]].append(position)
    return positions


def _unknown_columns(grid: Grid, name: str) -> tuple[str, ...]:
    """A notice of the columns that were not used. One that is probably misspelt is refused."""
    used = _positions(grid)
    unknown = [
        header or f"column {position + 1}"
        for position, (header, cells) in enumerate(zip(grid.header, grid.columns, strict=True))
        if not any(position == _chosen(grid, column, each) for column, each in used.items())
        and any(cell_text(cells, row) for row in range(len(cells)))
    ]
    lacking = [header for header, column in _HEADERS.items() if column not in used]
    for header in unknown:
        if meant := get_close_matches(header.lower(), lacking, n=1, cutoff=0.8):
            raise InputError(
                f"svmea knows no column “{header}”. Rename it “{meant[0]}”, or remove it."
            )
    notice = (
        f"The price list “{name}” was read without {listed(unknown, 20)}. The columns that svmea "
        f"uses are {listed(_SYNONYMS)}."
    )
    return (notice,) if unknown else ()


def _chosen(grid: Grid, column: str, positions: list[int]) -> int:
    """Among headers that mean this column, the one that has its very name."""
    exact = [position for position in positions if name_key(grid.header[position]) == column]
    if len(exact or positions) > 1:
        raise InputError(f"{listed(grid.header[p] for p in positions)} say the same. Keep one.")
    return (exact or positions)[0]


def _is_tariff(grid: Grid) -> bool:
    return {"attribute", "first_cost"} <= set(_positions(grid))


def _named_rows(grid: Grid) -> pd.DataFrame:
    if not _is_tariff(grid):
        held = f"Its columns are {listed(grid.header)}" if any(grid.header) else "It has no header"
        raise InputError(
            f"{held}. It needs “attribute” and “cost”, or “attribute”, “group”, “first_cost” and "
            "“further_cost”."
        )
    columns = {}
    for column, positions in _positions(grid).items():
        cells = grid.columns[_chosen(grid, column, positions)]
        # An apostrophe is how a spreadsheet marks a name such as "-LR" as text.
        columns[column] = [cell_text(cells, row).removeprefix("'") for row in range(len(cells))]
    rows = pd.DataFrame({column: columns.get(column, "") for column in _SYNONYMS}, dtype="str")
    nameless = rows["attribute"] == ""
    if (stray := nameless & rows["first_cost"].str.contains(r"\d")).any():
        raise InputError(f"The price {listed(rows['first_cost'][stray])} has no test. Name it.")
    return rows[~nameless].reset_index(drop=True)


def _with_each_value(rows: pd.DataFrame, together: Mapping[str, str]) -> pd.DataFrame:
    """A row for "BP" becomes a bundle of its systolic and its diastolic value."""
    tests = rows["attribute"].map(match_names(rows["attribute"], set(together.values())))
    values = [
        [name for name, own in together.items() if own == test] or [typed]
        for typed, test in zip(rows["attribute"], tests, strict=True)
    ]
    bundles = rows["bundle"].mask((rows["bundle"] == "") & tests.notna(), tests)
    return rows.assign(attribute=values, bundle=bundles).explode("attribute", ignore_index=True)


def _attributes(typed: list[str], known: list[str], required: Sequence[str]) -> list[str]:
    names = _matched(typed, known)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"It has more than one row for {listed(twice)}. Keep one.")
    if unpriced := sorted(set(required) - set(names)):
        raise InputError(
            f"It has no row for {listed(unpriced)}. Add a price (0 if free) or the status "
            "“unavailable”, or ignore the column."
        )
    return names


def _matched(typed: list[str], known: list[str]) -> list[str]:
    found = match_names(typed, known)
    if unmatched := [name for name in typed if name not in found]:
        raise InputError(
            f"The table has no column {listed(unmatched)}. Correct the name or remove the row."
        )
    return [found[name] for name in typed]


def _amounts(rows: pd.DataFrame, column: str, grid: Grid) -> list[int | None]:
    names, texts = rows["attribute"].tolist(), rows[column].tolist()
    amounts = parse_amounts(names, texts, grid.options.decimal or ".")
    if grid.options.separator not in (",", None) and not _shows_mark(rows):
        amounts.refuse_doubt()
    return amounts.cents


def _shows_mark(rows: pd.DataFrame) -> bool:
    return bool(re.search(r"\d[.,]\d\d?\b", " ".join([*rows["first_cost"], *rows["further_cost"]])))


def _currency(rows: pd.DataFrame, grid: Grid) -> str:
    heading = grid.header[_chosen(grid, "first_cost", _positions(grid)["first_cost"])]
    suffix = heading[len(_SUFFIX.sub("", heading)) :]
    written = re.findall(CURRENCY_SIGN, " ".join([*rows["first_cost"], *rows["further_cost"]]))
    signs = sorted({*written, *rows["currency"]} - {""}) or re.findall(CURRENCY_SIGN, suffix)[:1]
    if len(signs) > 1:
        raise InputError(f"It mixes the currencies {listed(signs)}. Use one.")
    return "".join(signs)


def _spread_over_bundles(rows: pd.DataFrame) -> pd.DataFrame:
    """One row of a bundle may give the prices and the group for all."""
    rows = rows.assign(
        bundle=_first_spellings(rows["bundle"]), group=_first_spellings(rows["group"])
    )
    bundled = rows[rows["bundle"] != ""]
    given = bundled[["group", "first_cost", "further_cost"]].replace("", None)
    spread = given.fillna(given.groupby(bundled["bundle"]).transform("first")).fillna("")
    # With no fee to share, a further value costs nothing whatever this column says.
    spread["further_cost"] = spread["further_cost"].mask(spread["group"] == "", "")
    rows.update(spread)
    return rows


def _first_spellings(names: pd.Series) -> list[str]:
    spellings = dict.fromkeys(_NO_GROUP, "")
    return [spellings.setdefault(name_key(name), name) for name in names]


def _tariff(rows: pd.DataFrame, known: list[str], grid: Grid) -> Tariff:
    rows = _spread_over_bundles(rows)
    firsts, furthers = (_amounts(rows, c, grid) for c in ("first_cost", "further_cost"))
    prices: dict[str, Price] = {}
    fees: dict[str, int] = {}
    for row, first, further in zip(rows.itertuples(), firsts, furthers, strict=True):
        name, status = row.attribute, _STATUSES.get(row.status.lower())
        if status is None:
            raise InputError(f"The status of “{name}” must be one of {listed(get_args(Status))}.")
        needs, group = _needs(row.needs, known), row.group
        if first is None:
            prices[name] = Price(0 if needs else None, status=status, needs=needs)
            continue
        fee = _fee(name, group, first, further)
        if group and fees.setdefault(group, fee) != fee:
            raise InputError(
                f"The group “{group}” has two shared fees: first_cost less further_cost is "
                f"{fee / 100:.2f} for “{name}” but {fees[group] / 100:.2f} above it. Use one."
            )
        prices[name] = Price(first - fee, group, status, needs, row.bundle)
    return Tariff(prices, fees, _currency(rows, grid))


def _needs(text: str, known: list[str]) -> tuple[str, ...]:
    """Names such as "Na+" hold signs of their own, so the spaced plus is tried first."""
    for joiner in (r" \+ ", r" ?[+;,&] ?| and "):
        names = re.split(joiner, text) if text else []
        if len(match_names(names, known)) == len(set(names)):
            break
    return tuple(_matched(names, known))


def _fee(name: str, group: str, first: int, further: int | None) -> int:
    """The shared fee that a row implies: the first test of a group pays it, further ones do not."""
    if further is None and group:
        raise InputError(f"“{name}” is in the group “{group}” but has no further_cost. Give one.")
    fee = 0 if further is None else first - further
    if fee < 0:
        raise InputError(f"The further_cost of “{name}” is above its first_cost. Lower it.")
    if fee and not group:
        raise InputError(
            f"“{name}” has two costs but no group. Name its group, or make them equal."
        )
    return fee
