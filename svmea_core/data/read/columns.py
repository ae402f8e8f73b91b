"""One column's texts as numbers or as labels, with a sentence for each kind of change."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svmea_core.data.names import (
    counted,
    listed,
    name_key,
    names_identifier,
    unit_key,
    unit_of,
    words_of,
)
from svmea_core.data.read.cells import (
    Results,
    holds_codes,
    holds_no_number,
    is_missing,
    is_no_result,
    parse_results,
)
from svmea_core.data.read.grid import Cells, Texts, as_texts
from svmea_core.data.table import DecimalMark, written

NUMERIC_SHARE = 0.9  # a column stays numeric while this share of its filled cells are numbers
FEW_GRADES = 5
CELLS_NAMED = 5
MOST_SPELLINGS = 1000  # a column with more different texts is no attribute's categories
_SHORT_FORMS = (
    {"y": "yes", "n": "no"},
    {"m": "male", "f": "female"},
    {"pos": "positive", "neg": "negative"},
    {"t": "true", "f": "false"},
)


@dataclass(frozen=True, eq=False)
class Typed:
    column: Cells  # texts are then sorted labels, and code -1 is missing
    changes: tuple[str, ...] = ()
    unit: str = ""


def typed(name: str, cells: Cells, decimal: DecimalMark, new_patients: bool = False) -> Typed:
    """Identifiers of `new_patients` go back to the user, so no two spellings of them are merged."""
    if not isinstance(cells, Texts):
        return _finite(cells)
    counts = np.bincount(cells.codes, minlength=len(cells.texts))
    filled = ~is_missing(cells.texts)
    merge = not new_patients or not (names_identifier(name) or len(cells.texts) > MOST_SPELLINGS)
    words = filled.any() and holds_no_number(cells.texts)
    if cells.labels or words or holds_codes(name, cells.texts):
        return _labels(cells, filled, counts, merge)
    results = parse_results(cells.texts, decimal)
    unit, alien = _common_unit(name, results, counts)
    notes = filled & (np.isnan(results.numbers) | alien)
    if _is_measurement(cells.texts, results, counts * filled, notes):
        return _numbers(cells, results, notes, unit)
    labels = _labels(cells, filled, counts, merge)
    if alien.any():
        units = sorted(set(results.units) - {""})
        mix = f"the units {listed(units)}" if len(units) > 1 else f"“{units[0]}” and bare numbers"
        mixed = f"kept as text, because it mixes {mix}. Convert it to one unit."
        return Typed(labels.column, (mixed,))
    return labels


def as_typed(cells: Cells) -> Typed:
    """The column as labels, with no cell changed."""
    texts = cells if isinstance(cells, Texts) else as_texts(cells)
    return Typed(_coded(texts, texts.texts))


def label_keys(labels: list[str]) -> list[str]:
    """A key for each label, which its other spellings share."""
    keys = [name_key(label) for label in labels]
    distinct = set(keys) - {""}
    if len(distinct) == 1 and re.fullmatch(r"(\w)\1", min(distinct)):  # the genotypes AA, Aa and aa
        return labels
    for forms in _SHORT_FORMS:
        if distinct <= {*forms, *forms.values()}:
            return [forms.get(key, key) for key in keys]
    return keys


def _common_unit(name: str, results: Results, counts: np.ndarray) -> tuple[str, np.ndarray]:
    """The unit that is written in the cells, and which texts are in another than the column's."""
    known = ~np.isnan(results.numbers)
    with_unit = known & np.array(results.units, dtype=bool)
    if not with_unit.any():
        return "", with_unit
    units: Counter[str] = Counter()
    for at in np.flatnonzero(with_unit):
        units[results.units[at]] += int(counts[at])
    bare = known & ~with_unit
    few = counts[bare].sum() > units.total()  # people type a unit where it differs from the rest
    stated = _stated_unit(name) if few else ""
    usual = max(sorted(units), key=units.__getitem__)
    same = sorted(unit for unit in units if unit_key(unit) == unit_key(stated or usual))
    fits = with_unit & np.isin(results.units, same)
    if few and not stated:
        sizes = np.abs(results.numbers)
        fits &= (sizes >= sizes[bare].min() / 2) & (sizes <= 2 * sizes[bare].max())
    if not fits.any():
        return "", with_unit
    return same[0] if stated else usual, with_unit & ~fits


def _stated_unit(name: str) -> str:
    """The header's unit. An age without one is in years."""
    return unit_of(name) or ("years" if "age" in words_of(name).split() else "")


def _is_measurement(
    texts: list[str], results: Results, counts: np.ndarray, notes: np.ndarray
) -> bool:
    """Few distinct numbers beside words are grades (0, 1, 2, "3+"), and bounds alone are bands."""
    remarks = [position for position in np.flatnonzero(notes) if not is_no_result(texts[position])]
    numeric = counts[~notes].sum()
    share = numeric / max(numeric + counts[remarks].sum(), 1)
    worded = not any(re.search(r"\d", texts[position]) for position in remarks)
    exact = results.numbers[(counts > 0) & ~notes & ~results.bounds]
    if len(np.unique(exact)) > FEW_GRADES:
        return bool(share >= (0.5 if worded else NUMERIC_SHARE))
    if (results.bounds | results.flagged).any():
        return not remarks and bool((exact % 1).any())
    return not remarks or bool(worded and share >= 0.98)


def _numbers(cells: Texts, results: Results, notes: np.ndarray, unit: str) -> Typed:
    changes = []
    for which, change in [
        (notes, "of text read as missing"),
        (results.bounds & ~notes, "kept at the bound"),
        (results.flagged & ~notes, "read without the laboratory's flag"),
    ]:
        if len(rows := np.flatnonzero(which[cells.codes])):
            named = [
                f"“{cells.texts[cells.codes[row]][:40]}” in row {row + 1:,}"
                for row in rows[:CELLS_NAMED]
            ]
            more = ", …" if len(rows) > CELLS_NAMED else ""
            changes.append(f"{counted(len(rows), 'cell')} {change} ({', '.join(named)}{more}).")
    if unit:
        changes.append(f"the unit “{unit}” was taken out of the cells.")
    if doubtful := results.doubtful:
        at = next(position for position, text in enumerate(cells.texts) if doubtful[-5:] in text)
        if results.numbers[at] % 1 == 0 or "," in doubtful:
            changes.append(
                f"“{cells.texts[at]}” was read as {written(results.numbers[at])}. If that is "
                "wrong, set the decimal mark."
            )
    finite = _finite(np.where(notes, np.nan, results.numbers)[cells.codes])
    return Typed(finite.column, (*changes, *finite.changes), unit)


def _finite(numbers: np.ndarray) -> Typed:
    infinite = np.isinf(numbers)
    if not infinite.any():
        return Typed(numbers)
    change = f"{counted(infinite.sum(), 'infinite value')} read as missing."
    return Typed(np.where(infinite, np.nan, numbers), (change,))


def _labels(cells: Texts, filled: np.ndarray, counts: np.ndarray, merge: bool) -> Typed:
    """With `merge`, each label in its commonest spelling."""
    texts = [text if held else "" for text, held in zip(cells.texts, filled, strict=True)]
    if not merge or len(set(keys := label_keys(texts))) == len(set(texts)):
        return Typed(_coded(cells, texts))
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, counts.tolist(), strict=True):
        spellings[key][text] += count
    usual = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in spellings.items()}
    merged = [
        f"{listed(sorted(set(seen) - {usual[key]}), 3)} read as “{usual[key]}”"
        for key, seen in sorted(spellings.items())
        if len(seen) > 1
    ]
    more = f"; and {len(merged) - CELLS_NAMED:,} more" if len(merged) > CELLS_NAMED else ""
    change = f"{'; '.join(merged[:CELLS_NAMED])}{more}."
    return Typed(_coded(cells, [usual[key] for key in keys]), (change,))


def _coded(cells: Texts, texts: list[str]) -> Texts:
    coded = pa.array([text or None for text in texts], pa.string()).dictionary_encode()
    order = pc.array_sort_indices(coded.dictionary).to_numpy()
    places = np.append(np.argsort(order), -1)[coded.indices.fill_null(-1).to_numpy()]
    return Texts(places[cells.codes], coded.dictionary.take(order).to_pylist())
