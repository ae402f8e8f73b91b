"""Fit one calibrated model to a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.scaling import Encoder, fit_encoder
from svmea_core.evaluation.calibration import couple, fit_sigmoids
from svmea_core.evaluation.splits import assign_folds, subsample
from svmea_core.svm.crossval import CrossValidator
from svmea_core.svm.machine import cross_fit
from svmea_core.svm.model import InnerRecord, Model
from svmea_core.svm.recipe import INNER_FOLDS, Recipe, weights_for
from svmea_core.svm.schemes import task_codes

INNER_ROWS = 3000  # at most this many rows are cross-validated to calibrate a model
MOST_ROWS = 20_000
ROWS_PER_ATTRIBUTE = 1500  # beyond this, more rows cost quadratic time and add next to nothing


@dataclass(frozen=True, eq=False)
class Training:
    """Training rows, encoded and split into inner folds. The folds share one scaling, which uses
    no labels; outer folds never do."""

    cohort: Cohort
    counts: np.ndarray  # rows per class before any subsampling
    recipe: Recipe
    encoder: Encoder
    X: np.ndarray
    folds: np.ndarray

    @cached_property
    def class_weights(self) -> np.ndarray:
        return self.recipe.class_weights(self.counts, self.cohort.counts)

    @cached_property
    def codes(self) -> np.ndarray:
        return task_codes(self.recipe.spec.scheme, len(self.counts))

    @cached_property
    def validator(self) -> CrossValidator:
        labels, spec = self.cohort.labels, self.recipe.spec
        return CrossValidator(
            self.X, labels, len(self.counts), self.folds, self.class_weights, spec
        )

    @cached_property
    def _scales(self) -> np.ndarray:
        return (
            self.X.var(axis=0) if self.recipe.spec.kernel == "rbf" else (4 * self.X**2).mean(axis=0)
        )

    def gammas(self, columns: np.ndarray, log_gammas: np.ndarray) -> np.ndarray:
        """Gamma is searched relative to the panel's total variance, so it carries across sizes.
        Dot-product kernels take the mean squared length instead, which bounds their values."""
        return 2.0**log_gammas / np.maximum((columns * self._scales).sum(axis=1), 1e-3)


def prepare(cohort: Cohort, recipe: Recipe, most_rows: int) -> Training:
    sample = cohort.take(subsample(cohort.labels, most_rows, recipe.seed))
    return _training(sample, cohort.counts, recipe)


def _training(sample: Cohort, counts: np.ndarray, recipe: Recipe) -> Training:
    encoder = fit_encoder(sample.values, sample.attributes, recipe.scaling)
    folds = assign_folds(sample.labels, sample.groups, INNER_FOLDS, recipe.seed + 1)
    return Training(sample, counts, recipe, encoder, encoder.transform(sample.values), folds)


def fitted_rows(attributes: int) -> int:
    """The most rows that a model of this many attributes is fitted on."""
    affordable = 4_000_000 // attributes  # keeps the support vectors of a wide table in memory
    return max(min(ROWS_PER_ATTRIBUTE * attributes, MOST_ROWS, affordable), INNER_ROWS)


def fit_model(
    cohort: Cohort, recipe: Recipe, log_c: float, log_gamma: float, names: Sequence[str] = ()
) -> Model:
    """Fit on these attributes or else all, with C and relative gamma given as powers of two."""
    names = names or cohort.names
    inner_rows = subsample(cohort.labels, INNER_ROWS, recipe.seed)
    rows = subsample(cohort.labels, fitted_rows(len(names)), recipe.seed)
    rows = np.union1d(rows, inner_rows)
    sample, k = cohort.take(rows).select(names), len(cohort.classes)
    training, inner = _training(sample, cohort.counts, recipe), np.isin(rows, inner_rows)
    gamma = training.gammas(np.ones((1, training.X.shape[1]), bool), np.array([log_gamma]))
    spec = replace(recipe.spec, C=2.0**log_c, gamma=float(gamma[0]))
    folds = _calibration_folds(training, inner)
    machine, decisions = cross_fit(
        training.X, sample.labels, k, spec, training.class_weights, folds
    )
    decisions, labels = decisions[inner], sample.labels[inner]
    # Calibration sees the classes in their true shares, whatever weights the SVM had.
    true_shares = weights_for(cohort.counts, np.bincount(labels, minlength=k))
    sigmoids = fit_sigmoids(decisions, labels, training.codes, true_shares)
    probabilities = couple(decisions, sigmoids, training.codes, spec.scheme == "dag")
    priors = cohort.counts / len(cohort)
    model = Model(
        attributes=sample.attributes,
        encoder=training.encoder,
        machine=machine,
        sigmoids=sigmoids,
        priors=priors,
        positive=cohort.positive,
        thresholds=priors,
        support_rows=sample.rows[machine.rows],
        inner=InnerRecord(sample.rows[inner], labels, probabilities),
    )
    return model.at(recipe.operating_point)


def _calibration_folds(training: Training, inner: np.ndarray) -> np.ndarray:
    """Hold out the inner rows' patients. One fit will do if that takes a small and like share
    from every class; otherwise its intercept would not be the final model's."""
    sample = training.cohort
    held = np.isin(sample.groups, sample.groups[inner])
    shares = np.bincount(sample.labels, held, len(sample.classes)) / np.maximum(sample.counts, 1)
    at_once = shares.max() <= 1 / 3 and np.ptp(shares) <= 0.04
    return np.where(held, 0 if at_once else training.folds, -1)
