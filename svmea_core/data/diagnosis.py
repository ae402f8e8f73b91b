"""A guess at the diagnosis column and at its value that is the disease, and how sure each is."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from svmea_core.data.guessing import PREDICTORS, Role
from svmea_core.data.names import DIAGNOSIS_NAMES, words_of
from svmea_core.data.table import Column, Table, as_numbers, holds_numbers
from svmea_core.memo import memoised

MOST_CLASSES = 50
FEWEST_PATIENTS = 3  # of a class: one to fit on, one to tune on and one to test on
MOST_CODED_CLASSES = 10  # numbers with more distinct values are rather a measurement
OTHERS_NAMED = 5

_ILL = re.compile(
    r"pos|positi(ve?|f|vo)|present|malign\w*|abnormal|ill|sick|diseased?|cases?|c[aá]ncer|die|died"
    r"|dead|death|deceased|event|krank|malade|enferm[oa]|malat[oa]|doente|ziek|болен"
)
_WELL = re.compile(
    r"(neg|negati(ve?|f|vo)|absent|benign\w*|b[ée]nin|normale?|healthy|controls?|none|lived?|alive"
    r"|surviv\w+|cured|recovered|well|gesund|saine?|san[oa]|saudável|gezond|здоров\w*)\b.*"
    r"|(no|non|kein\w*|ohne|sin|sans) .*|not.*|.* (negative|donor)"
)
_YES = {"+", "1", "yes", "y", "true", "t", "si", "sí", "sì", "sim", "ja", "oui", "да"}
_NO = {"-", "0", "-1", "no", "n", "false", "f", "não", "nein", "nee", "non", "нет"}


@memoised
def possible_targets(table: Table) -> list[str]:
    """The columns with few enough distinct values to be a diagnosis."""
    return [name for name, column in table.columns.items() if _has_classes(column, MOST_CLASSES)]


def guess_target(table: Table, roles: dict[str, Role]) -> tuple[str, tuple[str, ...]]:
    """The likeliest diagnosis column, and the next likeliest unless the guess is clear.

    A column named like a diagnosis comes first, then the last, the first, and those with labels.
    One that is mostly blank comes after all others, unless its name leaves no doubt.
    """
    usable = [name for name, role in roles.items() if role in PREDICTORS]
    fit = [name for name in possible_targets(table)[::-1] if roles[name] in PREDICTORS]
    labelled = [name for name in fit if roles[name] == "categorical"]
    few = [
        name
        for name in fit
        if roles[name] == "categorical" or _has_classes(table.columns[name], MOST_CODED_CLASSES)
    ]
    words = {name: words_of(name) for name in roles}
    sure, likely, *hinted = ([n for n in few if p.search(words[n])] for p in DIAGNOSIS_NAMES)
    # Such a name with the wrong values is taken too, so that the refusal says what is wrong.
    unfit = [n for n in roles if not sure + likely and DIAGNOSIS_NAMES[0].search(words[n])]
    ends = [name for name in usable[-1:] + usable[:1] if name in few]
    if table.options.header_rows == 0 and len(ends) == 2:  # UCI files have it at either end
        ends = _likelier_first(table, ends, usable[1:-1])
    hints = [name for names in hinted for name in names]
    ranked = list(dict.fromkeys([*sure, *likely, *hints, *unfit, *ends, *labelled, *few]))
    ranked = sorted(
        ranked[: 4 * OTHERS_NAMED],
        key=lambda name: name not in sure and pd.isna(table.columns[name]).mean() > 0.5,
    )
    target, *others = ranked or fit[: OTHERS_NAMED + 1] or usable[-1:] or list(roles)[-1:]
    clear = likely == [target] and (target in sure or target in ends)
    return target, () if clear else tuple(others[:OTHERS_NAMED])


def guess_positive(
    diagnoses: pd.Categorical, header: str = "", codes: Collection[str] = ()
) -> tuple[str, bool]:
    """The label that is likeliest to be the disease, and whether that is clear.

    Without a clue it is the rarest. `codes` are labels that may stand for "missing".
    """
    counts = diagnoses.value_counts().iloc[::-1].drop(list(codes), errors="ignore")
    labels = list(counts.mask(counts < FEWEST_PATIENTS).sort_values(kind="stable").index)
    if not 2 <= len(labels) <= MOST_CLASSES:
        return [*labels, ""][0], True  # the column is refused, which is question enough
    yes = [label for label in labels if label.lower() in _YES]
    no = [label for label in labels if label.lower() in _NO]
    if len(labels) == 2 and yes and no:
        if _WELL.fullmatch(words_of(header)):  # "Survived"
            return no[0], False
        return yes[0], yes[0] != "1" or bool(counts[yes[0]] <= counts[no[0]])
    words = {label: words_of(label) for label in labels}
    well = [label for label in labels if label in no or _WELL.fullmatch(words[label])]
    if len(labels) == 2:
        short, long = sorted(labels, key=lambda label: len(words[label]))
        if words[long].endswith(words[short]) and len(words[long]) > len(words[short]) > 2:
            # One denies the other, in whatever language: "abnormal", "notckd", "nicht krank".
            return (long if short in well else short), bool(well or _ILL.fullmatch(words[short]))
    ill = [label for label in labels if _ILL.fullmatch(words[label])]
    unwell = [label for label in labels if label not in well]
    return [*ill, *unwell, *labels][0], len(ill or unwell) == 1


def _has_classes(column: Column, most: int) -> bool:
    if isinstance(column, pd.Categorical):
        return 2 <= len(column.categories) <= most
    first = column[: 2 * most]
    if len(set(first[~np.isnan(first)].tolist())) > most:  # spares counting a long measurement
        return False
    return bool(2 <= (~np.isnan(pd.unique(column))).sum() <= most)


def _likelier_first(table: Table, ends: list[str], others: list[str]) -> list[str]:
    """The end with a name for every patient, then the one that the other columns say more about."""
    rows = slice(None, None, 1 + len(table.frame) // 2000)
    frame = pd.DataFrame({name: as_numbers(table.columns[name])[rows] for name in others[:200]})

    def merit(name: str) -> tuple[bool, bool, float]:
        labels = as_numbers(table.columns[name])
        explained = frame.groupby(labels[rows]).transform("mean").var() / frame.var()
        return not np.isnan(labels).any(), not holds_numbers(table.columns[name]), explained.sum()

    last, first = map(merit, ends)
    # The last column is the custom, so the first must be clearly better.
    return ends[::-1] if first > (*last[:2], 1.2 * last[2]) else ends
