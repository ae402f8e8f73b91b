"""Extract prototypes from an SVM: one per class, then more only while that clearly helps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from math import ceil

import numpy as np
from numpy.random import Generator

from svmea_core.data.cohort import Cohort
from svmea_core.data.scaling import Scaling, fit_encoder
from svmea_core.evaluation.splits import assign_folds, subsample
from svmea_core.prototypes import parsimony
from svmea_core.prototypes.derived import NO_NEEDS, Needs, find_formulas
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.prototypes.plausibility import Plausibility
from svmea_core.prototypes.queries import MOST_SYNTHETIC_VALUES, Queries, ask, synthesise
from svmea_core.prototypes.search import REFINEMENTS, TIE, Draft, Lesson, evolve, refine
from svmea_core.prototypes.selection import MOST_ATTRIBUTES, choose_attributes, screen, widened
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.prototypes.space import Space
from svmea_core.svm.model import Model
from svmea_core.work import Progress, Work, portion

MOST_ROWS = 4000
CONTESTED = 0.005  # the share of patients in a tie that puts their class first
CHECKING = 0.25  # further synthetic patients, as a share of those learnt from


@dataclass(frozen=True)
class TracePoint:
    """The search's own score after one generation or one round of refinement."""

    per_class: int
    refining: bool
    agreement: float


Trace = tuple[TracePoint, ...]


def extract(
    model: Model, training: Cohort, settings: PrototypeSettings, seed: int, needs: Needs = NO_NEEDS
) -> Work[PrototypeModel]:
    """Prototypes that mirror `model`, learnt from `training` alone. Snapshots are `Trace`s."""
    prototypes, _ = yield from extract_with_trace(model, training, settings, seed, needs)
    return prototypes


def extract_with_trace(
    model: Model, training: Cohort, settings: PrototypeSettings, seed: int, needs: Needs
) -> Work[tuple[PrototypeModel, Trace]]:
    """The same, with the course of the search. A class that the model never gives gets none."""
    training = training.select(model.names)
    taught, checked = yield from portion(question(model, training, settings, seed), 0, 0.1)
    scale = Scale(model.attributes, model.encoder)
    learning = _learn(scale, training, needs, taught, checked, settings, seed)
    return (yield from portion(learning, 0.1, 1))


def learn_from_labels(
    training: Cohort, settings: PrototypeSettings, seed: int, scaling: Scaling = "minmax"
) -> Work[PrototypeModel]:
    """Prototypes of the cohort's own labels. With no SVM there are no synthetic patients."""
    scale = Scale(training.attributes, fit_encoder(training.values, training.attributes, scaling))
    sample = training.take(subsample(training.labels, MOST_ROWS, seed))
    real = Queries(sample.values, sample.labels.astype(np.int32))
    prototypes, _ = yield from _learn(scale, training, NO_NEEDS, real, real, settings, seed)
    return prototypes


def question(
    model: Model, training: Cohort, settings: PrototypeSettings, seed: int
) -> Work[tuple[Queries, Queries]]:
    """The patients to learn from, and other synthetic ones to check additions on."""
    if settings.approach == "decompositional":
        training = training.take(np.isin(training.rows, model.support_rows))
    values = model.values_of(training.take(subsample(training.labels, MOST_ROWS, seed)))
    answers = yield from portion(ask(model.predict, values), 0, 0.3)
    real = Queries(values, answers)
    count = min(settings.synthetic, MOST_SYNTHETIC_VALUES // values.shape[1])
    if not count:
        return real, real
    further, rng = ceil(CHECKING * count), np.random.default_rng([seed, 1])
    values = synthesise(real.values, real.answers, count + further, rng)
    answers = yield from portion(ask(model.predict, values), 0.3, 1)
    taught = Queries(
        np.vstack([real.values, values[:count]]),
        np.concatenate([real.answers, answers[:count]]),
        count,
    )
    return taught, Queries(values[count:], answers[count:], further)


def _learn(
    scale: Scale,
    training: Cohort,
    needs: Needs,
    taught: Queries,
    checked: Queries,
    settings: PrototypeSettings,
    seed: int,
) -> Work[tuple[PrototypeModel, Trace]]:
    """Narrow the attributes where needed or asked for, then search. `training` sets the limits."""
    rng = np.random.default_rng(seed)
    training = training.take(subsample(training.labels, MOST_ROWS, seed))
    if len(scale.attributes) > MOST_ATTRIBUTES:
        mask, start = screen(scale, taught), 0.0
    elif settings.climbs:
        inner, start = (taught, checked), 0.7
        if not checked.synthetic:  # a third of the real rows must serve to judge the masks
            aside = assign_folds(taught.answers, np.arange(len(taught.answers)), 3, seed) == 0
            inner = taught.take(~aside), taught.take(aside)
        choosing = choose_attributes(*_lessons(scale, training, needs, *inner, rng), settings, rng)
        mask, settings = (yield from portion(choosing, 0, start)), replace(settings, climbs=0)
    else:
        lessons = _lessons(scale, training, needs, taught, checked, rng)
        return (yield from _search(*lessons, settings, rng))

    training = training.select(compress(training.names, mask))
    taught, checked = taught.only(mask), checked.only(mask)
    rest = _learn(scale.only(mask), training, needs, taught, checked, settings, seed)
    narrow, trace = yield from portion(rest, start, 1)
    return widened(narrow, scale, mask), trace


def _lessons(
    scale: Scale, training: Cohort, needs: Needs, taught: Queries, checked: Queries, rng: Generator
) -> tuple[Lesson, Lesson]:
    plausibility = Plausibility(Space(scale), training, find_formulas(training, needs))
    return Lesson(plausibility, taught, rng), Lesson(plausibility, checked, rng)


def _search(
    lesson: Lesson, check: Lesson, settings: PrototypeSettings, rng: Generator
) -> Work[tuple[PrototypeModel, Trace]]:
    space = lesson.space
    trace: list[TracePoint] = []

    def follow(drafts: Iterator[Draft], per_class: int, refining: bool) -> Work[Draft]:
        for draft in drafts:
            trace.append(TracePoint(per_class, refining, float(lesson.hits(draft).mean())))
            steps = (settings.generations + settings.refine * REFINEMENTS) * settings.per_class
            yield Progress(min(len(trace) / steps, 1), snapshot=tuple(trace))
        return draft

    def polish(draft: Draft, per_class: int) -> Work[Draft]:
        if not settings.refine:
            return draft
        refined = yield from follow(refine(lesson, draft, rng), per_class, True)
        return max(refined, draft, key=lambda each: lesson.hits(each).sum())

    best, wanting = lesson.blank(weighted=settings.refine), np.unique(lesson.answers)
    for per_class in range(1, settings.per_class + 1):
        draft = yield from follow(evolve(lesson, best, wanting, settings, rng), per_class, False)
        draft = yield from polish(lesson.rounded(draft), per_class)
        lean = parsimony.without_idle(lesson, draft)
        if len(best.labels) < len(lean.labels) < len(draft.labels):  # the rest take up the room
            lean = parsimony.without_idle(lesson, (yield from polish(lean, per_class)))
        draft = lean
        if per_class > 1 and not parsimony.worth_adding(lesson, check, draft, best):
            break
        best, wanting = draft, parsimony.confused_classes(lesson, draft)
        if not len(wanting):
            break

    best = _ordered(lesson, best)
    return space.model(best.labels, best.genes, best.weights), tuple(trace)


def _ordered(lesson: Lesson, draft: Draft) -> Draft:
    """By class, then by patients covered. A class that is owed many ties goes first."""
    distances, count = lesson.distances(draft), len(draft.labels)
    own = draft.labels[:, None] == lesson.answers
    tied = np.isclose(distances, distances.min(axis=0), rtol=2 * TIE, atol=0)
    tied = (tied & own).any(axis=0) & ~lesson.hits(draft)
    ties = np.bincount(lesson.answers[tied], minlength=draft.labels.max() + 1)
    covered = np.bincount(distances.argmin(axis=0), minlength=count)
    contested = ties * (ties > CONTESTED * len(tied))
    return draft.take(np.lexsort((-covered, draft.labels, -contested[draft.labels])))
