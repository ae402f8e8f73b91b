"""The steps that fit a points card to the picked panel, and to each stage of the protocol."""

from dataclasses import replace

from svmea_core.prototypes.card.stages import ProtocolCards, Terms, validate_stage_cards
from svmea_core.prototypes.card.validation import ValidatedCard, validate_card
from svmea_core.study.inputs import setting
from svmea_core.study.panels import offered_panels, picked
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.steps.prototypes import PROTOTYPE_SETTINGS, PROTOTYPES, derived_values
from svmea_core.study.steps.svm import validate_tests
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Work, portion


def _fit(study: Study) -> Work[ValidatedCard]:
    point, seed = study.settings.operating_point, study.settings.seed
    return validate_card(picked(study).validated, study[PROTOTYPES], study.cohort, point, seed)


def _fit_stages(study: Study) -> Work[ProtocolCards]:
    stages, settings, svms = current_protocol(study).protocol.stages, study.settings, []
    for index, stage in enumerate(stages):
        start, end = (0.5 * each / len(stages) for each in (index, index + 1))
        svms.append((yield from portion(_in_every_fold(study, stage.model), start, end)))
    cutoffs, point = [stage.cutoffs for stage in stages], settings.operating_point
    terms = Terms(cutoffs, settings.prototypes, derived_values(study), point, settings.seed)
    return (yield from portion(validate_stage_cards(svms, study.cohort, terms), 0.5, 1))


def _in_every_fold(study: Study, svm: Model) -> Work[Validated]:
    """A stage's SVM, with SVMs of the same tests in the folds."""
    for panel in offered_panels(study):
        if all(model.names == svm.names for model in panel.own.models):
            return replace(panel.own, model=svm)
    validated = yield from validate_tests(study, svm.names)
    return replace(validated.at(study.settings.operating_point), model=svm)


CARD = Step(
    "card",
    ValidatedCard,
    inputs=PROTOTYPES.inputs,
    compute=_fit,
    needs=lambda study: (PROTOTYPES,),
    weight=0.3,
)

_PROTOCOL = setting("protocol", "the picked protocol", int | None, "staging.pick")
STAGE_CARDS = Step(
    "stage cards",
    ProtocolCards,
    inputs=lambda study: (*STAGED.inputs(study), _PROTOCOL, PROTOTYPE_SETTINGS),
    compute=_fit_stages,
    needs=lambda study: (STAGED,),
)
