"""One column's texts as numbers or as labels, with a sentence for each kind of change."""

import re
from collections import Counter

import numpy as np

from svmea_core.data.names import counted, listed, unit_key, unit_of, words_of
from svmea_core.data.read.cells import is_missing, is_no_result, parse_results
from svmea_core.data.read.cells import label_keys as label_keys
from svmea_core.data.read.cells.marks import Reading
from svmea_core.data.read.cells.numbers import Results, holds_codes, holds_no_number
from svmea_core.data.read.grid import Cells, Texts, as_texts
from svmea_core.data.read.labels import as_labels, as_tick_box, coded, is_yes_or_no
from svmea_core.data.read.typed import CELLS_NAMED, Context, Typed
from svmea_core.data.table import DecimalMark, Question, written

NUMERIC_SHARE = 0.9  # a column stays numeric while this share of its filled cells are numbers
FEW_GRADES = 5
_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(?![\d.,])|\d\d?([-/.])\d\d?\2(\d{4}|\d\d)\b")
_ANSWERED: dict[str, Reading] = {"thousands": "thousands", "decimals": "decimals"}


def typed(name: str, cells: Cells, decimal: DecimalMark, context: Context | None = None) -> Typed:
    context = context or Context()
    if not isinstance(cells, Texts):
        if context.answer != "no" and not (context.by_hand and _is_one_or_blank(cells)):
            return _finite(cells)
        cells = as_texts(cells)
    if _holds_many_dates(cells.texts):
        return Typed(
            coded(cells, [t if t[-1:].isdigit() else _unless_missing(t) for t in cells.texts])
        )
    counts = np.bincount(cells.codes, minlength=len(cells.texts))
    if ticked := as_tick_box(name, cells, counts, context):
        return ticked
    filled = ~is_missing(cells.texts)
    words = filled.any() and holds_no_number(cells.texts)
    labelled = cells.labels or context.answer == "label" or is_yes_or_no(cells.texts)
    if labelled or words or holds_codes(name, cells.texts):
        return as_labels(name, cells, counts, context)
    reading = _ANSWERED.get(context.answer, context.mark)
    results = parse_results(cells.texts, decimal, reading, cells.numbers)
    unit, alien = _common_unit(name, results, counts)
    notes = filled & (np.isnan(results.numbers) | alien)
    if _is_measurement(cells.texts, results, counts * filled, notes):
        return _numbers(name, cells, results, notes, unit)
    labels = as_labels(name, cells, counts, context)
    if alien.any():
        units = sorted(set(results.units) - {""})
        mix = f"the units {listed(units)}" if len(units) > 1 else f"“{units[0]}” and bare numbers"
        mixed = f"kept as text, because it mixes {mix}. Convert it to one unit."
        return Typed(labels.column, (mixed,))
    return labels


def as_typed(cells: Cells) -> Typed:
    """The column as labels, with no cell changed."""
    texts = cells if isinstance(cells, Texts) else as_texts(cells)
    return Typed(coded(texts, texts.texts))


def _holds_many_dates(texts: list[str]) -> bool:
    """An export's time stamps nearly all differ, and have no numbers or spellings to look for."""
    return len(texts) > 1000 and sum(bool(_DATE.match(t)) for t in texts[:: len(texts) // 20]) >= 18


def _unless_missing(text: str) -> str:
    return text if _DATE.match(text) or not is_missing([text])[0] else ""


def _is_one_or_blank(numbers: np.ndarray) -> bool:
    if np.fmax.reduce(numbers[:100], initial=1) != 1:  # spares a measurement the full pass
        return False
    ones = (numbers == 1).sum()
    return bool(3 <= ones < len(numbers) and ones + np.isnan(numbers).sum() == len(numbers))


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
        return not remarks and bool((exact != exact.round()).any())
    return not remarks or bool(worded and share >= 0.98)


def _numbers(name: str, cells: Texts, results: Results, notes: np.ndarray, unit: str) -> Typed:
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
    finite = _finite(np.where(notes, np.nan, results.numbers)[cells.codes])
    text = results.doubtful
    question = _which_mark(name, text, results.numbers[cells.texts.index(text)]) if text else None
    return Typed(finite.column, (*changes, *finite.changes), unit, question)


def _which_mark(name: str, text: str, number: float) -> Question:
    """Written as a number, the decimal reading would look just like the cell."""
    whole = written(number if abs(number) >= 1000 else round(number * 1000))
    answers = (("thousands", f"“{text}” is {whole}"), ("decimals", f"“{text}” has three decimals"))
    if abs(number) >= 1000:
        return Question(name, f"“{text}” was read as {whole}, but it may have decimals.", answers)
    said = f"“{text}” was read as {written(number)}, with decimals, but it may mean {whole}."
    return Question(name, said, answers[::-1])


def _finite(numbers: np.ndarray) -> Typed:
    infinite = np.isinf(numbers)
    if not infinite.any():
        return Typed(numbers)
    change = f"{counted(infinite.sum(), 'infinite value')} read as missing."
    return Typed(np.where(infinite, np.nan, numbers), (change,))
