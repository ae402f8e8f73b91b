"""Other classifiers on the picked panel's folds. In each fold they get the SVM's own tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
lazy from sklearn.ensemble import HistGradientBoostingClassifier
lazy from sklearn.linear_model import LogisticRegression

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.operating import OperatingPoint, diagnose, training_thresholds
from svmea_core.evaluation.splits import assign_folds
from svmea_core.panels.screening import MOST_ATTRIBUTES, relevance
from svmea_core.svm.fitting import MOST_ROWS, prepare
from svmea_core.svm.model import Validated
from svmea_core.svm.recipe import Recipe, weights_for
from svmea_core.work import Progress, Work, portion

COMMONEST = "Always the commonest class"
THRESHOLD_FOLDS = 3
CELLS_BETWEEN_YIELDS = 20_000_000

Learner = Callable[[np.ndarray, np.ndarray, np.ndarray, int], Work[Any]]


@dataclass(frozen=True, eq=False)
class Baselines:
    records: dict[str, HeldOut]


def _logistic(X: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> Work[Any]:
    yield Progress(0.0)
    # Columns span [0, 1], with a variance near 1/10, so ten times the weight is the default
    # penalty on standardised columns.
    return LogisticRegression(max_iter=1000).fit(X, labels, 10 * weights)


def _boosting(X: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> Work[Any]:
    """Trees grow with the table, and each class needs its own, so many classes get fewer rounds."""
    classes = len(np.unique(labels))
    rounds = int(np.clip(min(len(X) // 5, 300 // classes), 25, 100))
    model = HistGradientBoostingClassifier(
        learning_rate=0.1,
        max_leaf_nodes=int(np.clip(len(X) // 200, 4, 31)),
        min_samples_leaf=int(np.clip(len(X) // 20, 2, 20)),
        max_bins=63,
        l2_regularization=1.0,
        early_stopping=False,
        warm_start=True,
        random_state=seed,
    )
    stride = max(CELLS_BETWEEN_YIELDS // (max(X.size, 10_000) * classes), 5)
    for done in range(0, rounds, stride):
        yield Progress(done / rounds)
        model.set_params(max_iter=min(done + stride, rounds))
        model.fit(X, labels, None if np.allclose(weights, 1) else weights)
    return model


LEARNERS: dict[str, Learner] = {"Logistic regression": _logistic, "Gradient boosting": _boosting}


def _fit_and_test(
    learn: Learner, recipe: Recipe, point: OperatingPoint, fold: Fold, tests: tuple[str, ...]
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The probabilities and diagnoses of the unseen rows."""
    seen = fold.training.select(tests)
    if learn is _boosting and len(seen.attributes) > MOST_ATTRIBUTES:
        merit = relevance(prepare(seen, recipe, MOST_ROWS))
        seen = seen.select(np.array(seen.names)[np.argsort(-merit)[:MOST_ATTRIBUTES]])
    training = prepare(seen, recipe, MOST_ROWS)
    X, labels = training.X, training.cohort.labels
    weights = weights_for(seen.counts, training.cohort.counts)[labels]

    def probabilities_of(new: np.ndarray, rows: np.ndarray) -> Work[np.ndarray]:
        probabilities, known = np.zeros((len(new), len(seen.classes))), np.unique(labels[rows])
        probabilities[:, known] = 1
        if len(known) > 1:
            with threadpool_limits(1, "openmp"):  # the folds already fill the cores
                model = yield from learn(X[rows], labels[rows], weights[rows], recipe.seed)
                probabilities[:, known] = model.predict_proba(new)
        return probabilities

    inner = np.ones((len(X), len(seen.classes)))  # only a required share needs real ones
    parts = THRESHOLD_FOLDS if point.aim in ("sensitivity", "specificity") else 0
    folds = assign_folds(labels, training.cohort.groups, THRESHOLD_FOLDS, recipe.seed + 1)
    for part in range(parts):
        work = probabilities_of(X[folds == part], folds != part)
        inner[folds == part] = yield from portion(work, part / 4, (part + 1) / 4)
    thresholds = training_thresholds(point, seen.counts / len(seen), seen.positive, labels, inner)
    unseen = training.encoder.transform(fold.unseen.select(seen.names).values)
    probabilities = yield from portion(probabilities_of(unseen, folds >= 0), parts / 4, 1)
    return probabilities, diagnose(probabilities, thresholds)


def _commonest(svm: HeldOut) -> HeldOut:
    said = np.full_like(svm.predictions, np.bincount(svm.labels).argmax())
    return replace(svm, probabilities=np.eye(svm.n_classes)[said], predictions=said)


def fit_baselines(
    cohort: Cohort, svm: Validated, recipe: Recipe, point: OperatingPoint
) -> Work[Baselines]:
    """Every learner in the folds of the SVM's first repeat."""
    held_out = svm.held_out.first(1)
    plan, records = Plan.of(held_out), {COMMONEST: _commonest(held_out)}
    tests = [model.names for model in svm.fold_models[: plan.count]]
    for done, (name, learn) in enumerate(LEARNERS.items()):
        fit = partial(_fit_and_test, learn, recipe, point)
        fitting = in_folds(fit, cohort, plan, "Fitting the baselines", tests)
        said = yield from portion(fitting, done / len(LEARNERS), (done + 1) / len(LEARNERS))
        records[name] = plan.record(cohort, said)
    return Baselines(records)
