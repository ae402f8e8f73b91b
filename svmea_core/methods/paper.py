"""The paper's NSGA-II selection of attributes, C and gamma, and its two baselines."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.random import Generator
from sklearn.utils.validation import check_scalar

from svmea_core.evaluation.splits import assign_folds
from svmea_core.evolution import nsga2
from svmea_core.evolution.genetic import mates, never_empty, succeed
from svmea_core.evolution.operators import bit_flip, one_point_crossover
from svmea_core.methods.estimator import MethodClassifier
from svmea_core.panels.scoring import Scorer
from svmea_core.svm.classifier import class_scores
from svmea_core.svm.crossval import CrossValidator
from svmea_core.svm.fitting import Training
from svmea_core.svm.machine import fit_machine
from svmea_core.svm.schemes import vote
from svmea_core.svm.spec import SvmSpec
from svmea_core.work import Progress, Work, portion

C_BITS, C_RANGE = 19, (0.03125, 32.0)
GAMMA_BITS, GAMMA_RANGE = 17, (0.00003052, 8.0)
TUNING_BITS = C_BITS + GAMMA_BITS


@dataclass(frozen=True, eq=False)
class Solution:
    """`search_score` is the accuracy on the rows that guided the search, so it is optimistic."""

    attributes: np.ndarray  # a mask
    C: float
    gamma: float
    search_score: float


def decode(chromosomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The attribute masks, Cs and gammas. Each number's bits are spread evenly over its range."""

    def number(bits: np.ndarray, low: float, high: float) -> np.ndarray:
        places = 2 ** np.arange(bits.shape[1])[::-1]
        return low + (high - low) * (bits @ places) / places.sum()

    masks, c_bits, gamma_bits = np.split(chromosomes, [-TUNING_BITS, -GAMMA_BITS], axis=1)
    return masks, number(c_bits, *C_RANGE), number(gamma_bits, *GAMMA_RANGE)


class _Judge:
    """The accuracy of RBF SVMs on the rows whose fold is not -1."""

    def __init__(self, training: Training, folds: np.ndarray) -> None:
        self._training, self._scored = training, folds >= 0
        labels, weights, k = training.cohort.labels, training.class_weights, len(training.counts)
        self._validator = CrossValidator(training.X, labels, k, folds, weights, SvmSpec())

    def __call__(self, masks: np.ndarray, Cs: np.ndarray, gammas: np.ndarray) -> Work[np.ndarray]:
        training, labels = self._training, self._training.cohort.labels[self._scored]
        size, accuracies = Scorer(training).batch_size, np.empty(len(Cs))
        for start in range(0, len(Cs), size):
            batch = slice(start, start + size)
            columns = masks[batch, training.encoder.owners]
            decisions = self._validator.decisions(columns, Cs[batch], gammas[batch])
            hits = vote("ovo", decisions[:, self._scored], len(training.counts)) == labels
            accuracies[batch] = np.average(hits, axis=1, weights=training.class_weights[labels])
            yield Progress(start / len(Cs))
        return accuracies.round(12)  # so that equal counts of hits tie whichever rows they fall on


@dataclass(kw_only=True, repr=False, eq=False)
class _SelectedSVM(MethodClassifier):
    def _keep(self, training: Training, solution: Solution) -> np.ndarray:
        """Fit the solution on all training rows."""
        self.solution_, self.encoder_ = solution, training.encoder
        self.machine_ = fit_machine(
            training.X[:, solution.attributes[training.encoder.owners]],
            training.cohort.labels,
            len(training.counts),
            SvmSpec(C=solution.C, gamma=solution.gamma),
            training.class_weights,
        )
        return solution.attributes

    def _scores(self, values: np.ndarray) -> np.ndarray:
        X = self.encoder_.transform(values)[:, self.attributes_[self.encoder_.owners]]
        return class_scores("ovo", self.machine_.decision(X), len(self.classes_))


@dataclass(kw_only=True, repr=False, eq=False)
class GridSearchSVM(_SelectedSVM):
    """An RBF SVM on all attributes, tuned on a grid.

    C and gamma are the best powers of two in the paper's ranges, by five-fold cross-validation.

    Parameters
    ----------
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    solution_, machine_
        The attributes, C and gamma that predict, and their SVM.
    """

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        powers = (np.arange(low, high + 1) for low, high in np.log2([C_RANGE, GAMMA_RANGE]).round())
        Cs, gammas = (2 ** axis.ravel() for axis in np.meshgrid(*powers, indexing="ij"))
        masks = np.ones((len(Cs), len(training.cohort.attributes)), bool)
        scores = yield from _Judge(training, training.folds)(masks, Cs, gammas)
        best = scores.argmax()
        return self._keep(training, Solution(masks[best], Cs[best], gammas[best], scores[best]))


@dataclass(kw_only=True, repr=False, eq=False)
class _ChromosomeSVM(_SelectedSVM):
    population: int = 20
    generations: int = 50
    crossover: float = 0.8
    mutation: float = 0.1

    def _start(self, training: Training, rng: Generator) -> tuple[np.ndarray, _Judge]:
        """Random chromosomes, and a judge that fits on half of the rows and scores the rest."""
        self._check_counts("population", "generations", least=2)
        for name in ("crossover", "mutation"):
            check_scalar(getattr(self, name), name, Real, min_val=0, max_val=1)
        cohort = training.cohort
        halves = assign_folds(cohort.labels, cohort.groups, 2, training.recipe.seed)
        bits = rng.random((self.population, len(cohort.attributes) + TUNING_BITS)) < 0.5
        return _repaired(bits, rng), _Judge(training, halves - 1)

    def _objectives(
        self, judge: _Judge, chromosomes: np.ndarray, generation: int
    ) -> Work[np.ndarray]:
        """Each chromosome's negated accuracy and its number of attributes."""
        masks, Cs, gammas = decode(chromosomes)
        start, end = (done / (self.generations + 1) for done in (generation, generation + 1))
        accuracies = yield from portion(judge(masks, Cs, gammas), start, end)
        return np.column_stack([-accuracies, masks.sum(axis=1)])

    def _breed(self, mothers: np.ndarray, fathers: np.ndarray, rng: Generator) -> np.ndarray:
        crossed = rng.random((len(mothers), 1)) < self.crossover
        children = np.where(crossed, one_point_crossover(mothers, fathers, rng), mothers)
        return _repaired(bit_flip(children, self.mutation, rng), rng)


def _repaired(chromosomes: np.ndarray, rng: Generator) -> np.ndarray:
    masks, tunings = np.split(chromosomes, [-TUNING_BITS], axis=1)
    return np.hstack([never_empty(masks, rng), tunings])


@dataclass(kw_only=True, repr=False, eq=False)
class NSGA2SVM(_ChromosomeSVM):
    """NSGA-II on accuracy and the number of attributes. The defaults are the paper's.

    Parameters
    ----------
    population, generations : int
        The size and length of the evolution.
    crossover, mutation : float
        The probability of crossover, and of flipping each bit.
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    solution_, machine_
        The most accurate solution, which predicts, and its SVM.
    front_
        The last generation's non-dominated solutions, most accurate first.
    n_generations_
        How many generations ran.
    """

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        population, judge = self._start(training, rng)
        objectives, size = (yield from self._objectives(judge, population, 0)), self.population
        for generation in range(self.generations + 1):
            kept = nsga2.survivors(objectives, size)
            population, objectives = population[kept], objectives[kept]
            on_front = nsga2.ranks(objectives) == 0
            if on_front.all() or generation == self.generations:
                break
            pool = nsga2.parents(population, size // 2, rng)
            mothers, fathers = pool[rng.integers(len(pool), size=(2, size))]
            children = self._breed(mothers, fathers, rng)
            population = np.vstack([population, children])
            judged = yield from self._objectives(judge, children, generation + 1)
            objectives = np.vstack([objectives, judged])
        front = map(Solution, *decode(population[on_front]), -objectives[on_front, 0], strict=True)
        self.front_ = tuple(sorted(front, key=lambda solution: -solution.search_score))
        self.n_generations_ = generation
        return self._keep(training, self.front_[0])


@dataclass(kw_only=True, repr=False, eq=False)
class GeneticSVM(_ChromosomeSVM):
    """The paper's single-objective baseline, on the same chromosome as `NSGA2SVM`.

    Parameters
    ----------
    population, generations : int
        The size and length of the evolution.
    crossover, mutation : float
        The probability of crossover, and of flipping each bit.
    accuracy_weight : float
        The fitness is this × accuracy + (1 − this) / the number of attributes.
    balanced, scaling, max_rows, random_state
        As in `MethodClassifier`.

    Attributes
    ----------
    solution_, machine_
        The attributes, C and gamma that predict, and their SVM.
    """

    accuracy_weight: float = 0.8

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        check_scalar(self.accuracy_weight, "accuracy_weight", Real, min_val=0, max_val=1)
        population, judge = self._start(training, rng)
        fitness = self._fitness((yield from self._objectives(judge, population, 0)))
        for generation in range(1, self.generations + 1):
            mothers, fathers = mates(population, fitness, rng)
            children = self._breed(mothers, fathers, rng)
            merit = self._fitness((yield from self._objectives(judge, children, generation)))
            population, fitness = succeed(population, fitness, children, merit)
        best = decode(population[:1])
        accuracy = yield from portion(judge(*best), 1, 1)
        return self._keep(training, *map(Solution, *best, accuracy, strict=True))

    def _fitness(self, objectives: np.ndarray) -> np.ndarray:
        weight = self.accuracy_weight
        return weight * -objectives[:, 0] + (1 - weight) / objectives[:, 1]
