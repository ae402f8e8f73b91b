"""One patient's diagnosis, with its explanations worked out as they are asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.counterfactual import Counterfactual, counterfactual, is_fixed
from svmea_core.explain.flags import Flags, Ranges, flag, training_ranges
from svmea_core.explain.reasons import pushes, runners_up
from svmea_core.explain.shapley import Background, Shapley
from svmea_core.memo import Memo, memoised
from svmea_core.prototypes.derived import Formula
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.svm.model import Model


@dataclass(frozen=True, eq=False)
class Explainer(Memo):
    """An SVM, its prototypes and the patients it was fitted on, all with the same attributes."""

    svm: Model
    prototypes: PrototypeModel
    cohort: Cohort
    ranking: np.ndarray  # the attributes' positions, most important first
    formulas: tuple[Formula, ...] = ()  # they may name tests outside the panel

    @cached_property
    def ranges(self) -> Ranges:
        return training_ranges(self.cohort)

    @cached_property
    def background(self) -> Background:
        return Background.of(self.svm, self.cohort.values)

    @cached_property
    def fixed(self) -> tuple[str, ...]:
        """The attributes whose names suggest that they cannot change."""
        return tuple(filter(is_fixed, self.svm.names))

    def examine(self, values: np.ndarray) -> Explanation | None:
        """None for a patient with no values, who would only get the median patient's diagnosis."""
        return None if np.isnan(values).all() else _case(self, values.astype(float).tobytes())


@memoised
def _case(explainer: Explainer, packed: bytes) -> Explanation:
    values = np.frombuffer(packed)
    return Explanation(explainer, values, explainer.svm.probabilities(values[None])[0])


@dataclass(frozen=True, eq=False)
class Explanation(Memo):
    explainer: Explainer
    values: np.ndarray  # (attributes,) NaN where missing
    probabilities: np.ndarray  # (classes,)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.explainer.svm.attributes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.explainer.cohort.classes

    @property
    def label(self) -> int:
        """The SVM's diagnosis."""
        return int(diagnose(self.probabilities, self.explainer.svm.thresholds))

    @property
    def runner_up(self) -> int:
        return int(runners_up(self.probabilities[None], self.explainer.svm.thresholds)[0])

    @cached_property
    def pushes(self) -> np.ndarray:
        """How far each value moves the SVM towards its diagnosis, as in the `reasons` column."""
        return pushes(self.explainer.background, self.values[None], self.probabilities[None])[0]

    @cached_property
    def contest(self) -> tuple[int, int]:
        """The nearest prototype and its rival, which is of the SVM's class if the two disagree."""
        prototypes, row = self.explainer.prototypes, self.values[None]
        winner, rival = (int(each[0]) for each in prototypes.contest(row))
        if prototypes.labels[winner] != self.label and self.label in prototypes.labels:
            rival = int(prototypes.contest(row, np.array([self.label]))[0][0])
        return winner, rival

    @property
    def prototype_label(self) -> int:
        return int(self.explainer.prototypes.labels[self.contest[0]])

    @cached_property
    def shares(self) -> np.ndarray:
        """The pyramid: how far each attribute favours the nearest prototype over its rival."""
        return self.explainer.prototypes.shares_between(self.values[None], *self.contest)[0]

    @cached_property
    def flags(self) -> Flags:
        return flag(self.explainer.ranges, self.values[None])

    @cached_property
    def shapley(self) -> Shapley | None:
        """For the diagnosis against the runner-up. None if the kernel has no exact form."""
        background = self.explainer.background
        if not background.exact:
            return None
        return background.shapley(self.values, self.label, self.runner_up)

    @memoised
    def flip(self, fixed: tuple[str, ...]) -> Counterfactual | None:
        """The smallest change found that alters the diagnosis and leaves `fixed` alone."""
        source = self.explainer
        free = [index for index in source.ranking.tolist() if source.svm.names[index] not in fixed]
        return counterfactual(source.svm, source.ranges, self.values, free, source.formulas)
