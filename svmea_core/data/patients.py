"""Which column says who the patient is, told from the rows whatever its header or language."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svmea_core.data.guessing import (
    MOST_CATEGORIES,
    Role,
    guessed_roles,
    holds_dates,
    looks_like_people,
)
from svmea_core.data.names import names_diagnosis, unit_of, words_of
from svmea_core.data.resemblance import Resemblance, resemblance
from svmea_core.data.table import Column, Table, as_numbers
from svmea_core.memo import memoised

FEWEST_IDS = 8
USUAL_IDS = 15  # fewer values may well be sites or diagnoses
USUAL_WORDS = 20
USUAL_VISITS = 30  # a long export has more rows a patient
SURE_Z = 4.5  # about one false alarm in a thousand tables of a hundred columns
LIKELY_Z = 2.5  # for a column whose values already look like ids
LEAST_SHARE = 0.15  # patients of one site are alike to about this degree
STRONG_SHARE = 0.4
MOST_CANDIDATES = 100
MOST_WITNESSES = 40

PATIENT_NAME = re.compile(r"pa[tcz]i[eë]nt|subj|participant|person id|\b(pat|pt|pid|mrn|nhs)")
# What many patients share. It is never their id, though patients of one site may be alike.
_SHARED_NAME = re.compile(
    r"\b(age|âge|edad|idade|alter|età|leeftijd|dob|postcode|zip|(first|given) name|surname|ward"
    r"|site|siteid|cent(re|er|ro)|clinic|station|unit|department|doctor|physician|surgeon)\b"
    r"|\bhospital( id| name| code)?$"
)
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d]|.*\d{3})[\w#-][\w ./#-]*(?<!\d/\d\d)(?<!\d/\d\d\d)")


@dataclass(frozen=True, eq=False)
class _Candidate:
    name: str
    codes: np.ndarray
    distinct: int
    rows_each: float
    marked: bool  # its header or its values suggest an id
    worded: bool  # plain words, as categories are
    found: Resemblance

    @property
    def scheduled(self) -> bool:
        """Whether most values have the same number of rows, as no measurement's do."""
        sizes = np.bincount(self.codes + 1)[1:]
        return bool(np.median(sizes) > 1 and (sizes == np.median(sizes)).mean() >= 0.7)

    @property
    def resembles(self) -> bool:
        found = self.found
        expected = self.marked or self.scheduled
        strong = found.z >= SURE_Z and found.share >= STRONG_SHARE
        if self.worded and self.rows_each > USUAL_VISITS:  # the test's name in a long export
            return False
        if self.distinct < (USUAL_WORDS if self.worded else USUAL_IDS):
            return strong and (found.constant or expected or found.share >= 2 * STRONG_SHARE)
        if self.rows_each > USUAL_VISITS:
            return strong or found.constant
        clear = found.z >= (LIKELY_Z if expected else SURE_Z) and found.share >= LEAST_SHARE
        # A drug fixes its class, so among words one constant column is not enough.
        return clear or (found.constant and not self.worded)


def find_patient_id(table: Table) -> str | None:
    """The column whose repeated values mark one patient's rows, or None. It needs no diagnosis."""
    return guess_patient(table, but=())


@memoised
def guess_patient(table: Table, but: tuple[str, ...]) -> str | None:
    """As `find_patient_id`, passing over some columns.

    An identifier that is named after the patient comes first, then a column whose rows resemble
    each other. In doubt, one that only looks like an id is taken: grouping rows needlessly costs
    little, and failing to group them gives a false score.
    """
    named = [name for name in _named_ids(table, guessed_roles(table)) if name not in but]
    if named and _repeats(table.columns[named[0]]):
        return named[0]
    candidates = [each for each in _candidates(table) if each.name not in but]
    if alike := [each for each in candidates if each.resembles]:
        return _widest(table, _likeliest(alike), alike).name
    likely = (each.name for each in candidates if each.marked and _in_doubt(table, each))
    return None if named else next(likely, None)


def patient_codes(table: Table, name: str) -> np.ndarray:
    """Each row's patient by this column, numbered from 0, or -1 where it is blank."""
    codes = pd.factorize(table.columns[name])[0]
    return np.maximum.accumulate(codes) if written_once(table, name) else codes


@memoised
def written_once(table: Table, name: str) -> bool:
    """Whether each id stands in its patient's first row only, as merged cells do in a CSV file."""
    filled = ~pd.isna(table.columns[name])
    if not filled[0] or filled.all() or _repeats(table.columns[name]):
        return False
    found = resemblance(filled.cumsum() - 1, _witnesses(table, name))
    return found.constant or (found.z >= SURE_Z and found.share >= LEAST_SHARE)


def single_ids(table: Table, roles: dict[str, Role]) -> str | None:
    """A patient id that never repeats. A column "id" that only numbers the rows is none."""
    plain = [
        name
        for name, role in roles.items()
        if role == "identifier"
        and words_of(name) == "id"
        and not (np.diff(as_numbers(table.columns[name])) == 1).all()
    ]
    ids = [*_named_ids(table, roles), *plain]
    return next((name for name in ids if not _repeats(table.columns[name])), None)


def _named_ids(table: Table, roles: dict[str, Role]) -> list[str]:
    """The identifiers whose header speaks of the patient. Names come last, as two may be equal."""
    words = {name: words_of(name) for name, role in roles.items() if role == "identifier"}
    named = [n for n in words if PATIENT_NAME.search(words[n]) and not is_shared(n)]
    return sorted(named, key=lambda name: looks_like_people(name, table.columns[name]))


def other_ids(table: Table, roles: dict[str, Role], patient_id: str) -> list[str]:
    """Categories with nearly a label for each patient: a name in any script, or a second id."""
    ids = patient_codes(table, patient_id)
    patients = ids.max() + 1
    return [
        name
        for name, column in table.columns.items()
        if roles[name] == "categorical"
        and isinstance(column, pd.Categorical)
        and len(column.categories) >= max(FEWEST_IDS, 0.7 * patients)
        and _lies_within(ids, column.codes)
    ]


@memoised
def _candidates(table: Table) -> list[_Candidate]:
    roles, found = guessed_roles(table), []
    ids = [name for name, column in table.columns.items() if _may_be_id(name, column, roles[name])]
    texts = [name for name in ids if roles[name] != "numeric"]
    for name in dict.fromkeys([*_ends(texts, MOST_CANDIDATES), *_ends(ids, MOST_CANDIDATES)]):
        column = table.columns[name]
        codes, values = pd.factorize(column, sort=True)
        if roles[name] == "identifier" and written_once(table, name):
            codes = patient_codes(table, name)
        sizes = np.bincount(codes + 1)[1:]
        distinct, filled = len(sizes), sizes.sum()
        if isinstance(column, np.ndarray) and (values % 1).any():
            continue
        if not FEWEST_IDS <= distinct < filled or sizes.max() > filled / 3:
            continue
        if filled / distinct > np.clip(5 * distinct, USUAL_VISITS, 1000):
            continue
        marked = roles[name] == "identifier" or _holds_codes(column)
        worded = isinstance(column, pd.Categorical) and not marked
        alike = resemblance(codes, _witnesses(table, name))
        found.append(_Candidate(name, codes, distinct, filled / distinct, marked, worded, alike))
    return found


def _may_be_id(name: str, column: Column, role: Role) -> bool:
    if isinstance(column, pd.Categorical):
        fits = len(column.categories) >= FEWEST_IDS and not holds_dates(column)
    else:
        first = column[:200]
        fits = role in ("numeric", "identifier") and not (first % 1 > 0).any()
        fits = fits and (len(column) > 200 or len(set(first.tolist())) >= FEWEST_IDS)
    return fits and not (is_shared(name) or unit_of(name) or names_diagnosis(name))


def is_shared(name: str) -> bool:
    return bool(_SHARED_NAME.search(words_of(name)))


def _holds_codes(column: Column) -> bool:
    """Labels such as "S-0412", or numbers that are large and close together."""
    if isinstance(column, np.ndarray):
        low, high = np.nanmin(column), np.nanmax(column)
        return bool(low >= max(1e5, 5 * (high - low)))
    first = column.categories[:50].tolist()
    return sum(bool(_CODE.fullmatch(label)) for label in first) >= 0.9 * len(first)


def _witnesses(table: Table, name: str) -> list[Column]:
    return [table.columns[other] for other in _telling_columns(table) if other != name]


@memoised
def _telling_columns(table: Table) -> list[str]:
    """Not the identifiers: row numbers would make the neighbours in any sorted column alike."""
    names = [name for name, role in guessed_roles(table).items() if role != "identifier"]
    return _ends(names, MOST_WITNESSES)


def _ends(names: list[str], most: int) -> list[str]:
    """A wide table has its ids, demographics and diagnosis at its edges."""
    return names if len(names) <= most else names[: most - most // 4] + names[-(most // 4) :]


def _likeliest(alike: list[_Candidate]) -> _Candidate:
    """A height is constant over visits too, but two patients share one sooner than an id."""
    alike = [each for each in alike if each.rows_each <= USUAL_VISITS] or alike
    best = max(each.found.z for each in alike)
    close = [each for each in alike if each.found.z >= best - 0.3 * abs(best)]
    return max(close, key=lambda each: (each.marked, each.distinct, each.worded))


def _widest(table: Table, chosen: _Candidate, alike: list[_Candidate]) -> _Candidate:
    """The patient, if the chosen column only numbers each patient's stays or samples."""
    for wider in sorted(alike, key=lambda each: -each.distinct):
        fewer = USUAL_IDS <= wider.distinct < chosen.distinct
        if fewer and _lies_within(chosen.codes, wider.codes):
            one_each = np.where(pd.Series(chosen.codes).duplicated(), -1, wider.codes)
            found = resemblance(one_each, _witnesses(table, wider.name))
            if found.z >= SURE_Z and found.share >= max(LEAST_SHARE, chosen.found.share / 2):
                chosen = wider
    return chosen


def _in_doubt(table: Table, candidate: _Candidate) -> bool:
    """Whether the groups are as a patient's visits would be, though their rows are not alike."""
    sizes = np.bincount(candidate.codes + 1)[1:]
    if looks_like_people(candidate.name, table.columns[candidate.name]):
        return bool(sizes.mean() <= USUAL_VISITS)
    if len(sizes) < USUAL_IDS or sizes.max() > max(USUAL_VISITS, sizes.sum() / 100):
        return False
    named = guessed_roles(table)[candidate.name] == "identifier"
    many = len(sizes) > MOST_CATEGORIES and sizes.mean() <= 3
    return bool(named or many or candidate.scheduled)


def _lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether rows that share an inner code also share their outer one."""
    both = (inner >= 0) & (outer >= 0)
    pairs = inner[both].astype(np.int64) * (int(outer.max()) + 1) + outer[both]
    return len(pd.unique(pairs)) == len(pd.unique(inner[both]))


def _repeats(column: Column) -> bool:
    values = as_numbers(column)
    values = values[~np.isnan(values)]
    return len(pd.unique(values)) < len(values)
