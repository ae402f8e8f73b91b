"""The book's evolutionary SVM, which evolves the primal solution and so can take any kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Real
from typing import Literal

import numpy as np
from numpy.random import Generator
from sklearn.utils.validation import check_scalar

from svmea_core.errors import InputError
from svmea_core.evolution.genetic import mates, never_empty, succeed
from svmea_core.evolution.operators import (
    bit_flip,
    gaussian_mutation,
    intermediate_crossover,
    uniform_crossover,
)
from svmea_core.methods.estimator import MethodClassifier
from svmea_core.svm.classifier import class_scores, spec_of
from svmea_core.svm.fitting import Training
from svmea_core.svm.kernels import kernel_matrix
from svmea_core.svm.schemes import task_codes
from svmea_core.svm.spec import Kernel, Scheme
from svmea_core.work import Progress, Work, portion

KernelFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]

LAST_STEP = 0.03  # the mutation's scale shrinks from 1 to this
CHUNK_GENERATIONS = 15
ATTRIBUTE_PRICE = 0.1  # using every attribute raises the objective by this share


@dataclass(frozen=True, eq=False)
class Basis:
    """What coefficients multiply: the columns, or with a kernel its values at some landmarks."""

    centre: np.ndarray  # stands in for a column that is left out
    kernel: KernelFunction | None
    landmarks: np.ndarray

    def __call__(self, X: np.ndarray, columns: np.ndarray) -> np.ndarray:
        X = np.where(columns, X, self.centre)
        if self.kernel is None:
            return X
        values = np.asarray(self.kernel(X, np.where(columns, self.landmarks, self.centre)), float)
        if values.shape != (len(X), len(self.landmarks)) or not np.isfinite(values).all():
            raise InputError(
                "The kernel must return a finite number for every pair of rows: given arrays of "
                f"{len(X)} and {len(self.landmarks)} rows, one of that shape."
            )
        return values

    def root(self, columns: np.ndarray) -> np.ndarray:
        """R such that the margin term is ½ |coefficients · R|². Its columns are orthogonal.

        Eigenvalues count by their size, or an indefinite kernel would have no minimum.
        """
        if self.kernel is None:
            return np.eye(len(columns))
        gram = self(self.landmarks, columns)
        eigenvalues, vectors = np.linalg.eigh(gram + gram.T)
        return vectors * np.sqrt(np.abs(eigenvalues) / 2)


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """One two-class machine, over the scaled columns."""

    basis: Basis
    columns: np.ndarray
    coefficients: np.ndarray
    intercept: float

    def decision(self, X: np.ndarray) -> np.ndarray:
        return self.basis(X, self.columns) @ self.coefficients + self.intercept


class _Primal:
    """½ |w|² + Σ cost × slack. An individual is its genes, then one 0 or 1 per attribute.

    The genes are the coefficients and the intercept, along axes on which the objective curves
    about equally. One scale of mutation then suits them all.
    """

    def __init__(
        self, basis: Basis, X: np.ndarray, sides: np.ndarray, costs: np.ndarray, owners: np.ndarray
    ) -> None:
        self.basis, self.X, self.sides, self.costs, self.owners = basis, X, sides, costs, owners
        everything = np.ones(len(owners), bool)
        design, root = basis(X, everything), basis.root(everything)
        mean = np.average(design, axis=0, weights=costs)
        curvature = root @ root.T + 0.3 * ((design - mean).T * costs) @ (design - mean)
        eigenvalues, vectors = np.linalg.eigh(curvature)
        kept = eigenvalues > 1e-10 * eigenvalues[-1]
        self.axes = (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T * np.sqrt(costs.sum())
        self.genes = len(self.axes) + 1
        self.mean = mean
        self.use(np.arange(len(X)), costs)

    def use(self, rows: np.ndarray, costs: np.ndarray) -> None:
        """From now on judge by these rows, whose slacks have these costs."""
        self.rows, self._costs = rows, costs
        self._terms = lru_cache(32)(self._work_out_terms)

    def fitness(self, population: np.ndarray) -> np.ndarray:
        genes, masks = population[:, : self.genes], population[:, self.genes :] > 0
        keys = list(map(bytes, masks))
        objectives = np.empty(len(population))
        for key in set(keys):
            alike = [index for index, each in enumerate(keys) if each == key]
            margins, norms = (genes[alike] @ term for term in self._terms(key))
            slacks = np.maximum(1 - margins, 0)
            objectives[alike] = (norms * norms).sum(axis=1) / 2 + slacks @ self._costs
        return -objectives * (1 + ATTRIBUTE_PRICE * masks.mean(axis=1))

    def hyperplane(self, individual: np.ndarray) -> Hyperplane:
        columns = (individual[self.genes :] > 0)[self.owners]
        coefficients = individual[1 : self.genes] @ self.axes
        intercept = float(individual[0] - coefficients @ self.mean)
        if self.basis.kernel is None:  # a column left out is a constant, so its weight is 0
            intercept += coefficients[~columns] @ self.basis.centre[~columns]
            coefficients = coefficients * columns
        return Hyperplane(self.basis, columns, coefficients, intercept)

    def _work_out_terms(self, mask: bytes) -> tuple[np.ndarray, np.ndarray]:
        """What the genes multiply to give the rows' margins and the margin term's vector."""
        columns = np.frombuffer(mask, bool)[self.owners]
        design = self.axes @ (self.basis(self.X[self.rows], columns) - self.mean).T
        norms = self.axes @ self.basis.root(columns)
        margins = np.vstack([np.ones(len(self.rows)), design]) * self.sides[self.rows]
        return margins, np.vstack([np.zeros(norms.shape[1]), norms])


def next_chunk(
    sides: np.ndarray, costs: np.ndarray, kept: np.ndarray, size: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows kept, refilled at random to half of `size` on each side, and their slacks' costs.

    A row drawn at random stands for those of its side that were not drawn, and costs as much.
    """
    rows, weighted = [kept], [costs[kept]]
    for side in (-1, 1):
        others = np.setdiff1d(np.flatnonzero(sides == side), kept)
        drawn = rng.permutation(others)[: max(size // 2 - (sides[kept] == side).sum(), 1)]
        rows.append(drawn)
        weighted.append(costs[drawn] * len(others) / max(len(drawn), 1))
    return np.concatenate(rows), np.concatenate(weighted)


@dataclass(kw_only=True, repr=False, eq=False)
class EvolutionarySVM(MethodClassifier):
    """An SVM whose weights and intercept are evolved.

    Parameters
    ----------
    C, gamma, degree, coef0, scheme
        As in `SVMClassifier`.
    kernel : str or callable
        Any function of two arrays of scaled rows that returns their matrix of values. It need not
        be positive definite.
    population, generations : int
        The size and length of the evolution.
    landmarks : int
        Except with "linear", the weights are those of an expansion over this many training rows.
    chunk_size : int, optional
        About so many rows are judged at a time.
    select_attributes : bool
        A mask evolves along with the weights.
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    hyperplanes_
        One per two-class task.
    """

    C: float = 1.0
    kernel: Kernel | KernelFunction = "linear"
    gamma: float | Literal["scale", "auto"] = "scale"
    degree: int = 3
    coef0: float = 0.0
    scheme: Scheme = "ovo"
    population: int = 40
    generations: int = 200
    landmarks: int = 60
    chunk_size: int | None = None
    select_attributes: bool = False

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        self._check_counts("population", "generations", "landmarks")
        if self.chunk_size is not None:
            self._check_counts("chunk_size", least=4)
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        named = {"kernel": "rbf"} if callable(self.kernel) else {}
        spec = spec_of(self.get_params(deep=False) | named, training.X)
        kernel = self.kernel if callable(self.kernel) else partial(kernel_matrix, spec)
        labels, owners = training.cohort.labels, training.encoder.owners
        tasks, hyperplanes = task_codes(self.scheme, len(training.counts))[:, labels], []
        for done, sides in enumerate(tasks):
            # A pair of classes that are both absent from training has nothing to tell apart.
            rows = np.flatnonzero(sides) if sides.any() else np.zeros(1, np.intp)
            X, costs = training.X[rows], self.C * training.class_weights[labels[rows]]
            chosen = next_chunk(sides[rows], costs, rows[:0], self.landmarks, rng)[0]
            landmarks = X[chosen] if len(chosen) else X
            basis = Basis(X.mean(axis=0), None if self.kernel == "linear" else kernel, landmarks)
            evolving = self._evolve(_Primal(basis, X, sides[rows], costs, owners), rng)
            share = done / len(tasks), (done + 1) / len(tasks)
            hyperplanes.append((yield from portion(evolving, *share)))
        self.encoder_, self.hyperplanes_ = training.encoder, tuple(hyperplanes)
        return np.bincount(owners, np.any([each.columns for each in hyperplanes], axis=0)) > 0

    def _evolve(self, primal: _Primal, rng: Generator) -> Work[Hyperplane]:
        size, attributes = self.population, primal.owners[-1] + 1
        masks = rng.random((size, attributes)) < (0.8 if self.select_attributes else 1)
        stride = primal.genes**-0.5
        population = np.hstack(
            [rng.normal(0, stride, (size, primal.genes)), never_empty(masks, rng)]
        )
        fitness, champions = primal.fitness(population), []
        chunk = self.chunk_size if self.chunk_size and self.chunk_size < len(primal.X) else 0
        for generation, step in enumerate(np.geomspace(1, LAST_STEP, self.generations)):
            if chunk and generation % CHUNK_GENERATIONS == 0:
                champions.append(population[0])
                kept = _nearest_margin(primal, population[0], chunk // 2 if generation else 0)
                primal.use(*next_chunk(primal.sides, primal.costs, kept, chunk, rng))
                fitness = primal.fitness(population)
            mothers, fathers = mates(population, fitness, rng)
            children = self._breed(mothers, fathers, primal.genes, step * stride, rng)
            population, fitness = succeed(population, fitness, children, primal.fitness(children))
            yield Progress(generation / self.generations)
        primal.use(np.arange(len(primal.X)), primal.costs)
        finalists = np.vstack([population[0], *champions])
        return primal.hyperplane(finalists[primal.fitness(finalists).argmax()])

    def _breed(
        self, mothers: np.ndarray, fathers: np.ndarray, genes: int, scale: float, rng: Generator
    ) -> np.ndarray:
        weights = intermediate_crossover(mothers[:, :genes], fathers[:, :genes], rng)
        weights = gaussian_mutation(weights, 0.5, scale, rng)
        masks = mothers[:, genes:] > 0
        if self.select_attributes:
            masks = uniform_crossover(masks, fathers[:, genes:] > 0, rng)
            masks = never_empty(bit_flip(masks, 0.1 / masks.shape[1], rng), rng)
        return np.hstack([weights, masks])

    def _scores(self, values: np.ndarray) -> np.ndarray:
        X = self.encoder_.transform(values)
        decisions = np.column_stack([each.decision(X) for each in self.hyperplanes_])
        return class_scores(self.scheme, decisions, len(self.classes_))


def _nearest_margin(primal: _Primal, individual: np.ndarray, count: int) -> np.ndarray:
    """Of the rows in use, those nearest the margin: up to half of `count` on each side."""
    rows = primal.rows
    margins = primal.hyperplane(individual).decision(primal.X[rows]) * primal.sides[rows]
    rows = rows[np.argsort(np.abs(margins - 1), kind="stable")]
    return np.concatenate([rows[primal.sides[rows] == side][: count // 2] for side in (-1, 1)])
