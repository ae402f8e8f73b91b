"""Everything the user can set, apart from the data, the tariff and the pick."""

from dataclasses import dataclass, field

from svmea_core.data.scaling import Scaling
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
    seed: int = 0
    metric: Objective = "balanced_accuracy"
    required_sensitivity: float = 0.9  # for the metric "specificity"
    operating: OperatingPoint | None = None  # None: the one that suits the metric
    effort: EffortName = "standard"
    count_attributes: bool = False  # search on the number of tests, and price the panels afterwards
    svm: SvmSpec = field(default_factory=SvmSpec)  # its C and gamma are tuned, not taken from here
    scaling: Scaling = "robust"
    prototypes: PrototypeSettings = field(default_factory=PrototypeSettings)
    evidence: EvidenceSettings = field(default_factory=EvidenceSettings)
    methods: MethodSettings = field(default_factory=MethodSettings)
    staging: StagingSettings = field(default_factory=StagingSettings)

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.metric, self.required_sensitivity, self.svm, self.scaling, self.seed)

    @property
    def operating_point(self) -> OperatingPoint:
        return self.operating or self.recipe.operating_point
