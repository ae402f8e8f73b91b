"""Smaller cohorts to offer when many patients have no result, or a test is rarely measured.

They follow from the gaps alone, never from a value or a diagnosis.
"""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.names import counted, listed
from svmea_core.data.shape.conditions import Comparison, Junction

USUAL = 0.8  # a test that this share of a cohort had can be judged on it
RARE = 0.25
FEWEST_PATIENTS = 30
MOST_OFFERS = 3
MOST_TESTS = 300  # the most often measured ones are enough to find the cohorts
MOST_ALTERNATIVES = 4  # in a condition


@dataclass(frozen=True)
class Subcohort:
    condition: str
    patients: int
    tests: int  # the attributes that most of them have


@dataclass(frozen=True)
class Gaps:
    text: str
    widespread: bool  # many patients have no result, not just a rare test
    offers: tuple[Subcohort, ...]

    @property
    def offer(self) -> str:
        cohorts = (
            f"“{each.condition}” ({counted(each.patients, 'patient')})" for each in self.offers
        )
        return f"{self.text} To judge them, study only those who meet {' or '.join(cohorts)}."


def find_gaps(cohort: Cohort) -> Gaps | None:
    measured = ~np.isnan(cohort.values)
    share = measured.mean(axis=0)
    gappy = np.flatnonzero(share < USUAL)
    if not len(gappy):
        return None
    tested = measured[:, gappy].any(axis=1)
    untested = cohort.n_patients - _patients(cohort, tested)
    most = len(gappy) >= max(2, len(share) / (3 if len(gappy) > 2 else 2))
    widespread = most and untested >= (1 - USUAL) * cohort.n_patients
    gappy = gappy[np.argsort(-share[gappy], kind="stable")]
    if widespread:
        choices = [[test] for test in gappy[:MOST_TESTS]] + _covering(measured, gappy[:MOST_TESTS])
        text = (
            f"{untested:,} of {counted(cohort.n_patients, 'patient')} have no result for any of "
            f"{len(gappy):,} tests, so these look useless when their gaps are filled."
        )
    else:
        rare = [
            t
            for t in gappy[:MOST_TESTS]
            if _patients(cohort, measured[:, t]) < RARE * cohort.n_patients
        ]
        choices = [[test] for test in rare]
        names = listed((cohort.names[test] for test in rare), 4)
        text = f"Fewer than a quarter of the patients had {names}."
    offers = _best(cohort, measured, gappy, choices)
    return Gaps(text, bool(widespread), offers) if offers else None


def _covering(measured: np.ndarray, tests: np.ndarray) -> list[list[int]]:
    """A few tests of which nearly everyone with a result had one, if there are such."""
    left = measured[:, tests].any(axis=1)
    allowed, chosen = 0.01 * left.sum(), list[int]()
    while left.sum() > allowed and len(chosen) < MOST_ALTERNATIVES:
        chosen.append(tests[measured[left][:, tests].sum(axis=0).argmax()])
        left &= ~measured[:, chosen[-1]]
    return [chosen] if left.sum() <= allowed else []


def _best(
    cohort: Cohort, measured: np.ndarray, gappy: np.ndarray, choices: list[list[int]]
) -> tuple[Subcohort, ...]:
    """Those with the most rows times usual tests, each clearly different from the better ones."""
    sample = measured[:: 1 + len(measured) // 5000]

    def merit(tests: list[int]) -> float:
        rows = sample[sample[:, tests].any(axis=1)]
        return float(len(rows) * (rows[:, gappy].sum(axis=0) >= USUAL * len(rows)).sum())

    offers, taken = list[Subcohort](), list[np.ndarray]()
    for tests in sorted(choices, key=merit, reverse=True):
        rows = np.asarray(measured[:, tests].any(axis=1))
        alike = any((rows & other).sum() > USUAL**2 * (rows | other).sum() for other in taken)
        if alike or (patients := _patients(cohort, rows)) < FEWEST_PATIENTS:
            continue
        parts = tuple(Comparison(cohort.names[test], "is measured") for test in tests)
        usual = int((measured[rows].mean(axis=0) >= USUAL).sum())
        offers.append(Subcohort(str(Junction("or", parts)), patients, usual))
        taken.append(rows)
        if len(offers) == MOST_OFFERS:
            break
    return tuple(offers)


def _patients(cohort: Cohort, rows: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(cohort.groups[rows])))
