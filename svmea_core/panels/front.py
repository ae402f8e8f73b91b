"""One search from start to finish: training rows in, a front of fitted panels out."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.archive import Archive, Scored
from svmea_core.panels.scoring import Scorer, masks_of, tunings_of
from svmea_core.panels.screening import MOST_ATTRIBUTES, relevance, screen
from svmea_core.panels.search import PanelSearch
from svmea_core.panels.settings import Effort
from svmea_core.svm.fitting import fit_model, prepare
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Progress, Work

MOST_PANELS = 20
# Beyond this many rows, fitting the panels outweighs the search, so half as many are kept.
LARGE_ROWS = 10_000
LEAST_GAIN = 0.001  # a dearer panel must add this much search score to be worth listing
TOLERANCE = 0.01  # the recommendation gives up at most this much search score
SEARCH_SHARE = 0.9  # of the time; fitting the panels takes the rest


@dataclass(frozen=True, eq=False)
class FittedPanel:
    model: Model
    cost: int
    search_score: float


@dataclass(frozen=True, eq=False)
class Front:
    """Panels from cheapest to dearest, each with a higher search score than the one before."""

    panels: tuple[FittedPanel, ...]
    scored: Scored

    @property
    def recommended(self) -> int:
        return recommend(np.array([panel.search_score for panel in self.panels]))

    def within(self, budget: int) -> int:
        """The best panel that costs no more than the budget, or else the cheapest."""
        return max(sum(panel.cost <= budget for panel in self.panels) - 1, 0)


@dataclass(frozen=True, eq=False)
class SearchSnapshot:
    """The cost and search score of every panel tried so far, and which are on the front."""

    costs: np.ndarray
    scores: np.ndarray
    front: np.ndarray


def recommend(rising_scores: np.ndarray) -> int:
    """The cheapest panel whose search score is within a point of the best."""
    return int(np.argmax(rising_scores >= rising_scores[-1] - TOLERANCE))


def non_dominated(costs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The positions of the front's points, cheapest first."""
    order = np.lexsort((-scores, costs))
    ordered = scores[order]
    return order[np.append(True, ordered[1:] > np.maximum.accumulate(ordered)[:-1])]


def shortlist(costs: np.ndarray, scores: np.ndarray, most: int = MOST_PANELS) -> np.ndarray:
    """The front without its smallest steps, so that it stays short enough to read."""
    kept = non_dominated(costs, scores)
    while len(kept) > 1:
        gains = np.diff(scores[kept])
        if gains.min() >= LEAST_GAIN and len(kept) <= most:
            break
        kept = np.delete(kept, gains.argmin() + 1)
    return kept


def find_front(
    cohort: Cohort, tariff: Tariff, recipe: Recipe, effort: Effort, known: Scored | None = None
) -> Work[Front]:
    """Screen, search and fit, looking at no row but the cohort's."""
    training = prepare(cohort, recipe, effort.rows)
    if len(cohort.attributes) > MOST_ATTRIBUTES:
        cohort = cohort.select(screen(training, tariff))
        training = prepare(cohort, recipe, effort.rows)
    scorer = Scorer(training)
    archive = Archive(
        scorer, scorer.batch_size, known if known and known.names == cohort.names else None
    )
    search = PanelSearch(
        archive,
        tariff.pricing(cohort.names),
        relevance(training),
        effort.candidates,
        np.random.default_rng(recipe.seed),
    )
    shown = 0
    for _ in search.run():
        snapshot = None
        if len(archive) > shown:
            shown = len(archive) + min(len(archive), effort.candidates // 25)
            snapshot = _snapshot(search.objectives()[1])
        yield Progress(SEARCH_SHARE * len(archive) / effort.candidates, snapshot=snapshot)
    genomes, objectives = search.objectives()
    final, panels = _snapshot(objectives), []
    chosen = shortlist(final.costs, final.scores, MOST_PANELS // (1 + (len(cohort) > LARGE_ROWS)))
    for done, index in enumerate(chosen):
        yield Progress(SEARCH_SHARE + (1 - SEARCH_SHARE) * done / len(chosen), snapshot=final)
        names = [cohort.names[column] for column in np.flatnonzero(masks_of(genomes[index]))]
        model = fit_model(cohort.select(names), recipe, *tunings_of(genomes[index]).tolist())
        panels.append(FittedPanel(model, int(final.costs[index]), float(final.scores[index])))
    return Front(tuple(panels), Scored(cohort.names, *archive.everything()))


def _snapshot(objectives: np.ndarray) -> SearchSnapshot:
    costs, scores = objectives[:, 0], -objectives[:, 1]
    return SearchSnapshot(costs, scores, non_dominated(costs, scores))
