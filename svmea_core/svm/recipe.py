"""How SVMs are built for a study, apart from the attributes, C and gamma that searches choose."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svmea_core.data.scaling import Scaling
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.svm.spec import Kernel, Scheme, SvmSpec

# "specificity" is specificity at the required sensitivity.
Objective = Literal["balanced_accuracy", "accuracy", "auc", "specificity"]

INNER_FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    objective: Objective = "balanced_accuracy"
    required_sensitivity: float = 0.9
    spec: SvmSpec = SvmSpec()  # noqa: RUF009 (frozen)
    scaling: Scaling = "robust"
    seed: int = 0

    @property
    def operating_point(self) -> OperatingPoint:
        """The operating point that suits the objective."""
        if self.objective == "specificity":
            return OperatingPoint("sensitivity", self.required_sensitivity)
        return OperatingPoint("likeliest" if self.objective == "accuracy" else "balanced")

    def class_weights(self, counts: np.ndarray, sampled: np.ndarray) -> np.ndarray:
        """Equal weight for every class, unless plain accuracy is the objective."""
        shares = counts if self.objective == "accuracy" else counts > 0
        return weights_for(shares, sampled)


def default_spec(kernel: Kernel, scheme: Scheme = "ovo") -> SvmSpec:
    """A polynomial kernel gets its constant term, without which it has no lower degrees."""
    return SvmSpec(kernel, scheme, coef0=float(kernel == "polynomial"))


def weights_for(shares: np.ndarray, sampled: np.ndarray) -> np.ndarray:
    """Weights per class, 1 on average, that give a sample's classes these relative shares."""
    return np.where(sampled > 0, shares / shares.sum() * sampled.sum() / np.maximum(sampled, 1), 1)
