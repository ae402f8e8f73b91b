"""The book's two prototype classifiers, which learn from the true labels with no SVM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import get_args

import numpy as np
from numpy.random import Generator
from sklearn.utils.validation import check_scalar

from svmea_core.data.cohort import Cohort
from svmea_core.errors import check_choice
from svmea_core.evaluation.splits import subsample
from svmea_core.evolution.chromodynamics import Radii, chromodynamics
from svmea_core.evolution.hill_climbing import climb
from svmea_core.methods.estimator import MethodClassifier
from svmea_core.prototypes import kernels
from svmea_core.prototypes.extraction import MOST_ROWS, learn_from_labels
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.prototypes.selection import SHORT_RUN
from svmea_core.prototypes.settings import PLAIN, Credit
from svmea_core.prototypes.space import Space
from svmea_core.svm.fitting import Training
from svmea_core.work import Progress, Work

REACH = 0.5  # of the spread: a patient's pull on a prototype falls by e over this distance


def nearness(model: PrototypeModel, values: np.ndarray, n_classes: int) -> np.ndarray:
    """(patients, classes) how much nearer each class is than the nearest of the others."""
    distances = model.distances(values)
    # No distance is above 1, so a class without a prototype is never the nearest.
    own = [distances[:, model.labels == c].min(axis=1, initial=2.0) for c in range(n_classes)]
    by_class = np.column_stack(own)
    first, second = np.sort(by_class, axis=1)[:, :2].T[:, :, None]
    return np.where(by_class == first, second, first) - by_class


@dataclass(kw_only=True, repr=False, eq=False)
class _PrototypeClassifier(MethodClassifier):
    climbs: int = 0

    def _scores(self, values: np.ndarray) -> np.ndarray:
        return nearness(self.prototypes_, values, len(self.classes_))

    def _keep(self, prototypes: PrototypeModel) -> np.ndarray:
        self.prototypes_ = prototypes
        return prototypes.cares.max(axis=0)


@dataclass(kw_only=True, repr=False, eq=False)
class CoevolutionClassifier(_PrototypeClassifier):
    """Cooperative coevolution of one prototype per class.

    Parameters
    ----------
    population, generations : int
        The size and length of the evolution.
    credit : str
        Whether an individual gets the "best", "mean" or "worst" result of its teams.
    climbs : int
        The attribute masks that a hill climber tries; 0 keeps every attribute.
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    prototypes_
        The fitted prototypes.
    """

    population: int = PLAIN.population
    generations: int = PLAIN.generations
    credit: Credit = PLAIN.credit

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        check_choice("credit", self.credit, get_args(Credit))
        settings = replace(
            PLAIN,
            population=self.population,
            generations=self.generations,
            credit=self.credit,
            climbs=self.climbs,
        )
        cohort, seed = _as_weighted(training, rng), training.recipe.seed
        return self._keep((yield from learn_from_labels(cohort, settings, seed, self.scaling)))


def _as_weighted(training: Training, rng: Generator) -> Cohort:
    """Coevolution counts rows, so each class gets as many rows as its weight stands for."""
    cohort = training.cohort
    room = min(1, (MOST_ROWS - len(cohort.classes)) / len(cohort))
    counts = np.ceil(cohort.counts * training.class_weights * room - 1e-6).astype(int)
    members = [rng.permutation(np.flatnonzero(cohort.labels == c)) for c in range(len(counts))]
    return cohort.take(np.concatenate(list(map(np.resize, members, counts, strict=True))))


class _Crowd:
    """The landscape of chromodynamics: patients pull a prototype of their class and push others."""

    def __init__(self, space: Space, cohort: Cohort, weights: np.ndarray, mask: np.ndarray) -> None:
        self.space, self.labels, self.pulls = space, cohort.labels, weights[cohort.labels]
        self.push = 1 / max(len(np.unique(self.labels)) - 1, 1)  # the mean of the rivals'
        self.rows = space.encode(cohort.values)
        self.patients = np.ascontiguousarray(self.rows.T)
        self.weights = (space.even_weights * mask)[space.owners].astype(np.float32)
        gaps = self.rows.copy()
        for label in np.unique(self.labels):
            gaps[self.labels == label] -= np.median(gaps[self.labels == label], axis=0)
        self.strides = np.where(space.nominal, 1.0, np.abs(gaps).mean(axis=0).clip(0.02))
        self.spread = max(float((np.abs(gaps) @ self.weights).mean()), 0.01)

    def repair(self, genes: np.ndarray) -> np.ndarray:
        return self.space.repaired(genes, np.zeros_like(genes[0]), np.ones_like(genes[0]))

    def fitness(self, genes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        near = np.exp(kernels.distances(self.patients, genes, self.weights) / -REACH / self.spread)
        return np.where(kinds[:, None] == self.labels, near, -self.push * near) @ self.pulls

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return kernels.distances(np.ascontiguousarray(b.T), a, self.weights) / self.spread


@dataclass(kw_only=True, repr=False, eq=False)
class ChromodynamicsClassifier(_PrototypeClassifier):
    """Genetic chromodynamics: training rows mate and merge until a few prototypes are left.

    Parameters
    ----------
    population, generations : int
        The size and length of the evolution.
    crowding : bool
        A child replaces the worst individual within the replacement radius.
    mating_radius, merging_radius, replacement_radius : float
        In multiples of the mean distance of a row from its class's median.
    climbs : int
        The attribute masks that a hill climber tries; 0 keeps every attribute.
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    prototypes_
        The fitted prototypes.
    """

    population: int = 100
    generations: int = 60
    crowding: bool = False
    mating_radius: float = 1.3
    merging_radius: float = 0.7
    replacement_radius: float = 1.0

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        self._check_counts("population", "generations")
        self._check_counts("climbs", least=0)
        for name in ("mating_radius", "merging_radius", "replacement_radius"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        cohort, aside = training.cohort, training.folds == 1
        taught, checked = cohort.take(~aside), cohort.take(aside)

        def score(mask: np.ndarray) -> float:
            *_, last = islice(self._evolve(training, taught, mask), SHORT_RUN)
            hits = _model(training, mask, *last).predict(checked.values) == checked.labels
            return float(hits @ training.class_weights[checked.labels])

        mask, steps = np.ones(len(cohort.attributes), bool), self.climbs + 1
        for tried, peak in enumerate(islice(climb(score, len(mask), rng), self.climbs)):
            mask = peak.mask
            yield Progress(tried / steps)
        generations = self._evolve(training, cohort, mask)
        for generation in range(self.generations):
            last = next(generations)
            yield Progress((self.climbs + generation / self.generations) / steps)
        return self._keep(_model(training, mask, *last))

    def _evolve(
        self, training: Training, cohort: Cohort, mask: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        seed = training.recipe.seed  # one for all masks, so that luck separates them less
        crowd = _Crowd(_space(training), cohort, training.class_weights, mask)
        start = subsample(cohort.labels, self.population, seed)
        replacement = self.replacement_radius if self.crowding else None
        return chromodynamics(
            crowd,
            crowd.rows[start],
            cohort.labels[start],
            Radii(self.mating_radius, self.merging_radius, replacement),
            min(0.5, 3 / len(mask)),
            crowd.strides,
            np.random.default_rng(seed),
        )


def _space(training: Training) -> Space:
    return Space(Scale(training.cohort.attributes, training.encoder))


def _model(
    training: Training, mask: np.ndarray, genes: np.ndarray, labels: np.ndarray
) -> PrototypeModel:
    space = _space(training)
    model = space.model(labels, genes, space.even_weights)
    return replace(model, cares=model.cares & mask)
