"""Everything the user can set, apart from the data, the tariff and the pick."""

from dataclasses import dataclass, field, replace
from types import UnionType
from typing import get_args

from svmea_core.data.scaling import Scaling
from svmea_core.errors import InputError, check_choice, check_count, check_fraction
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.evaluation.settings import EvidenceSettings
from svmea_core.methods.settings import MethodSettings
from svmea_core.panels.settings import EffortName
from svmea_core.panels.staged.settings import StagingSettings
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.svm.recipe import Objective, Recipe
from svmea_core.svm.spec import SvmSpec


@dataclass(frozen=True)
class Settings:
    """How a study is run. A bad value is refused with `InputError`.

    Parameters
    ----------
    seed
        The same seed gives the same result.
    metric
        The score that the search aims for. "specificity" is at the required sensitivity.
    required_sensitivity
        The threshold is set to reach it. It is 0.9 if the metric is "specificity".
    operating
        How the threshold is set; by default as suits the two above.
    effort
        How hard to search: "quick", "standard" or "thorough".
    count_attributes
        Search on the number of tests, and price the panels afterwards.
    svm, scaling
        The kernel, the scheme for several classes and the scaling. C and gamma are tuned.
    prototypes, evidence, methods, staging
        The settings of those steps.
    """

    seed: int = 0
    metric: Objective = "balanced_accuracy"
    required_sensitivity: float | None = None
    operating: OperatingPoint | None = None
    effort: EffortName = "standard"
    count_attributes: bool = False
    svm: SvmSpec = field(default_factory=SvmSpec)
    scaling: Scaling = "robust"
    prototypes: PrototypeSettings = field(default_factory=PrototypeSettings)
    evidence: EvidenceSettings = field(default_factory=EvidenceSettings)
    methods: MethodSettings = field(default_factory=MethodSettings)
    staging: StagingSettings = field(default_factory=StagingSettings)

    def __post_init__(self) -> None:
        check_count("seed", self.seed, 0, 2**31)
        check_choice("metric", self.metric, get_args(Objective))
        check_choice("effort", self.effort, get_args(EffortName))
        check_choice("scaling", self.scaling, get_args(Scaling))
        if self.required_sensitivity is not None:
            check_fraction("required sensitivity", self.required_sensitivity, 0.9)
        for name, kind in _PARTS.items():
            if not isinstance(getattr(self, name), kind):
                raise InputError(f"The setting “{name}” cannot be {getattr(self, name)!r}.")

    @property
    def recipe(self) -> Recipe:
        recipe = Recipe(self.metric, spec=self.svm, scaling=self.scaling, seed=self.seed)
        if self.metric == "specificity" and self.required_sensitivity:
            return replace(recipe, required_sensitivity=self.required_sensitivity)
        return recipe

    @property
    def operating_point(self) -> OperatingPoint:
        """How thresholds are set, at the stated prevalence."""
        point = self.recipe.operating_point
        if self.required_sensitivity:
            point = OperatingPoint("sensitivity", self.required_sensitivity)
        return replace(self.operating or point, prevalence=self.evidence.prevalence)

    @property
    def least_sensitivity(self) -> float | None:
        """The sensitivity that the user has asked for, in any of the ways to ask."""
        points = (self.operating_point, self.recipe.operating_point)
        targets = [point.target for point in points if point.aim == "sensitivity"]
        return self.required_sensitivity or next(iter(targets), None)


_PARTS: dict[str, type | UnionType] = {
    "operating": OperatingPoint | None,
    "count_attributes": bool,
    "svm": SvmSpec,
    "prototypes": PrototypeSettings,
    "evidence": EvidenceSettings,
    "methods": MethodSettings,
    "staging": StagingSettings,
}
