"""Prototypes for a validated SVM, and how well the same extraction does on unseen patients."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate, in_folds
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate, interval, proportion, share
from svmea_core.memo import Memo
from svmea_core.prototypes.derived import NO_NEEDS, Needs
from svmea_core.prototypes.extraction import Trace, extract_with_trace
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.pruning import prune
from svmea_core.prototypes.queries import ask
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Work, portion

IMPORTANCE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Extracted(Memo):
    """The prototypes of an SVM fitted on all rows, and of each of its fold models.

    The held-out figures estimate the procedure: a row is diagnosed by prototypes that were
    extracted without it from an SVM that was fitted without it, and compared with that SVM.
    """

    model: PrototypeModel
    trace: Trace
    nearest: np.ndarray  # (rows,) each row's prototype in `model`
    importance: np.ndarray  # (attributes,) of `model`
    pair: tuple[int, int]  # the two prototypes that most often decide a diagnosis between them
    fold_models: tuple[PrototypeModel, ...]
    predictions: np.ndarray  # (rows,) held out
    svm: HeldOut
    level: float = 0.0  # of pruning, which everything above follows
    unpruned: tuple[PrototypeModel, ...] = ()  # of `models`, if the level is above 0

    @property
    def models(self) -> tuple[PrototypeModel, ...]:
        """The model of all rows, then each fold's."""
        return (self.model, *self.fold_models)

    @property
    def whole(self) -> tuple[PrototypeModel, ...]:
        """`models` before pruning."""
        return self.unpruned or self.models

    @property
    def ranking(self) -> np.ndarray:
        """The attributes' positions, most important first."""
        return np.argsort(-self.importance, kind="stable")

    @property
    def covered(self) -> np.ndarray:
        """How many rows each prototype is nearest to."""
        return np.bincount(self.nearest, minlength=len(self.model.labels))

    @cached_property
    def fidelity(self) -> Estimate:
        return proportion(self.predictions == self.svm.predictions, self.svm.groups, self.svm.folds)

    @cached_property
    def accuracy(self) -> Estimate:
        return proportion(self.predictions == self.svm.labels, self.svm.groups, self.svm.folds)

    @cached_property
    def svm_accuracy(self) -> Estimate:
        return proportion(self.svm.predictions == self.svm.labels, self.svm.groups, self.svm.folds)

    @cached_property
    def class_fidelity(self) -> tuple[Estimate, ...]:
        """Fidelity among the rows to which the SVM gives each class."""
        answers = self.svm.predictions
        return tuple(
            interval(
                share(self.predictions == answers, answers == label),
                self.svm.groups,
                self.svm.folds,
            )
            for label in range(self.svm.n_classes)
        )


def validate_prototypes(
    validated: Validated,
    cohort: Cohort,
    settings: PrototypeSettings,
    seed: int,
    needs: Needs = NO_NEEDS,
) -> Work[Extracted]:
    """Extract from the model and the fold models of the first repeat, since fidelity varies
    little between splits. Snapshots are the first extraction's `Trace`."""
    held_out = validated.held_out.first(1)
    plan, extract = Plan.of(held_out), partial(_extract, settings, seed, needs)
    extracting = cross_validate(
        extract, cohort, plan, "Evolving prototypes", validated.models[: plan.count + 1]
    )
    found = yield from portion(extracting, 0, 0.9)
    (model, trace), fold_models = found.final, (each for each, _ in found.folds)
    testing = pruned_and_tested((model, *fold_models), trace, held_out, cohort, settings.pruning)
    return (yield from portion(testing, 0.9, 1))


def pruned_and_tested(
    whole: tuple[PrototypeModel, ...], trace: Trace, svm: HeldOut, cohort: Cohort, level: float
) -> Work[Extracted]:
    """`whole` holds the unpruned prototypes of all rows, then those of each fold of `svm`."""
    plan, models = Plan.of(svm), [prune(model, level) for model in whole]
    model, *fold_models = models
    nearest = yield from portion(ask(model.nearest, cohort.select(model.names).values), 0, 0.5)
    said = yield from portion(in_folds(_diagnose, cohort, plan, "Testing", fold_models), 0.5, 1)
    values = cohort.take(sample_rows(cohort, IMPORTANCE_ROWS)).select(model.names).values
    return Extracted(
        model=model,
        trace=trace,
        nearest=nearest,
        importance=model.importance(values),
        pair=_usual_pair(model, values, cohort.positive),
        fold_models=tuple(fold_models),
        predictions=plan.pool(said).astype(np.intp),
        svm=svm,
        level=level,
        unpruned=whole if level else (),
    )


def sample_rows(cohort: Cohort, most: int) -> np.ndarray:
    """All rows or a random `most` of them, always in the same random order."""
    return np.random.default_rng(0).permutation(cohort.order)[:most]


def _usual_pair(model: PrototypeModel, values: np.ndarray, positive: int) -> tuple[int, int]:
    """The commonest winner and rival, with the disease first."""
    pairs, counts = np.unique(np.sort(model.contest(values), axis=0), axis=1, return_counts=True)
    first, second = pairs[:, counts.argmax()].tolist()
    return (second, first) if model.labels[second] == positive else (first, second)


def _extract(
    settings: PrototypeSettings, seed: int, needs: Needs, fold: Fold, svm: Model
) -> Work[tuple[PrototypeModel, Trace]]:
    return extract_with_trace(svm, fold.training, settings, seed, needs)


def _diagnose(fold: Fold, model: PrototypeModel) -> Work[np.ndarray]:
    return ask(model.predict, fold.unseen.select(model.names).values)
