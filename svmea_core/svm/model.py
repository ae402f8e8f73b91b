"""A fitted SVM that takes patients in their own units, and the same with its held-out record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.scaling import Encoder
from svmea_core.evaluation.calibration import couple
from svmea_core.evaluation.cross_validation import Plan
from svmea_core.evaluation.held_out import LABEL, HeldOut
from svmea_core.evaluation.operating import (
    OperatingPoint,
    choose_thresholds,
    diagnose,
    reweighed,
    shares_at,
)
from svmea_core.memo import Memo, memoised
from svmea_core.svm.machine import Machine
from svmea_core.svm.schemes import task_codes

BLOCK_CELLS = 2_000_000  # patients are scored in blocks of about this many numbers


@dataclass(frozen=True, eq=False)
class InnerRecord:
    """Cross-validated probabilities of training rows. They set thresholds and are never shown."""

    rows: np.ndarray  # as in `Cohort.rows`
    labels: np.ndarray
    probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    """Preprocessing, SVM, calibration and thresholds. Its support vectors are patient data.

    `values` always has one column per attribute of the model, with NaN where missing.
    """

    attributes: tuple[Attribute, ...]
    encoder: Encoder
    machine: Machine
    sigmoids: np.ndarray  # (tasks, 2) slope and intercept from decision value to log odds
    priors: np.ndarray  # (classes,) shares in the training rows
    positive: int
    thresholds: np.ndarray  # (classes,) see `diagnose`
    support_rows: np.ndarray  # as in `Cohort.rows`
    inner: InnerRecord
    prevalence: float | None = None  # that the probabilities hold for; None: as in `priors`

    @property
    def shares(self) -> np.ndarray:
        """The classes' shares among the patients that the probabilities hold for."""
        return shares_at(self.priors, self.positive, self.prevalence)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    def values_of(self, cohort: Cohort) -> np.ndarray:
        """The cohort's values of the model's attributes."""
        return cohort.values[:, cohort.positions(self.names)]

    def decision(self, values: np.ndarray) -> np.ndarray:
        """The SVM's raw output, one column per two-sided task."""
        return self.machine.decision(self.encoder.transform(values))

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        scheme = self.machine.spec.scheme
        codes = task_codes(scheme, len(self.priors))
        block = max(BLOCK_CELLS // (len(self.encoder.owners) + len(codes)), 1)
        probabilities = np.empty((len(values), len(self.priors)))
        for start in range(0, len(values), block):
            decisions = self.decision(values[start : start + block]).astype(np.float32)
            probabilities[start : start + block] = couple(
                decisions, self.sigmoids, codes, scheme == "dag"
            )
        return reweighed(probabilities, self.priors, self.shares)

    def predict(self, values: np.ndarray) -> np.ndarray:
        return diagnose(self.probabilities(values), self.thresholds)

    def at(self, point: OperatingPoint) -> Model:
        """The same model with the probabilities and thresholds of another operating point."""
        shares = shares_at(self.priors, self.positive, point.prevalence)
        inner = reweighed(self.inner.probabilities, self.shares, shares)
        return replace(
            self,
            prevalence=point.prevalence,
            inner=replace(self.inner, probabilities=inner),
            thresholds=choose_thresholds(point, shares, self.positive, self.inner.labels, inner),
        )

    @property
    def training_thresholds(self) -> np.ndarray:
        """The thresholds for probabilities that hold at the training rows' own prevalence."""
        return reweighed(self.thresholds, self.shares, self.priors)


@dataclass(frozen=True, eq=False)
class Validated(Memo):
    """A model fitted on all rows, and how the procedure that made it did on rows it never saw.

    `fold_models[k]` came from the same procedure without the rows of fold k, so it may use
    other attributes.
    """

    model: Model
    fold_models: tuple[Model, ...]
    held_out: HeldOut

    @property
    def models(self) -> tuple[Model, ...]:
        """The model and then the fold models, as `cross_validate` takes them."""
        return self.model, *self.fold_models

    @memoised
    def at(self, point: OperatingPoint) -> Validated:
        """At another operating point; each fold's thresholds come from its own training rows.
        The record's probabilities stay at the table's prevalence, where they can be checked."""
        fold_models = tuple(model.at(point) for model in self.fold_models)
        thresholds = np.array([model.training_thresholds for model in fold_models])
        predictions = diagnose(self.held_out.probabilities, thresholds[self.held_out.folds])
        held_out = replace(self.held_out, predictions=predictions.astype(LABEL))
        return Validated(self.model.at(point), fold_models, held_out)


@dataclass(frozen=True, eq=False)
class Tested:
    """A model and its probabilities for the rows that its fold held out."""

    model: Model
    probabilities: np.ndarray

    @classmethod
    def on(cls, model: Model, unseen: Cohort) -> Tested:
        return cls(model, model.probabilities(model.values_of(unseen)))


def pool(cohort: Cohort, plan: Plan, model: Model, folds: Sequence[Tested]) -> Validated:
    """The model of all rows with the record of the folds' own."""
    said = [(t.probabilities, diagnose(t.probabilities, t.model.thresholds)) for t in folds]
    return Validated(model, tuple(each.model for each in folds), plan.record(cohort, said))
