"""The patients on whom two ways of diagnosing can be compared.

A test that few patients had looks useless once its gaps are filled. So two sides are compared on
the patients who had the tests in which they differ.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.shift import LARGE_SHIFT, shift

NEARLY_ALL = 0.9
MOST_DESCRIBED = 200  # attributes in which the compared patients are set against the rest


@dataclass(frozen=True, eq=False)
class Compared:
    """Who was compared, and how they differ from those who were not."""

    rows: np.ndarray  # a mask
    patients: int
    everyone: int  # patients, compared or not
    lacking: dict[str, int]  # the rows without each test that cost rows, the most first
    prevalence: tuple[float, float]  # among the compared, and among the rest
    unlike: tuple[str, ...]  # attributes that differ by half a standard deviation or more


def had_the_tests(
    gaps: Mapping[str, np.ndarray], among: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Which of these rows have no gap in the tests, and the tests that this was asked of.

    Stray gaps in many tests could leave nobody. So if under half remain, the tests that nearly
    all rows have are not asked for: filling those understates their worth by a tenth at most.
    """
    shares = {name: float(gap[among].mean()) for name, gap in gaps.items() if gap[among].any()}
    asked = sorted(shares, key=lambda name: -shares[name])

    def complete(names: list[str]) -> np.ndarray:
        return among & ~np.any([gaps[name] for name in names], axis=0)

    if complete(asked).sum() < among.sum() / 2:
        asked = [name for name in asked if shares[name] > 1 - NEARLY_ALL]
    return complete(asked), asked


def compare(cohort: Cohort, differing: frozenset[str], known: np.ndarray) -> Compared:
    """The cohort's rows that are `known` to today's side and have the differing tests."""
    columns = dict(zip(cohort.names, cohort.values.T, strict=True))
    gaps = {name: np.isnan(column) for name, column in columns.items() if name in differing}
    rows, asked = had_the_tests(gaps, known)
    ill, split = cohort.labels == cohort.positive, 0 < rows.sum() < len(rows)
    shifts = [
        shift(attribute, columns[attribute.name][~rows], columns[attribute.name][rows])
        for attribute in cohort.attributes[: MOST_DESCRIBED * split]
    ]
    large = [each for each in shifts if abs(each.standardised) >= LARGE_SHIFT]
    return Compared(
        rows=rows,
        patients=len(np.unique(cohort.groups[rows])),
        everyone=len(np.unique(cohort.groups)),
        lacking={name: int(gaps[name].sum()) for name in asked},
        prevalence=(ill[rows].mean(), ill[~rows].mean()) if split else (np.nan, np.nan),
        unlike=tuple(each.attribute for each in sorted(large, key=lambda s: -abs(s.standardised))),
    )
