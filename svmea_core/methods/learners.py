"""Each family of methods behind one interface: training rows in, a way to diagnose out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from sklearn.base import clone

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.operating import diagnose
from svmea_core.methods.estimator import MethodClassifier
from svmea_core.methods.evolutionary_svm import EvolutionarySVM
from svmea_core.methods.prototypes import nearness
from svmea_core.panels.screening import MOST_ATTRIBUTES, screen
from svmea_core.panels.settings import Effort
from svmea_core.panels.tuning import tuned_model
from svmea_core.prototypes.extraction import extract
from svmea_core.prototypes.settings import PLAIN, Approach
from svmea_core.svm.fitting import prepare
from svmea_core.svm.recipe import Recipe, default_spec
from svmea_core.svm.spec import Kernel, Scheme
from svmea_core.work import Progress, Work, portion

MOST_PAIRED_CLASSES = 5  # beyond this, evolving a hyperplane for every pair takes too long


@dataclass(frozen=True)
class Terms:
    """What every method in a comparison is given, besides its training rows."""

    tariff: Tariff
    recipe: Recipe
    effort: Effort


@dataclass(frozen=True, eq=False)
class Learnt:
    """`scores` takes values of the attributes `reads`, and gives (rows, classes)."""

    reads: tuple[str, ...]
    uses: tuple[str, ...]  # those that a diagnosis depends on
    scores: Callable[[np.ndarray], np.ndarray]
    thresholds: np.ndarray | None = None  # only if the scores are calibrated probabilities

    def diagnoses(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(1) if self.thresholds is None else diagnose(scores, self.thresholds)


Learner = Callable[[Cohort, Terms], Work[Learnt]]


def tuned_svm(kernel: Kernel, scheme: Scheme, cohort: Cohort, terms: Terms) -> Work[Learnt]:
    """What the SVM page trains with this kernel and scheme."""
    recipe = replace(terms.recipe, spec=default_spec(kernel, scheme))
    model = yield from tuned_model(cohort, recipe, terms.effort.rows)
    return Learnt(model.names, model.names, model.probabilities, model.thresholds)


def svm_cc(approach: Approach, cohort: Cohort, terms: Terms) -> Work[Learnt]:
    """The book's coevolution on the labels of a tuned RBF SVM."""
    cohort = yield from _narrowed(cohort, terms)
    recipe = replace(terms.recipe, spec=default_spec("rbf", "ovo"), scaling="minmax")
    svm = yield from portion(tuned_model(cohort, recipe, terms.effort.rows), 0, 0.5)
    settings = replace(PLAIN, approach=approach)
    model = yield from portion(extract(svm, cohort, settings, recipe.seed), 0.5, 1)
    k = len(cohort.classes)
    return Learnt(model.names, model.names, lambda values: nearness(model, values, k))


def published(template: MethodClassifier, cohort: Cohort, terms: Terms) -> Work[Learnt]:
    """An estimator with its own defaults, but counting classes as the study's aim does."""
    cohort = yield from _narrowed(cohort, terms)
    estimator = clone(template).set_params(
        balanced=terms.recipe.objective != "accuracy",
        max_rows=terms.effort.rows,
        random_state=terms.recipe.seed,
    )
    if isinstance(estimator, EvolutionarySVM) and len(cohort.classes) > MOST_PAIRED_CLASSES:
        estimator.set_params(scheme="ova")
    yield from estimator.fitting(cohort)
    uses = tuple(compress(cohort.names, estimator.attributes_))
    return Learnt(cohort.names, uses, estimator.class_scores)


def _narrowed(cohort: Cohort, terms: Terms) -> Work[Cohort]:
    if len(cohort.attributes) <= MOST_ATTRIBUTES:
        return cohort
    training = prepare(cohort, terms.recipe, terms.effort.rows)
    yield Progress(0.0)
    return cohort.select(screen(training, terms.tariff))
