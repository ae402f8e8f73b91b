"""The patients, real and synthetic, whose SVM diagnoses the prototypes learn from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from svmea_core.work import Progress, Work

BORROWED = 0.15  # the share of a synthetic patient's values that come from a second patient
MOST_SYNTHETIC_VALUES = 2_000_000  # so a very wide model gets fewer synthetic patients
_CHUNK = 1000


@dataclass(frozen=True, eq=False)
class Queries:
    """Patients in their own units, with the class that the SVM gives each."""

    values: np.ndarray
    answers: np.ndarray
    synthetic: int = 0  # how many of the last rows are no real patient

    def take(self, rows: np.ndarray) -> Queries:
        """Some of these patients, who must all be real."""
        return Queries(self.values[rows], self.answers[rows])

    def only(self, mask: np.ndarray) -> Queries:
        return Queries(self.values[:, mask], self.answers, self.synthetic)


def synthesise(
    values: np.ndarray, answers: np.ndarray, count: int, rng: Generator, share: float = BORROWED
) -> np.ndarray:
    """Real patients with some values taken from another, so that every value is a recorded one.

    Classes are drawn by the square root of their size: a rare one's border needs patients too.
    """
    chances = np.bincount(answers)[answers] ** -0.5
    base, donor = rng.choice(len(values), size=(2, count), p=chances / chances.sum())
    borrowed = rng.random((count, values.shape[1])) < share
    return np.where(borrowed, values[donor], values[base])


def ask(predict: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> Work[np.ndarray]:
    """`predict(values)` in pieces, so that it can be cancelled."""
    answers = np.empty(len(values), dtype=np.int32)
    for start in range(0, len(values), _CHUNK):
        answers[start : start + _CHUNK] = predict(values[start : start + _CHUNK])
        yield Progress(start / len(values))
    return answers
