"""A card for a validated SVM, and how well the same fitting does on unseen patients."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate, interval, proportion, share
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.memo import Memo
from svmea_core.prototypes.card.fitting import fit_card
from svmea_core.prototypes.card.model import Card
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.validation import Extracted
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Progress, Work


class Following(Memo):
    """The figures of a record beside that of the SVM which it follows, on the same rows."""

    held_out: HeldOut
    svm: HeldOut

    @cached_property
    def agreement(self) -> Estimate:
        alike = self.held_out.predictions == self.svm.predictions
        return proportion(alike, self.svm.groups, self.svm.folds)

    @cached_property
    def class_agreement(self) -> tuple[Estimate, ...]:
        """Agreement among the rows to which the SVM gives each class."""
        svm = self.svm
        alike = self.held_out.predictions == svm.predictions
        return tuple(
            interval(share(alike, svm.predictions == label), svm.groups, svm.folds)
            for label in range(svm.n_classes)
        )

    @property
    def sensitivity(self) -> Estimate:
        return estimate(self.held_out, "sensitivity")

    @property
    def specificity(self) -> Estimate:
        return estimate(self.held_out, "specificity")


@dataclass(frozen=True, eq=False)
class ValidatedCard(Following):
    """The card of an SVM fitted on all rows. In `held_out`, each row is diagnosed by a card that
    was fitted without it, to an SVM and prototypes that were too."""

    card: Card
    held_out: HeldOut
    svm: HeldOut


def validate_card(
    validated: Validated, extracted: Extracted, cohort: Cohort, point: OperatingPoint, seed: int
) -> Work[ValidatedCard]:
    """On the prototypes' folds, which are those of the first repeat."""
    plan, models = (
        Plan.of(extracted.svm),
        list(zip(validated.models, extracted.models, strict=False)),
    )
    fit = partial(_fit_and_test, point, seed)
    found = yield from cross_validate(fit, cohort, plan, "Fitting the card", models)
    held_out = plan.record(cohort, [said for _, said in found.folds])
    return ValidatedCard(found.final[0], held_out, extracted.svm)


def said_by(card: Card, svm: Model, patients: Cohort) -> tuple[np.ndarray, np.ndarray]:
    """The card's probabilities and diagnoses."""
    totals = card.totals(svm.values_of(patients))
    return card.probabilities(totals, svm.training_thresholds), card.diagnose(totals)


def _fit_and_test(
    point: OperatingPoint, seed: int, fold: Fold, models: tuple[Model, PrototypeModel]
) -> Work[tuple[Card, tuple[np.ndarray, np.ndarray]]]:
    yield Progress(0.0)
    card = fit_card(*models, fold.training, point, seed)
    return card, said_by(card, models[0], fold.unseen)
