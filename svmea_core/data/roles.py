"""The user's choices about a table: what each column is for, and which rows and classes count."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from svmea_core.data.codes import suspected_codes
from svmea_core.data.diagnosis import MOST_CLASSES, guess_positive, guess_target
from svmea_core.data.guessing import PREDICTORS, Role, guess_role, guessed_roles
from svmea_core.data.leaks import find_leaks
from svmea_core.data.names import find_name, listed, match_names
from svmea_core.data.patients import guess_patient, other_ids
from svmea_core.data.table import Column, Table, as_categories, categorical, without_codes, written
from svmea_core.errors import InputError

MOST_SET_ASIDE = 3  # more flawless columns than this mean an easy problem, not a stray column


@dataclass(frozen=True)
class Choices:
    """The user's say on a table."""

    target: str  # the diagnosis column
    positive: str  # its value that is the disease
    roles: dict[str, Role]  # for every column
    patient_id: str | None = None  # rows that share a value of this column are one patient
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # such as 0 or 999
    merged: dict[str, str] = field(default_factory=dict)  # a class's new name, or "" to leave out
    drop_copies: bool = False
    suspects: dict[str, str] = field(default_factory=dict)  # possible leaks to decide on, and why
    trusted: tuple[str, ...] = ()  # columns that the user says are honest tests
    real_values: tuple[str, ...] = ()  # columns whose zeros or 999s the user says are results
    guessed: bool = False  # nobody has named the diagnosis column
    other_targets: tuple[str, ...] = ()  # columns that may be the diagnosis instead, until answered
    unsure_positive: bool = False  # the disease is a guess that is not clear, until answered

    @property
    def unconfirmed(self) -> bool:
        """Whether the diagnosis or the disease is a guess that the user should be asked about."""
        return bool(self.other_targets) or self.unsure_positive

    @property
    def undecided(self) -> bool:
        """Whether a possible leak is in use without the user's consent."""
        return any(self.roles[name] in PREDICTORS for name in self.suspects)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.roles)

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(name for name, role in self.roles.items() if role in PREDICTORS)


def guess_choices(
    table: Table,
    *,
    target: str | None = None,
    positive: str | None = None,
    ignore: Iterable[str] = (),
    patient_id: str | None = None,
    keep: Iterable[str] = (),
    missing: Mapping[str, Iterable[float]] | None = None,
    merge: Iterable[str] = (),
) -> Choices:
    """Follow what is given and guess the rest. A name that is not in the table is refused."""
    roles = dict(guessed_roles(table))
    trusted = tuple(find_name(name, roles, "column") for name in keep)
    roles |= {name: _as_predictor(table, name) for name in trusted}
    ignored = [find_name(name, roles, "column") for name in ignore]
    target = target and find_name(target, roles, "column")
    patient: str | None
    if patient_id:
        patient = find_name(patient_id, roles, "column")
    else:  # an id that is not to predict still says whose rows these are
        patient = guess_patient(table, but=(target or "", *trusted))
    roles |= dict.fromkeys(ignored, "ignored")
    if patient:
        ids = [name for name in other_ids(table, roles, patient) if name not in trusted]
        roles |= dict.fromkeys([patient, *ids], "identifier")
    found, others = (target, ()) if target else guess_target(table, roles)
    roles[found] = "target"
    patient = None if patient == found else patient
    choices = Choices(found, "", roles, patient, trusted=trusted, guessed=not target)
    codes = {find_name(name, roles, "column"): tuple(c) for name, c in (missing or {}).items()}
    choices = _coded(table, replace(choices, other_targets=others), codes)
    for text in merge:
        choices = _merged(choices, *_merge_of(text, diagnoses_of(table, choices).categories))
    if not positive:
        return _checked(table, _with_guessed_positive(table, choices))
    positive = find_name(positive, diagnoses_of(table, choices).categories, "diagnosis")
    return _checked(table, with_positive(choices, positive))


def with_positive(choices: Choices, positive: str) -> Choices:
    """The user's word on which value is the disease, which confirms the diagnosis column too."""
    return replace(choices, positive=positive, other_targets=(), unsure_positive=False)


def with_target(table: Table, choices: Choices, target: str) -> Choices:
    """The same choices with another diagnosis column. The former one is guessed afresh."""
    afresh = {name: guessed_roles(table)[name] for name in (choices.target, *choices.suspects)}
    changed = replace(
        choices,
        target=target,
        roles={**choices.roles, **afresh, target: "target"},
        patient_id=None if choices.patient_id == target else choices.patient_id,
        merged={},
        suspects={},
        trusted=(),
        guessed=False,
        other_targets=(),
    )
    return _checked(table, _with_guessed_positive(table, changed))


def with_roles(table: Table, choices: Choices, roles: Mapping[str, Role]) -> Choices:
    """Other roles for some columns. One that comes into use is checked for a leak, and stays."""
    changed = replace(
        choices,
        roles={**choices.roles, **roles},
        patient_id=None if choices.patient_id in roles else choices.patient_id,
        suspects={name: why for name, why in choices.suspects.items() if name not in roles},
    )
    return _checked(table, changed, set_aside=False)


def with_verdict(table: Table, choices: Choices, names: list[str], honest: bool) -> Choices:
    """The user's answer on columns that may give the diagnosis away."""
    if not honest:
        return with_roles(table, choices, dict.fromkeys(names, "ignored"))
    used = choices.predictors
    roles = {n: choices.roles[n] if n in used else _as_predictor(table, n) for n in names}
    return with_roles(table, replace(choices, trusted=(*choices.trusted, *names)), roles)


def with_patient_id(table: Table, choices: Choices, name: str | None) -> Choices:
    """The same choices with rows grouped by this column, which stops being a predictor."""
    ids = [name, *other_ids(table, choices.roles, name)] if name else []
    return replace(with_roles(table, choices, dict.fromkeys(ids, "identifier")), patient_id=name)


def with_merged(table: Table, choices: Choices, merges: Mapping[str, str] | None) -> Choices:
    """Each of these classes merged into another, given a new name, or left out for "".

    None undoes all of that.
    """
    changed = replace(choices, merged={}) if merges is None else choices
    for label, into in (merges or {}).items():
        changed = _merged(changed, label, into)
    positive = changed.merged.get(choices.positive, choices.positive)
    own = as_categories(table.columns[choices.target]).categories
    merged = {old: new for old, new in changed.merged.items() if old in own and old != new}
    changed = replace(changed, positive=positive, merged=merged)
    return _checked(table, _with_known_positive(table, changed))


def with_class_names(table: Table, choices: Choices, names: Mapping[str, str]) -> Choices:
    """Names for classes that were codes. The names may show that the disease is another class,
    so it is asked about again unless they clearly agree."""
    changed = with_merged(table, choices, names)
    guess = _with_guessed_positive(table, changed)
    if guess.unsure_positive:
        return replace(changed, unsure_positive=True)
    return replace(guess, unsure_positive=guess.positive != changed.positive)


def with_codes(table: Table, choices: Choices, codes: dict[str, tuple[float, ...]]) -> Choices:
    """The same choices with exactly these codes for "missing"."""
    changed = _with_known_positive(table, _coded(table, choices, codes))
    return _checked(table, changed, set_aside=False)


def carried_over(
    choices: Choices, before: Table, table: Table, patient_id: str | None = None
) -> Choices:
    """Choices for a table that was read or shaped again, which keep the user's where they apply.

    A diagnosis that was only a guess is guessed again if there is a new column to choose from.
    """
    old, new = guessed_roles(before), guessed_roles(table)
    gained = any(role in PREDICTORS and old.get(n) not in PREDICTORS for n, role in new.items())
    kept = choices.target in new and not (choices.guessed and gained)
    if patient_id is None and choices.patient_id in new:
        patient_id = choices.patient_id
    fresh = guess_choices(
        table,
        target=choices.target if kept else None,
        patient_id=patient_id,
        keep=[name for name in choices.trusted if name in new],
        missing={name: codes for name, codes in choices.missing_codes.items() if name in new},
    )
    own = {
        name: role
        for name, role in choices.roles.items()
        if name in new and role not in (old[name], "target") and name not in choices.suspects
    }
    roles = fresh.roles | own
    roles[fresh.target] = "target"
    patient = fresh.patient_id
    if patient and not patient_id and patient == guess_patient(before, but=(choices.target,)):
        roles[patient], patient = choices.roles[patient], None  # the user said that it is none
    changed = replace(
        choices if kept else fresh,
        roles=roles,
        patient_id=patient,
        missing_codes=fresh.missing_codes,
        suspects={name: why for name, why in fresh.suspects.items() if name not in own},
        trusted=fresh.trusted,
        real_values=choices.real_values,
        drop_copies=choices.drop_copies,
    )
    changed = replace(changed, other_targets=tuple(n for n in changed.other_targets if n in new))
    return _checked(table, _with_known_positive(table, changed), set_aside=False)


def chosen_column(table: Table, choices: Choices, name: str) -> Column:
    return without_codes(table.columns[name], choices.missing_codes.get(name, ()))


def diagnoses_of(table: Table, choices: Choices) -> pd.Categorical:
    """Every row's diagnosis, missing where it has none or its class is left out."""
    found = as_categories(chosen_column(table, choices, choices.target))
    if not choices.merged:
        return found
    labels = [choices.merged.get(label, label) for label in found.categories]
    pairs = list(zip(found.categories, labels, strict=True))
    unchanged = {label for own, label in pairs if label == own}
    # A renamed class keeps its place, so that naming it changes no figure.
    kept = [label for own, label in pairs if label == own or label not in unchanged]
    classes = list(dict.fromkeys(filter(None, kept)))
    codes = np.array([classes.index(label) if label in classes else -1 for label in labels] + [-1])
    return categorical(codes[found.codes], classes)


def _with_guessed_positive(table: Table, choices: Choices) -> Choices:
    codes = [
        written(c.value) for c in suspected_codes(table, choices) if c.column == choices.target
    ]
    positive, clear = guess_positive(diagnoses_of(table, choices), choices.target, codes)
    return replace(choices, positive=positive, unsure_positive=not clear)


def _with_known_positive(table: Table, choices: Choices) -> Choices:
    """The disease is guessed afresh if it is no longer among the classes."""
    known = choices.positive in diagnoses_of(table, choices).categories
    return choices if known else _with_guessed_positive(table, choices)


def _coded(table: Table, choices: Choices, codes: dict[str, tuple[float, ...]]) -> Choices:
    """Without its code, a column of 0, 1 and 999 is a yes-or-no attribute."""
    changed, roles = replace(choices, missing_codes=codes), dict(choices.roles)
    for name in {*codes, *choices.missing_codes}:
        before, after = (
            guess_role(name, chosen_column(table, c, name)) for c in (choices, changed)
        )
        if roles[name] == before and {before, after} == set(PREDICTORS):
            roles[name] = after
    return replace(changed, roles=roles)


def _merge_of(text: str, classes: pd.Index) -> tuple[str, str]:
    """The two classes in "a=b", either of which may hold an equals sign itself."""
    for sign in re.finditer("=", text):
        label, into = text[: sign.start()], text[sign.end() :]
        found = match_names([label, into], classes)
        if label in found and (into in found or not into):
            return found[label], found.get(into, "")
    raise InputError(
        f"“{text}” names no classes to merge. Write CLASS=OTHER, or CLASS= to leave one out, "
        f"with classes from {listed(classes, 30)}."
    )


def _merged(choices: Choices, label: str, into: str) -> Choices:
    earlier = {name: into if old == label else old for name, old in choices.merged.items()}
    return replace(choices, merged={**earlier, label: into})


def _as_predictor(table: Table, name: str) -> Role:
    role = guessed_roles(table)[name]
    plain: Role = "numeric" if isinstance(table.columns[name], np.ndarray) else "categorical"
    return role if role in PREDICTORS else plain


def _checked(table: Table, choices: Choices, set_aside: bool = True) -> Choices:
    """The choices with their possible leaks. A flawless one is left out until the user decides."""
    diagnoses, predictors = diagnoses_of(table, choices), choices.predictors
    held = {n: why for n, why in choices.suspects.items() if choices.roles[n] == "ignored"}
    columns = {n: chosen_column(table, choices, n) for n in predictors if n not in choices.trusted}
    leaks = find_leaks(columns, diagnoses) if len(diagnoses.categories) <= MOST_CLASSES else []
    flawless = [leak.name for leak in leaks if leak.flawless]
    roles = dict(choices.roles)
    if set_aside and len(flawless) <= MOST_SET_ASIDE and len(flawless) < len(predictors):
        roles.update(dict.fromkeys(flawless, "ignored"))
    return replace(choices, roles=roles, suspects=held | {leak.name: leak.reason for leak in leaks})
