"""Hill climbing over bit masks, with a restart whenever it is stuck."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from svmea_core.evolution.operators import bit_flip


@dataclass(frozen=True, eq=False)
class Peak:
    mask: np.ndarray
    score: float

    def beats(self, other: Peak) -> bool:
        """A higher score wins, and fewer bits break a tie."""
        return bool((self.score, -self.mask.sum()) > (other.score, -other.mask.sum()))


def climb(
    score: Callable[[np.ndarray], float], length: int, rng: Generator, patience: int = 15
) -> Iterator[Peak]:
    """Climb without end from the full mask, yielding the best so far after each mask tried.

    After `patience` tries without a gain it starts again from a random mask. No mask is empty,
    and none is scored twice.
    """
    known: dict[bytes, float] = {}

    def visit(mask: np.ndarray) -> Peak:
        if not mask.any():
            mask[rng.integers(length)] = True
        if mask.tobytes() not in known:
            known[mask.tobytes()] = score(mask)
        return Peak(mask, known[mask.tobytes()])

    best = current = visit(np.ones(length, dtype=bool))
    failures = 0
    while True:
        yield best
        if failures == patience:
            current, failures = visit(rng.random(length) < 0.5), 0
        else:
            mask = bit_flip(current.mask, 1 / length, rng)
            if np.array_equal(mask, current.mask):
                mask[rng.integers(length)] ^= True
            tried = visit(mask)
            current, failures = (tried, 0) if tried.beats(current) else (current, failures + 1)
        if current.beats(best):
            best = current
