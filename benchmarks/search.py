"""The search beside pymoo's NSGA-II, on scikit-learn or our solver, and beside a full sweep."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median

import moocore
import numpy as np
from joblib import Parallel, delayed
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from svmea_core import new_study
from svmea_core.data.tariff.prices import Pricing
from svmea_core.panels.archive import Archive
from svmea_core.panels.scoring import HIGHEST_TUNING, LOWEST_TUNING
from svmea_core.panels.search import PanelSearch
from svmea_core.panels.space import SearchSpace
from svmea_core.svm.fitting import Training
from svmea_core.svm.recipe import Recipe

SETS = ("pima_diabetes", "statlog_heart", "german_credit_numeric", "ionosphere")
CANDIDATES = 1000
SEEDS = range(5)
GIVE_UP = 50 * CANDIDATES


@dataclass(frozen=True)
class Arena:
    """The rows, folds and prices that both sides search on."""

    space: SearchSpace
    seed: int

    @property
    def training(self) -> Training:
        return self.space.scorer.training

    @property
    def pricing(self) -> Pricing:
        return self.space.orders.pricing

    def hypervolume(self, objectives: np.ndarray) -> float:
        """The area between the front, chance, and 1.1 times the cost of all tests."""
        whole = self.pricing.costs(self.pricing.available[None])[0]
        return float(moocore.hypervolume(objectives / [whole, 1], ref=[1.1, -0.5]))

    def search(self, archive: Archive, budget: int) -> PanelSearch:
        rng = np.random.default_rng([self.seed, budget])
        return PanelSearch(archive, self.space, budget, rng)


def arena(folder: Path, name: str, seed: int) -> Arena:
    costs = folder / f"{name}.costs.csv"
    study = new_study(folder / f"{name}.csv", costs=costs if costs.exists() else None)
    cohort = study.cohort.in_order()
    return Arena(SearchSpace.of(cohort, study.tariff, Recipe(seed=seed), len(cohort)), seed)


class PeerProblem(ElementwiseProblem):
    """One bit per attribute, and four each for C and gamma over svmea's ranges."""

    def __init__(self, arena: Arena) -> None:
        super().__init__(n_var=len(arena.pricing.own) + 8, n_obj=2, xl=0, xu=1, vtype=bool)
        self.arena = arena
        self.scored: list[list[float]] = []

    def _evaluate(self, bits: np.ndarray, out: dict, *args: object, **kwargs: object) -> None:
        mask, training = bits[:-8].astype(bool), self.arena.training
        steps = bits[-8:].reshape(2, 4) @ [1, 2, 4, 8] / 15
        log_c, log_gamma = LOWEST_TUNING + steps * (HIGHEST_TUNING - LOWEST_TUNING)
        score = 0.5
        if mask.any():
            columns = mask[training.encoder.owners]
            gamma = training.gammas(columns[None], log_gamma)[0]
            score = self.score(columns, 2**log_c, gamma)
        out["F"] = [float(self.arena.pricing.costs(mask[None])[0]), -score]
        self.scored.append(out["F"])

    def score(self, columns: np.ndarray, c: float, gamma: float) -> float:
        training = self.arena.training
        weights = dict(enumerate(training.class_weights))
        return cross_val_score(
            SVC(C=c, gamma=gamma, class_weight=weights),
            training.X[:, columns],
            training.cohort.labels,
            cv=PredefinedSplit(training.folds),
            scoring="balanced_accuracy",
        ).mean()


class OurSolverProblem(PeerProblem):
    """The same problem on svmea's solver, which leaves only the searches to differ."""

    def score(self, columns: np.ndarray, c: float, gamma: float) -> float:
        training = self.arena.training
        decisions = training.validator.decisions(columns[None], np.array([c]), np.array([gamma]))
        return balanced_accuracies(training, decisions)[0]


def peer_search(problem: PeerProblem) -> tuple[float, float]:
    """Its seconds, and the hypervolume of everything that it scored."""
    algorithm = NSGA2(
        40, BinaryRandomSampling(), crossover=TwoPointCrossover(), mutation=BitflipMutation()
    )
    start = time.process_time()
    minimize(problem, algorithm, ("n_eval", CANDIDATES), seed=problem.arena.seed)
    return time.process_time() - start, problem.arena.hypervolume(np.array(problem.scored))


def balanced_accuracies(training: Training, decisions: np.ndarray) -> np.ndarray:
    """Each candidate's mean over the folds, as cross_val_score computes it."""
    cells = 2 * training.folds + training.cohort.labels
    weights = 1 / np.bincount(cells)[cells] / len(np.unique(cells))
    return ((decisions[..., 0] > 0) == training.cohort.labels) @ weights


def time_to_reach(arena: Arena, goal: float) -> float:
    """The default search, continued with evolution if its 1,000 candidates were not enough."""
    scorer = arena.space.scorer
    archive = Archive(
        lambda genomes: balanced_accuracies(arena.training, scorer.decisions(genomes)),
        scorer.batch_size,
    )
    start = time.process_time()
    for budget in count(CANDIDATES, CANDIDATES):
        search = arena.search(archive, budget)
        for _ in search.run(may_sweep=budget == CANDIDATES):
            if arena.hypervolume(search.objectives()[1]) >= goal - 1e-12:
                return time.process_time() - start
        if budget >= GIVE_UP:
            break
    return np.inf


def race(folder: Path, name: str, seed: int, peer: type[PeerProblem]) -> tuple[float, float]:
    """CPU seconds of the peer and of svmea, each on one core."""
    with threadpool_limits(1):
        field = arena(folder, name, seed)
        field.space.score(np.ones((1, len(field.pricing.own) + 2), np.int8))  # loads the kernels
        peer_seconds, goal = peer_search(peer(field))
        return peer_seconds, time_to_reach(field, goal)


def speed(
    folder: Path, peer: type[PeerProblem] = PeerProblem, solver: str = "SVC"
) -> Iterator[tuple[str, str, float, float]]:
    """Of the five seeds, the one with the median ratio."""
    for name in SETS:
        races = Parallel(-1)(delayed(race)(folder, name, seed, peer) for seed in SEEDS)
        middle = sorted(races, key=lambda pair: pair[0] / pair[1])[len(races) // 2]
        yield f"To the peer's hypervolume, {name}", f"pymoo with {solver}", *middle


def own_gain(folder: Path) -> Iterator[tuple[str, str, float, float]]:
    """What the search gains by itself, without the solver's part."""
    return speed(folder, OurSolverProblem, "svmea's solver")


def quality(folder: Path) -> Iterator[tuple[str, float]]:
    """Forced evolution's share of the full sweep's hypervolume, as the median over the seeds."""
    for name in SETS[:2]:
        shares = []
        for seed in SEEDS:
            field, volumes = arena(folder, name, seed), []
            for budget, sweep in [(CANDIDATES, False), (GIVE_UP, True)]:
                search = field.search(Archive(field.space.score, 64), budget)
                list(search.run(may_sweep=sweep))
                volumes.append(field.hypervolume(search.objectives()[1]))
            shares.append(volumes[0] / volumes[1])
        yield f"Hypervolume of evolution against the full sweep, {name}", median(shares)
