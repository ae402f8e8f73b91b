"""The two ways to improve a set of prototypes: coevolution and local refinement."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from svmea_core.evolution.coevolution import Archive, coevolve
from svmea_core.prototypes import kernels
from svmea_core.prototypes.plausibility import Plausibility
from svmea_core.prototypes.queries import Queries
from svmea_core.prototypes.settings import PrototypeSettings

SCORED = 1024  # the patients that score a team during coevolution
STEPS = 1600  # of gradient descent before rounding
ROUNDINGS = 4  # attributes are rounded in this many lots, and the rest make up for each lot
RATE = 0.08
SOFTENING = 0.5  # of the weights before a further refinement, so that new prototypes get a say
TIE = 1e-5  # distances this close, relatively, are equal but for rounding
_STEPS_PER_YIELD = 100
REFINEMENTS = STEPS // _STEPS_PER_YIELD + ROUNDINGS  # the drafts that `refine` yields


@dataclass(frozen=True, eq=False)
class Draft:
    """Prototypes while they are searched for."""

    labels: np.ndarray  # (prototypes,) int32
    genes: np.ndarray  # (prototypes, genes) float32
    weights: np.ndarray  # (attributes,)

    def take(self, kept: np.ndarray) -> Draft:
        return replace(self, labels=self.labels[kept], genes=self.genes[kept])


class Lesson:
    """The SVM's answers in the search space, shuffled, with the limits that prototypes obey."""

    def __init__(self, plausibility: Plausibility, queries: Queries, rng: Generator) -> None:
        space, self.plausibility = plausibility.space, plausibility
        self.space, self.limits, self.owners = space, plausibility.limits, space.owners
        batches = -(-len(queries.answers) // kernels.BATCH)
        order = np.resize(rng.permutation(len(queries.answers)), batches * kernels.BATCH)
        genes = space.encode(queries.values[order])
        self.patients = np.ascontiguousarray(genes.T)
        self.answers = queries.answers[order]
        self.real = order < len(queries.answers) - queries.synthetic
        self.batches = genes.reshape(batches, kernels.BATCH, -1).transpose(0, 2, 1).copy()
        # A gene's usual deviation sets the size of its steps.
        deviations = np.abs(genes[:SCORED] - np.median(genes[:SCORED], axis=0)).mean(axis=0)
        self.strides = np.where(space.nominal, 0.5, deviations.clip(0.05)).astype(np.float32)

    def blank(self, weighted: bool) -> Draft:
        """No prototypes yet, with attributes weighted by their deviation or else all alike."""
        weights = self.space.even_weights
        if weighted:
            weights = weights / self.strides[self.space.starts[:-1]] / np.sqrt(len(weights))
        return Draft(np.empty(0, np.int32), np.empty((0, len(self.owners)), np.float32), weights)

    def gene_weights(self, draft: Draft) -> np.ndarray:
        return draft.weights[self.owners].astype(np.float32)

    def distances(self, draft: Draft) -> np.ndarray:
        """(prototypes, patients), with ties turned against the SVM's answer.

        Categories make ties common, and a diagnosis won by the prototypes' order explains nothing.
        """
        distances = kernels.distances(self.patients, draft.genes, self.gene_weights(draft))
        return distances + (draft.labels[:, None] == self.answers) * (distances * TIE)

    def nearest(self, draft: Draft) -> np.ndarray:
        return self.distances(draft).argmin(axis=0)

    def hits(self, draft: Draft) -> np.ndarray:
        """Whether the prototypes give each patient the SVM's answer."""
        distances = kernels.distances(self.patients, draft.genes, self.gene_weights(draft))
        own, far = draft.labels[:, None] == self.answers, np.float32(1e30)
        right, wrong = (distances + far * ~own).min(axis=0), (distances + far * own).min(axis=0)
        return right + right * TIE < wrong

    def rounded(self, draft: Draft) -> Draft:
        genes = self.plausibility.rounded(draft.genes, draft.labels, draft.weights)
        return replace(draft, genes=genes)


@dataclass(frozen=True, eq=False)
class _Mirroring:
    """The problem that coevolution solves: one species per prototype, scored on agreement."""

    lesson: Lesson
    labels: np.ndarray
    weights: np.ndarray
    patients: np.ndarray

    def repair(self, species: int, genes: np.ndarray) -> np.ndarray:
        limits, label = self.lesson.limits, self.labels[species]
        return self.lesson.space.repaired(genes, limits.low[label], limits.high[label])

    def express(self, genes: np.ndarray) -> np.ndarray:
        return kernels.distances(self.patients, genes, self.weights)

    def score(self, traits: np.ndarray, species: int, teams: np.ndarray) -> np.ndarray:
        return team_agreement(traits, species, teams, self.labels, self.lesson.answers[:SCORED])


def team_agreement(
    traits: np.ndarray, species: int, teams: np.ndarray, labels: np.ndarray, answers: np.ndarray
) -> np.ndarray:
    """(individuals, teams) share of patients whose nearest prototype has the class in `answers`.

    `traits` holds every individual's distances, and `labels` each species' class.
    """
    own, far = labels[:, None] == answers, np.float32(1e30)
    members = traits[np.arange(len(labels)), teams]
    members[:, species] = far
    right, wrong = (members + far * ~own).min(axis=1), (members + far * own).min(axis=1)
    # A patient of the species' class is right below `low`, any other patient above `high`.
    low = np.where(own[species], np.where(right < wrong, np.inf, wrong), 0)
    high = np.where(~own[species] & (right < wrong), right, np.inf)
    tried = traits[species][:, None]
    return ((tried < low) | (tried > high)).sum(axis=2, dtype=np.uint16) / len(answers)


def evolve(
    lesson: Lesson, draft: Draft, added: np.ndarray, settings: PrototypeSettings, rng: Generator
) -> Iterator[Draft]:
    """Coevolve the draft's prototypes and a new one for each class in `added`, by generations."""
    labels = np.concatenate([draft.labels, added]).astype(np.int32)
    populations = np.empty((len(labels), settings.population, len(lesson.owners)), np.float32)
    populations[: len(draft.labels)] = draft.genes[:, None]
    for population, label in zip(populations[len(draft.labels) :], added, strict=True):
        members = np.flatnonzero(lesson.answers == label)
        population[:] = lesson.patients[:, rng.choice(members, len(population))].T
        if label not in draft.labels:
            population[0] = lesson.limits.typical[label]
        else:  # a twin changes no diagnosis, so the first team is as good as the draft
            population[: len(population) // 2] = draft.genes[draft.labels == label][0]

    scored = np.ascontiguousarray(lesson.patients[:, :SCORED])
    problem = _Mirroring(lesson, labels, lesson.gene_weights(draft), scored)
    rate = min(0.5, 3 / len(draft.weights))
    scale = np.where(lesson.space.nominal, 1.0, lesson.strides)
    archive = Archive(settings.archive)
    teams = coevolve(problem, populations, settings.credit, rate, scale, rng, archive)
    for team in islice(teams, settings.generations - 1):
        yield Draft(labels, team.genes, draft.weights)
    # Teams were scored on a sample, so the archived ones get a last hearing on every patient.
    finalists = [Draft(labels, team.genes, draft.weights) for team in (next(teams), *archive.teams)]
    yield max(finalists, key=lambda each: lesson.hits(each).sum())


def refine(lesson: Lesson, draft: Draft, rng: Generator) -> Iterator[Draft]:
    """Descend the soft-min loss in values and weights. The last draft yielded is fully rounded."""
    space, limits, labels = lesson.space, lesson.limits, draft.labels
    softening = SOFTENING if np.bincount(labels).max() > 1 else 1.0
    state = np.zeros((3, len(labels) + 1, len(lesson.owners)), np.float32)
    state[0] = np.vstack([draft.genes, np.log(lesson.gene_weights(draft) * softening)])
    genes, log_weights = state[0, :-1], state[0, -1]
    bounds = np.stack([limits.low[labels], limits.typical[labels], limits.high[labels]])
    answers = lesson.answers.reshape(-1, kernels.BATCH)
    free = np.ones(len(draft.weights), dtype=bool)

    def descend(rates: np.ndarray) -> Draft:
        order = np.resize(rng.permutation(len(answers)), len(rates))
        fixed = (labels, state, bounds, lesson.strides, space.starts, free)
        kernels.descend(lesson.batches, answers, order, rates, *fixed)
        return Draft(labels, genes.copy(), np.exp(log_weights[space.starts[:-1]], dtype=float))

    def made_plausible(draft: Draft) -> np.ndarray:
        """The genes rounded. One that had to be drawn in moves now, and may not go back."""
        plain, rounded = space.rounded(genes), lesson.rounded(draft).genes
        bounds[0] = np.where(rounded > plain, rounded, np.minimum(bounds[0], rounded))
        bounds[2] = np.where(rounded < plain, rounded, np.maximum(bounds[2], rounded))
        genes[:] = np.where(rounded == plain, genes, rounded)
        return rounded

    stretches = np.split(np.linspace(RATE, RATE / 4, STEPS), STEPS // _STEPS_PER_YIELD)
    for number, rates in enumerate(stretches):
        if number == len(stretches) * 3 // 4:  # early enough for the other genes to make up for it
            made_plausible(draft)
        draft = descend(rates)
        yield draft
    for lots_left in range(ROUNDINGS, 0, -1):
        # Round first where it does most harm, while most is left to make up for it.
        rounded = made_plausible(draft)
        harm = np.bincount(lesson.owners, np.abs(rounded - genes).sum(axis=0)) * draft.weights
        waiting = np.flatnonzero(free)
        lot = waiting[np.argsort(-harm[waiting], kind="stable")][: -(-len(waiting) // lots_left)]
        free[lot] = False
        genes[:] = np.where(free[lesson.owners], genes, rounded)
        draft = descend(np.linspace(RATE / 2, RATE / 50, _STEPS_PER_YIELD))
        yield draft
