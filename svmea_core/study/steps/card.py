"""The steps that fit a points card to the picked panel, and to each stage of the protocol."""

from svmea_core.prototypes.card.validation import ValidatedCard, validate_card
from svmea_core.study.panels import picked
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _fit(study: Study) -> Work[ValidatedCard]:
    point, seed = study.settings.operating_point, study.settings.seed
    return validate_card(picked(study).validated, study[PROTOTYPES], study.cohort, point, seed)


CARD = Step(
    "card",
    ValidatedCard,
    inputs=PROTOTYPES.inputs,
    compute=_fit,
    needs=lambda study: (PROTOTYPES,),
    weight=0.3,
)
