"""Pruning after evolution (the book's Algorithm 7.2), and what each level of it costs."""

from dataclasses import dataclass, replace

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.memo import Memo, memoised
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.validation import Extracted, sample_rows
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Progress, Work, finish

LEVELS = np.arange(0, 50.5, 0.5)  # in percent
TOLERANCE = 0.01  # the training fidelity that the suggested level may lose
MOST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Pruning(Memo):
    """The arrays have one entry per level, up to the one that drops most."""

    levels: np.ndarray
    dropped: np.ndarray  # thresholds of the final prototypes that have become "don't care"
    accuracy: np.ndarray  # held out
    fidelity: np.ndarray  # held out
    suggested: int  # a position in `levels`
    suggested_fidelity: float  # held out, with each fold pruned at its own suggestion
    rows: int  # how many the held-out figures rest on


def gaps(model: PrototypeModel) -> np.ndarray:
    """(prototypes, attributes) how far each threshold lies from the mean over all prototypes.

    A category's gap is the share of prototypes that hold another. A gap counts in proportion to
    its attribute's weight, so with even weights these are the book's gaps.
    """
    places = model.places
    differing = (places[:, None] != places).mean(axis=1)
    plain = np.where(model.scale.categorical, differing, np.abs(places - places.mean(axis=0)))
    return plain * model.cares * model.weights / model.weights.max()


def prune(model: PrototypeModel, level: float) -> PrototypeModel:
    return replace(model, cares=_cares(model, np.array([level]))[0])


@memoised
def validate_pruning(extracted: Extracted, validated: Validated, cohort: Cohort) -> Pruning:
    """Every fold's prototypes at every level, on the rows that the fold held out."""
    rows = sample_rows(cohort, MOST_ROWS)
    sample, held_out = cohort.take(rows), extracted.svm.take(rows)
    plan = Plan.of(held_out)
    models = list(zip(extracted.fold_models, validated.fold_models, strict=False))[: plan.count]
    every_level, suggested = zip(
        *finish(in_folds(_prune_and_test, sample, plan, "Pruning", models)), strict=True
    )
    given, ruled = plan.pool(every_level).T, plan.pool(suggested)

    model = extracted.model
    dropped = (~_cares(model, LEVELS)).sum(axis=(1, 2))
    end = max(int(dropped.argmax()) + 1, 2)  # beyond it, prototypes are left whole again
    return Pruning(
        levels=LEVELS[:end],
        dropped=dropped[:end],
        accuracy=(given == held_out.labels).mean(axis=1)[:end],
        fidelity=(given == held_out.predictions).mean(axis=1)[:end],
        suggested=suggest(model, validated.model, validated.model.values_of(sample)),
        suggested_fidelity=float((ruled == held_out.predictions).mean()),
        rows=len(rows),
    )


def _prune_and_test(
    fold: Fold, models: tuple[PrototypeModel, Model]
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The unseen rows' diagnoses at every level, and at the level that the fold suggests."""
    yield Progress(0.0)
    model, svm = models
    given = _diagnoses(model, svm.values_of(fold.unseen))
    return given.T, given[suggest(model, svm, svm.values_of(fold.training))]


def suggest(model: PrototypeModel, svm: Model, training: np.ndarray) -> int:
    """The position of the lowest level that drops most at no real loss on the training rows.

    The loss is averaged over the SVM's diagnoses, so that a rare one cannot be pruned away.
    """
    answers = svm.predict(training)
    weights = 1 / np.bincount(answers)[answers]
    fidelity = (_diagnoses(model, training) == answers) @ weights / weights.sum()
    dropped = (~_cares(model, LEVELS)).sum(axis=(1, 2))
    return int(np.where(fidelity >= fidelity[0] - TOLERANCE, dropped, -1).argmax())


def _cares(model: PrototypeModel, levels: np.ndarray) -> np.ndarray:
    """(levels, prototypes, attributes). A prototype with no gap above the level is left whole."""
    gap, bar = gaps(model), levels[:, None, None] / 100
    return model.cares & ((gap >= bar) | (gap.max(axis=1, keepdims=True) <= bar))


def _diagnoses(model: PrototypeModel, values: np.ndarray) -> np.ndarray:
    """(levels, patients), as `prune(model, level).predict(values)` but all at once."""
    places, cares = model.scale.places(values), _cares(model, LEVELS)
    least, nearest = np.full((len(LEVELS), len(values)), np.inf), np.zeros(1, np.intp)
    for k in range(len(model.labels)):
        weights = cares[:, k] * model.weights
        distances = weights / weights.sum(axis=1, keepdims=True) @ model.gaps(places, k).T
        nearest, least = np.where(distances < least, k, nearest), np.minimum(distances, least)
    return model.labels[nearest]
