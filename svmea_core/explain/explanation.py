"""One patient's diagnosis, with its explanations worked out as they are asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.counterfactual import Counterfactual, counterfactual, is_fixed
from svmea_core.explain.flags import Flags, Ranges, flag, training_ranges
from svmea_core.explain.shapley import KERNELS, Shapley, background_rows, shapley
from svmea_core.memo import Memo, memoised
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.svm.model import Model


@dataclass(frozen=True, eq=False)
class Explainer(Memo):
    """An SVM, its prototypes and the patients it was fitted on, all with the same attributes."""

    svm: Model
    prototypes: PrototypeModel
    cohort: Cohort
    ranking: np.ndarray  # the attributes' positions, most important first

    @cached_property
    def ranges(self) -> Ranges:
        return training_ranges(self.cohort)

    @cached_property
    def background(self) -> np.ndarray:
        return self.cohort.values[background_rows(self.svm, len(self.cohort), seed=0)]

    @cached_property
    def fixed(self) -> tuple[str, ...]:
        """The attributes whose names suggest that they cannot change."""
        return tuple(filter(is_fixed, self.svm.names))

    def examine(self, values: np.ndarray) -> "Explanation | None":
        """None for a patient with no values, who would only get the median patient's diagnosis."""
        return None if np.isnan(values).all() else _case(self, values.astype(float).tobytes())


@memoised
def _case(explainer: Explainer, packed: bytes) -> "Explanation":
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
        others = np.where(np.arange(len(self.classes)) == self.label, -1, self.probabilities)
        return int(diagnose(others, self.explainer.svm.thresholds))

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
        svm = self.explainer.svm
        if svm.machine.spec.kernel not in KERNELS:
            return None
        return shapley(svm, self.values, self.explainer.background, self.label, self.runner_up)

    @memoised
    def flip(self, fixed: tuple[str, ...]) -> Counterfactual | None:
        """The smallest change found that alters the diagnosis and leaves `fixed` alone."""
        svm, ranking = self.explainer.svm, self.explainer.ranking.tolist()
        names = svm.names
        free = [index for index in ranking if names[index] not in fixed]
        return counterfactual(svm, self.explainer.ranges, self.values, free)
