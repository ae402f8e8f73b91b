"""The step that extracts prototypes from the model that the study explains."""

from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.prototypes.validation import Extracted, validate_prototypes
from svmea_core.study.inputs import setting
from svmea_core.study.panels import explained_inputs, explained_needs, picked
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _extract(study: Study) -> Work[Extracted]:
    panel, settings = picked(study), study.settings
    return validate_prototypes(panel.validated, study.cohort, settings.prototypes, settings.seed)


_SETTINGS = setting("prototypes", "the prototypes' settings", PrototypeSettings, "prototypes")
PROTOTYPES = Step(
    "prototypes",
    Extracted,
    inputs=lambda study: (*explained_inputs(study), _SETTINGS),
    compute=_extract,
    needs=explained_needs,
)
