"""One column's texts as labels: which are missing, and which are spellings of one label."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svmea_core.data.names import counted, listed, names_identifier
from svmea_core.data.read.cells import is_missing, label_keys
from svmea_core.data.read.cells.blanks import DASHES
from svmea_core.data.read.cells.spellings import ANSWERS, TICKS
from svmea_core.data.read.grid import Texts
from svmea_core.data.read.typed import CELLS_NAMED, Context, Typed
from svmea_core.data.table import Question

MOST_SPELLINGS = 1000  # a column with more different texts is no attribute's categories
MOST_LABELS = 50
DASH_SHARE = 0.1  # fewer dashes than this are taken for gaps without a question


def as_labels(name: str, cells: Texts, counts: np.ndarray, context: Context) -> Typed:
    blank = is_missing(cells.texts)
    marker, is_label = _doubtful_marker(cells, blank, counts, context)
    if context.answer in ("label", "missing"):
        marker, is_label = "", context.answer == "label"
    kept = (*DASHES, "NA") if context.answer == "label" else (marker,) if is_label else ()
    texts = [t if t in kept or not gap else "" for t, gap in zip(cells.texts, blank, strict=True)]
    # The ids of new patients go back to the user, so no two spellings of them are merged.
    if context.new_patients and (names_identifier(name) or len(texts) > MOST_SPELLINGS):
        return Typed(coded(cells, texts))
    found = _merged(cells, texts, counts)
    if marker:
        count = counted(counts[np.array(cells.texts) == marker].sum(), "cell")
        answers = [("label", f"“{marker}” is a category"), ("missing", f"“{marker}” is missing")]
        said = f"“{marker}” in {count} was read as {'a category' if is_label else 'missing'}"
        text = f"{said}, but it may {'mean missing' if is_label else 'be a category'}."
        return replace(
            found, question=Question(name, text, tuple(answers[:: 1 if is_label else -1]))
        )
    if dashes := [at for at, text in enumerate(cells.texts) if text in DASHES and not texts[at]]:
        change = f"a dash in {counted(counts[dashes].sum(), 'cell')} read as missing."
        return replace(found, changes=(*found.changes, change))
    return found


def is_yes_or_no(texts: list[str]) -> bool:
    """Whether these are words for yes and no, perhaps beside 1 and 0."""
    if len(texts) > MOST_LABELS:
        return False
    keys = dict(zip(texts, label_keys(texts), strict=True))
    answers = [text for text, key in keys.items() if key in ("yes", "no")]
    return len({keys[text] for text in answers}) == 2 and any(map(str.isalpha, answers))


def as_tick_box(name: str, cells: Texts, counts: np.ndarray, context: Context) -> Typed | None:
    """A column of one mark and blanks as yes and no; None for any other column."""
    if len(cells.texts) > MOST_LABELS:
        return None
    marks = [text.lower() for text in cells.texts]
    meanings = ["yes" if mark in TICKS else ANSWERS.get(mark or "no", "") for mark in marks]
    if not all(meanings):
        return None
    blanks = counts[[not mark for mark in marks]].sum()
    said = f"read as a tick box, with {counted(blanks, 'blank')} as “no”"
    ticked = Typed(coded(cells, meanings), (f"{said}.",) if blanks else (), answer="no")
    if context.answer:
        return ticked if context.answer == "no" else None
    only_yes = {meaning for mark, meaning in zip(marks, meanings, strict=True) if mark} == {"yes"}
    if context.new_patients or not blanks or not only_yes:
        return None
    if set(marks) <= {"", *TICKS}:
        return ticked
    if not context.by_hand:  # such a file has a value of its own for "no"
        return None
    answers = (("no", "a blank means no"), ("missing", "a blank is missing"))
    text = f"{said}, but a blank may mean that nobody knows."
    return replace(ticked, changes=(), question=Question(name, text, answers))


def coded(cells: Texts, texts: list[str]) -> Texts:
    """The cells under these texts, as sorted labels. An empty text gets the code -1."""
    found = pa.array([text or None for text in texts], pa.string()).dictionary_encode()
    order = pc.array_sort_indices(found.dictionary).to_numpy()
    places = np.append(np.argsort(order), -1)[found.indices.fill_null(-1).to_numpy()]
    return Texts(places[cells.codes], found.dictionary.take(order).to_pylist())


def _doubtful_marker(
    cells: Texts, blank: np.ndarray, counts: np.ndarray, context: Context
) -> tuple[str, bool]:
    """A dash or NA that may be one of the categories, and whether that is the likelier reading."""
    if context.new_patients or len(cells.texts) > MOST_LABELS or blank.all():
        return "", False
    labels = [text for text, gap in zip(cells.texts, blank, strict=True) if not gap]
    if {"no", "negative", "none"} & set(label_keys(labels)):  # the column has its own word
        return "", False
    for at in np.flatnonzero(blank):
        text = cells.texts[at]
        if text in DASHES and counts[at] >= max(DASH_SHARE * counts.sum(), 2):
            return text, text not in context.gaps
        if text == "NA" and text not in context.gaps:
            codes = len(labels) > 1 and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
            if cells.labels or codes:
                return text, True
    return "", False


def _merged(cells: Texts, texts: list[str], counts: np.ndarray) -> Typed:
    """Each label in its commonest spelling."""
    if len(set(keys := label_keys(texts))) == len(set(texts)):
        return Typed(coded(cells, texts))
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, counts.tolist(), strict=True):
        spellings[key][text] += count
    usual = {key: _usual(seen) for key, seen in spellings.items()}
    merged = [
        f"{listed(sorted(set(seen) - {usual[key]}), 3)} read as “{usual[key]}”"
        for key, seen in sorted(spellings.items())
        if len(seen) > 1
    ]
    more = f"; and {len(merged) - CELLS_NAMED:,} more" if len(merged) > CELLS_NAMED else ""
    change = f"{'; '.join(merged[:CELLS_NAMED])}{more}."
    return Typed(coded(cells, [usual[key] for key in keys]), (change,))


def _usual(spellings: Counter[str]) -> str:
    """The commonest, and among equals a word before its initial."""
    return max(sorted(spellings), key=lambda text: (spellings[text], len(text) > 1))
