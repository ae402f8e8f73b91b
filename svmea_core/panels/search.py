"""The search for the front of score against cost, on one set of training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from svmea_core.data.tariff.prices import Pricing
from svmea_core.evolution import nsga2
from svmea_core.evolution.operators import bit_flip, uniform_crossover
from svmea_core.panels.archive import Archive
from svmea_core.panels.scoring import USUAL_TUNING, candidates, masks_of, tunings_of
from svmea_core.panels.tuning import neighbours

POPULATION = 32
START_GRID = np.array(list(product((-1, 1, 3), (-4, -2, 0))))
SWEEP_SHARE = 0.6  # sweep when every subset fits in this share of the budget
HEAD_START = 0.2  # of the budget: evolution shows a good front sooner than a sweep does
TUNING_SHARE = 0.1  # of the budget, kept for tuning the panels on the front
TUNING_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class PanelSearch:
    """Fills `archive` with at most `budget` candidates. `merit` ranks attributes taken alone."""

    archive: Archive
    pricing: Pricing
    merit: np.ndarray
    budget: int
    rng: np.random.Generator

    def run(self, *, may_sweep: bool = True) -> Iterator[None]:
        """Pauses after every batch of candidates."""
        yield from self._add(candidates(self._seeds(), USUAL_TUNING))
        if may_sweep and 2 ** int((~self.pricing.always).sum()) <= SWEEP_SHARE * self.budget:
            yield from self._evolve(until=HEAD_START * self.budget)
            yield from self._sweep()
        else:
            yield from self._eliminate()
            yield from self._evolve(until=(1 - TUNING_SHARE) * self.budget)
        for _ in range(TUNING_ROUNDS):
            yield from self._add(neighbours(self._population(POPULATION)))

    def objectives(self) -> tuple[np.ndarray, np.ndarray]:
        """Each panel's best candidate, with its cost and negated score."""
        genomes, scores = self.archive.best()
        return genomes, np.column_stack([self.pricing.costs(masks_of(genomes)), -scores])

    def _population(self, size: int) -> np.ndarray:
        genomes, objectives = self.objectives()
        return genomes[nsga2.survivors(objectives, size)]

    def _unseen(self, genomes: np.ndarray) -> np.ndarray:
        genomes = candidates(masks_of(genomes) | self.pricing.always, tunings_of(genomes))
        return self.archive.unseen(genomes[masks_of(genomes).any(axis=1)])

    def _add(self, genomes: np.ndarray) -> Iterator[None]:
        return self.archive.add(self._unseen(genomes)[: self.budget - len(self.archive)])

    def _seeds(self) -> np.ndarray:
        """Panels of every size: the cheapest and best single tests, and growing runs of the
        attributes in order of merit, of merit for the price, and of price."""
        d = len(self.merit)
        singles = np.eye(d, dtype=bool)
        prices = self.pricing.costs(singles | self.pricing.always)
        by_merit, by_price = np.argsort(-self.merit), np.lexsort((-self.merit, prices))
        by_value = np.argsort(-self.merit / (prices + 1))
        sizes = np.unique(np.geomspace(1, d, 12).round())[:, None]
        runs = [np.argsort(order) < sizes for order in (by_price, by_merit, by_value)]
        growing = np.stack(runs, axis=1).reshape(-1, d)
        return np.vstack(
            [singles[by_price[:1]], singles[self.pricing.always], growing, singles[by_merit[:8]]]
        )

    def _sweep(self) -> Iterator[None]:
        """Every subset, at the tuning that has served the front best so far."""
        tuning = np.median(tunings_of(self._population(POPULATION // 4)), axis=0).round()
        free = np.flatnonzero(~self.pricing.always)
        masks = np.zeros((2 ** len(free), len(self.merit)), bool)
        masks[:, free] = np.arange(len(masks))[:, None] >> np.arange(len(free)) & 1
        return self._add(candidates(masks, tuning))

    def _eliminate(self) -> Iterator[None]:
        """Backward elimination, a share of the attributes at a time. It finds those that only
        help together, which merit alone cannot see."""
        mask = np.ones(len(self.merit), bool)
        share = float(np.clip(2.5 * len(mask) / self.budget, 0.25, 0.6))
        yield from self._add(grid := candidates(mask, START_GRID))
        tuning = tunings_of(grid)[self.archive.scores_of(grid).argmax()]
        while len(optional := np.flatnonzero(mask & ~self.pricing.always)) > 1:
            trials = candidates(mask & (optional[:, None] != np.arange(len(mask))), tuning)
            yield from self._add(trials)
            least_missed = np.argsort(-self.archive.scores_of(trials), kind="stable")
            mask[optional[least_missed[: max(1, int(share * len(optional)))]]] = False
            yield from self._add(candidates(mask, tuning))

    def _evolve(self, until: float) -> Iterator[None]:
        """NSGA-II, with survivors drawn from everything scored so far."""
        while len(self.archive) < until:
            children = self._unseen(self._breed(self._population(POPULATION), 4 * POPULATION))
            if not len(children):
                return
            yield from self._add(children[:POPULATION])

    def _breed(self, population: np.ndarray, count: int) -> np.ndarray:
        rng = self.rng
        mothers, fathers = (nsga2.parents(population, count, rng) for _ in range(2))
        crossed = rng.random((count, 1)) < 0.4
        children = np.where(crossed, uniform_crossover(mothers, fathers, rng), mothers)
        masks = masks_of(children)
        # Additions and removals are equally likely at any size; additions favour merit.
        appeal = ~masks * (self.merit + self.merit.mean() + 1e-9)
        add = appeal / np.maximum(appeal.sum(axis=1, keepdims=True), 1e-12)
        drop = masks / np.maximum(masks.sum(axis=1, keepdims=True), 1)
        nudges = rng.integers(-1, 2, (count, 2)) * (rng.random((count, 1)) < 0.3)
        return candidates(bit_flip(masks, 0.7 * (add + drop), rng), tunings_of(children) + nudges)
