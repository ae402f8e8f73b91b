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
from svmea_core.svm.model import Validated
from svmea_core.work import Work, portion


def _fit(study: Study) -> Work[ValidatedCard]:
    point, seed = study.settings.operating_point, study.settings.seed
    return validate_card(picked(study).validated, study[PROTOTYPES], study.cohort, point, seed)


def _fit_stages(study: Study) -> Work[ProtocolCards]:
    stages, settings = current_protocol(study).protocol.stages, study.settings
    records = yield from portion(_own_records(study, [s.model.names for s in stages]), 0, 0.5)
    svms = [replace(own, model=stage.model) for own, stage in zip(records, stages, strict=True)]
    cutoffs, point = [stage.cutoffs for stage in stages], settings.operating_point
    terms = Terms(cutoffs, settings.prototypes, derived_values(study), point, settings.seed)
    return (yield from portion(validate_stage_cards(svms, study.cohort, terms), 0.5, 1))


def _own_records(study: Study, panels: list[tuple[str, ...]]) -> Work[list[Validated]]:
    """SVMs of just these tests in every fold. All must share their folds, so either all are the
    front's or all are fitted here."""
    known = {
        panel.names: panel.own
        for panel in offered_panels(study)
        if all(model.names == panel.names for model in panel.own.models)
    }
    if known.keys() >= set(panels):
        return [known[names] for names in panels]
    records = []
    for index, names in enumerate(panels):
        share = index / len(panels), (index + 1) / len(panels)
        validated = yield from portion(validate_tests(study, names), *share)
        records.append(validated.at(study.settings.operating_point))
    return records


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
