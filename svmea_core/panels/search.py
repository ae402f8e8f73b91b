"""The search for the front of score against cost, on one set of training rows."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from svmea_core.evolution import nsga2
from svmea_core.evolution.operators import bit_flip, uniform_crossover
from svmea_core.panels.archive import Archive
from svmea_core.panels.scoring import USUAL_TUNING, candidates, masks_of, tunings_of
from svmea_core.panels.space import SearchSpace
from svmea_core.panels.tuning import neighbours

POPULATION = 32
START_GRID = np.array([USUAL_TUNING, *product((0, 3, 6), (-4, 0)), (3, -2), (6, -2)])
SEED_SIZES = 20  # taken from a path, closer together at its cheap end
SWEEP_SHARE = 0.6  # sweep when every subset fits in this share of the budget
HEAD_START = 0.2  # of the budget: evolution shows a good front sooner than a sweep does
ELIMINATION_SHARE = 0.4  # of the budget, at most
TUNING_SHARE = 0.1  # of the budget, kept for tuning the panels on the front
TUNING_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class PanelSearch:
    """Fills `archive` with at most `budget` candidates."""

    archive: Archive
    space: SearchSpace
    budget: int
    rng: np.random.Generator

    def run(self, *, may_sweep: bool = True) -> Iterator[None]:
        """Pauses after every batch of candidates."""
        seeds = self._seeds()
        yield from self._add(self._candidates(seeds, USUAL_TUNING))
        genomes, scores = self.archive.best()
        tuning = yield from self._tuned(masks_of(genomes[scores.argmax()]))
        yield from self._add(candidates(masks_of(self._population(POPULATION // 2)), tuning))
        optional = int((~self.space.orders.always).sum())
        if may_sweep and 2**optional <= SWEEP_SHARE * self.budget:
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
        costs = self.space.orders.pricing.costs(masks_of(genomes))
        return genomes, np.column_stack([costs, -scores])

    def _population(self, size: int) -> np.ndarray:
        genomes, objectives = self.objectives()
        return genomes[nsga2.survivors(objectives, size)]

    def _candidates(self, choices: np.ndarray, tunings: np.ndarray) -> np.ndarray:
        orders = self.space.orders
        return candidates(orders.masks(choices | orders.always), tunings)

    def _unseen(self, genomes: np.ndarray) -> np.ndarray:
        return self.archive.unseen(genomes[masks_of(genomes).any(axis=1)])

    def _add(self, genomes: np.ndarray) -> Iterator[None]:
        return self.archive.add(self._unseen(genomes)[: self.budget - len(self.archive)])

    def _seeds(self) -> np.ndarray:
        """Panels of every size: the cheapest and best single orders, and the additive model's
        forward selection, with and without regard to the prices."""
        space, orders = self.space, self.space.orders
        singles = np.eye(len(orders), dtype=bool)
        prices = orders.costs(singles | orders.always)
        paths = [space.additive.path(orders)]
        if np.ptp(prices):
            paths.append(space.additive.path(orders, priced=False))
        sizes = np.unique(np.geomspace(1, len(paths[0]), SEED_SIZES).round()).astype(int)
        cheapest, best = np.lexsort((-space.merit, prices))[:1], np.argsort(-space.merit)[:4]
        return np.vstack([singles[cheapest], *(path[sizes - 1] for path in paths), singles[best]])

    def _tuned(self, mask: np.ndarray) -> Generator[None, None, np.ndarray]:
        """The best tuning of a coarse grid for this panel."""
        yield from self._add(grid := candidates(mask, START_GRID))
        return tunings_of(grid)[self.archive.scores_of(grid).argmax()]

    def _sweep(self) -> Iterator[None]:
        """Every subset, at the tuning that has served the front best so far."""
        tuning = np.median(tunings_of(self._population(POPULATION // 4)), axis=0).round()
        free = np.flatnonzero(~self.space.orders.always)
        choices = np.zeros((2 ** len(free), len(self.space.orders)), bool)
        choices[:, free] = np.arange(len(choices))[:, None] >> np.arange(len(free)) & 1
        return self._add(self._candidates(choices, tuning))

    def _eliminate(self) -> Iterator[None]:
        """Backward elimination, a share of the orders at a time, if the budget allows. It finds
        those that only help together, which the additive model cannot see."""
        orders = self.space.orders
        chosen = np.ones(len(orders), bool)
        share = max(len(orders) / (ELIMINATION_SHARE * self.budget), 0.3)
        if share > 0.6:
            return
        tuning = yield from self._tuned(orders.masks(chosen))
        while len(optional := np.flatnonzero(chosen & ~orders.always)) > 1:
            trials = self._candidates(
                chosen & (optional[:, None] != np.arange(len(orders))), tuning
            )
            yield from self._add(trials)
            least_missed = np.argsort(-self.archive.scores_of(trials), kind="stable")
            chosen[optional[least_missed[: max(1, int(share * len(optional)))]]] = False
            yield from self._add(self._candidates(chosen, tuning))

    def _evolve(self, until: float) -> Iterator[None]:
        """NSGA-II, with survivors drawn from everything scored so far."""
        while (left := int(until) - len(self.archive)) > 0:
            children = self._unseen(self._breed(self._population(POPULATION), 4 * POPULATION))
            if not len(children):
                return
            yield from self._add(children[: min(POPULATION, left)])

    def _breed(self, population: np.ndarray, count: int) -> np.ndarray:
        rng, merit = self.rng, self.space.merit
        genes = np.hstack([self.space.orders.choices(masks_of(population)), tunings_of(population)])
        mothers, fathers = (nsga2.parents(genes, count, rng) for _ in range(2))
        crossed = rng.random((count, 1)) < 0.4
        children = np.where(crossed, uniform_crossover(mothers, fathers, rng), mothers)
        chosen = masks_of(children)
        # Additions and removals are equally likely at any size; additions favour merit.
        appeal = ~chosen * (merit + merit.mean() + 1e-9)
        add = appeal / np.maximum(appeal.sum(axis=1, keepdims=True), 1e-12)
        drop = chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1)
        nudges = rng.integers(-1, 2, (count, 2)) * (rng.random((count, 1)) < 0.3)
        mutated = bit_flip(chosen, 0.7 * (add + drop), rng)
        return self._candidates(mutated, tunings_of(children) + nudges)
