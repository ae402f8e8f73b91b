"""One search: training rows in, the Pareto set of cost and search score out."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.archive import Archive, Scored
from svmea_core.panels.scoring import masks_of, tunings_of
from svmea_core.panels.search import PanelSearch
from svmea_core.panels.space import SearchSpace
from svmea_core.work import Progress, Work

SNAPSHOTS = 25


@dataclass(frozen=True, eq=False)
class SearchSnapshot:
    """The cost and search score of every panel tried so far, and which are on the front."""

    costs: np.ndarray
    scores: np.ndarray
    front: np.ndarray


@dataclass(frozen=True)
class Candidate:
    """A set of tests with the log2 C and log2 relative gamma to fit it with."""

    names: tuple[str, ...]
    tuning: tuple[int, int]


@dataclass(frozen=True, eq=False)
class ParetoSet:
    """The scored panels that none beats in both cost and search score, cheapest first."""

    snapshot: SearchSnapshot
    panels: tuple[Candidate, ...]  # one for each point of `snapshot.front`

    @property
    def costs(self) -> np.ndarray:
        return self.snapshot.costs[self.snapshot.front]

    @property
    def scores(self) -> np.ndarray:
        return self.snapshot.scores[self.snapshot.front]

    def within(self, budget: int) -> Candidate:
        """The best panel that costs no more than the budget, or else the cheapest."""
        return self.panels[max(int(np.searchsorted(self.costs, budget, "right")) - 1, 0)]


def non_dominated(costs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The positions of the front's points, cheapest first."""
    order = np.lexsort((-scores, costs))
    ordered = scores[order]
    return order[ordered > np.maximum.accumulate(np.append(-np.inf, ordered))[:-1]]


def pareto_set(scored: Scored, tariff: Tariff) -> ParetoSet:
    """Of the panels that this tariff offers, at its prices. It need not be the search's."""
    pricing, names = tariff.pricing(scored.names), np.array(scored.names, object)
    offered = ~masks_of(scored.genomes)[:, ~pricing.available].any(axis=1)
    genomes, scores = scored.genomes[offered], scored.scores[offered]
    costs = pricing.costs(masks_of(genomes))
    front = non_dominated(costs, scores)
    panels = (
        Candidate(tuple(names[masks_of(genome)]), tuple(tunings_of(genome).tolist()))
        for genome in genomes[front]
    )
    return ParetoSet(SearchSnapshot(costs, scores, front), tuple(panels))


def search_panels(
    space: SearchSpace, budget: int, seed: int, known: Scored | None = None, *, live: bool = True
) -> Work[Scored]:
    """Score at most `budget` candidates. `known` scores of the same rows save work."""
    usable = known if known and known.names == space.names else None
    archive = Archive(space.score, space.scorer.batch_size, usable)
    search = PanelSearch(archive, space, budget, np.random.default_rng(seed))
    shown = 0
    for _ in search.run():
        snapshot = None
        if live and len(archive) > shown:
            shown = len(archive) + min(len(archive), budget // SNAPSHOTS)
            costs, losses = search.objectives()[1].T
            snapshot = SearchSnapshot(costs, -losses, non_dominated(costs, -losses))
        yield Progress(len(archive) / budget, snapshot=snapshot)
    return Scored(space.names, *archive.everything())
