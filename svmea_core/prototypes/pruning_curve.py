"""What each level of pruning costs on unseen patients."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.memo import Memo, memoised
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.pruning import LEVELS, diagnoses, dropped_counts, suggest
from svmea_core.prototypes.validation import Extracted, sample_rows
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Progress, Work, finish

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


@memoised
def validate_pruning(extracted: Extracted, validated: Validated, cohort: Cohort) -> Pruning:
    """Every fold's prototypes at every level, on the rows that the fold held out."""
    rows = sample_rows(cohort, MOST_ROWS)
    sample, held_out = cohort.take(rows), extracted.svm.take(rows)
    plan = Plan.of(held_out)
    models = list(zip(extracted.whole[1:], validated.fold_models, strict=False))[: plan.count]
    every_level, suggested = zip(
        *finish(in_folds(_prune_and_test, sample, plan, "Pruning", models)), strict=True
    )
    given, ruled = plan.pool(every_level).T, plan.pool(suggested)

    model = extracted.whole[0]
    dropped = dropped_counts(model)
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
    given = diagnoses(model, svm.values_of(fold.unseen))
    return given.T, given[suggest(model, svm, svm.values_of(fold.training))]
