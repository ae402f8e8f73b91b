"""A test's results in one unit: converted as the user says, or left out. Never mixed."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, unit_key
from svmea_core.data.shape.sheet import Sheet
from svmea_core.data.shape.steps import Conversion, Doubt
from svmea_core.errors import InputError

NO_UNIT = "no unit"
_PREFIXES = {"": 0, "k": 3, "d": -1, "c": -2, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15}
_CONCENTRATION = re.compile(r"([kdcmunpf]?)(g|mol|u|eq|kat)/([dcmu]?)l")
_TYPED = re.compile(r"(.+):\s*1\s+(.+?)\s*=\s*(\d*[.,]?\d+(?:[eE]-?\d+)?)\s+(.+)")


def parse_conversion(text: str) -> Conversion:
    found = _TYPED.fullmatch(text.strip())
    if not found:
        raise InputError(
            f"“{text}” is no conversion. Write it like “Glucose: 1 mmol/L = 18 mg/dL”."
        )
    return Conversion(found[1].strip(), found[2], found[4], float(found[3].replace(",", ".")))


def spelling(unit: str) -> str:
    """What µmol/L and umol/l share, and 10^9/L and x10E9/L."""
    plain = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("mcg", "ug")
    plain = re.sub(r"^[x×*] ?(?=10)|(?<=10)(\^|\*\*?|e)", "", plain)
    return unit_key(re.sub(r"\b([kmu]?)iu\b", r"\1u", plain.replace(" ", "")))


def in_one_unit(
    sheet: Sheet,
    test: str,
    numbers: np.ndarray,
    units: pd.Categorical,
    wanted: str,
    conversions: Iterable[Conversion],
) -> tuple[np.ndarray, str]:
    """The numbers in the `wanted` unit, else in the commonest, and that unit.

    A result without a unit is in the test's unit, as long as the test has only one.
    """
    counts = np.bincount(units.codes[~np.isnan(numbers)] + 1, minlength=len(units.categories) + 1)
    labels, found = [NO_UNIT, *units.categories], dict[str, list[int]]()
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        found.setdefault(spelling(labels[at]), []).append(at)
    stated = [key for key in found if key != spelling(NO_UNIT)]
    answers = {spelling(each.unit): each for each in conversions}
    if len(stated) == 1:
        found[stated[0]] += found.pop(spelling(NO_UNIT), [])
    if not stated:
        return numbers, wanted
    usual = labels[found[max(stated, key=lambda key: counts[found[key]].sum())][0]]
    into = next((each.into for each in answers.values()), wanted or usual)
    if len(stated) == 1 and stated[0] not in answers:  # a model refuses another unit than its own
        return numbers, into if spelling(into) == stated[0] else usual
    factors = np.ones(len(labels))
    for key, places in found.items():
        if key == spelling(into):
            continue
        unit, answer = labels[places[0]], answers.get(key)
        factors[places] = factor = answer.factor if answer and answer.factor else np.nan
        results = f"{counted(int(counts[places].sum()), 'result')} in {unit}"
        if answer is None:
            others = counts[found.get(spelling(into), [])].sum()
            text = (
                f"“{test}” comes in two units: {results} and {others:,} in {into}. Those in "
                f"{unit} are left out until you say how to convert them."
            )
            conversion = Conversion(test, unit, into, _factor(key, spelling(into)))
            sheet.questions.append(Doubt("unit", text, conversion))
        else:
            done = f"multiplied by {factor:g} to give {into}" if answer.factor else "left out"
            sheet.say(f"“{test}”: {results} {done}.")
    return numbers * factors[units.codes + 1], into


def check_conversion(conversion: Conversion, units: Iterable[str]) -> None:
    """`units` are those that the test comes in."""
    units = sorted(units)
    if spelling(conversion.unit) not in map(spelling, [*units, NO_UNIT]):
        raise InputError(
            f"“{conversion.test}” has no result in {conversion.unit} to convert. "
            f"It comes in {', '.join(units) or NO_UNIT}."
        )
    if spelling(conversion.unit) == spelling(conversion.into):
        raise InputError(f"{conversion.unit} and {conversion.into} are one unit. Name two.")
    if conversion.factor is not None and not 1e-12 <= conversion.factor <= 1e12:
        raise InputError(f"The factor for “{conversion.test}” must be a number above 0.")


def _factor(unit: str, into: str) -> float | None:
    """From g/dL to g/L, say. From moles to grams depends on the substance."""
    one, other = _CONCENTRATION.fullmatch(unit), _CONCENTRATION.fullmatch(into)
    if not (one and other and one[2] == other[2]):
        return None
    power = _PREFIXES[one[1]] - _PREFIXES[one[3]] - _PREFIXES[other[1]] + _PREFIXES[other[3]]
    return math.pow(10, power)
