"""Staged testing in a study: the step, the picked protocol, and a patient taken through it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from svmea_core.errors import InputError
from svmea_core.panels.staged.nested import ProtocolFront, ProtocolOffer, validate_protocols
from svmea_core.panels.staged.protocol import Outcome, Stage, follow
from svmea_core.panels.staged.search import ProtocolSearch
from svmea_core.study.inputs import OPERATING_POINT, PRICES, setting
from svmea_core.study.steps.front import FRONT
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Model
from svmea_core.work import Work


def _design(study: Study) -> Work[ProtocolFront]:
    nested, settings = study[FRONT], study.settings
    search = ProtocolSearch(
        nested.front,
        nested.offers.index(nested.recommended),
        study.tariff,
        settings.staging,
        settings.operating_point,
        ranking=settings.metric == "auc",
    )
    return validate_protocols(study.cohort, nested, search, settings.recipe)


_STAGES = setting("stages", "the number of stages", int, "staging.most_stages")
_VISITS = setting("new visits", "the charge for new visits", bool, "staging.new_visits")
STAGED = Step(
    "staged",
    ProtocolFront,
    inputs=lambda study: (*FRONT.inputs(study), PRICES, OPERATING_POINT, _STAGES, _VISITS),
    compute=_design,
    needs=lambda study: (FRONT,),
)


def picked_protocol(study: Study) -> ProtocolOffer | None:
    """The picked protocol, else the recommended one.

    Parameters
    ----------
    study : Study

    Returns
    -------
    ProtocolOffer or None
        None until `STAGED` has been run.
    """
    return current_protocol(study) if study.get(STAGED) else None


def current_protocol(study: Study) -> ProtocolOffer:
    """As `picked_protocol`, for a study whose protocols have been designed."""
    front, pick = study[STAGED], study.settings.staging.pick
    return next((offer for offer in front.offers if offer.planned_cost == pick), front.recommended)


def with_protocol(study: Study, offer: ProtocolOffer | None) -> Study:
    """The study with this protocol picked; None goes back to the recommendation."""
    staging = replace(study.settings.staging, pick=offer.planned_cost if offer else None)
    return replace(study, settings=replace(study.settings, staging=staging))


def protocol_within(study: Study, budget: int) -> Study:
    """Pick the best protocol whose mean cost, both as planned and as measured, fits a budget.

    Parameters
    ----------
    study : Study
        `STAGED` is run if it has no result.
    budget : int
        In cents for each patient.

    Returns
    -------
    Study
    """
    study = study.run(STAGED)
    needed = {offer: max(offer.cost, offer.planned_cost) for offer in study[STAGED].offers}
    within = [offer for offer, cost in needed.items() if cost <= budget]
    if not within:
        show = study.tariff.show
        raise InputError(
            f"No protocol fits a mean cost of {show(budget)}; the cheapest needs "
            f"{show(min(needed.values()))}."
        )
    return with_protocol(study, max(within, key=lambda offer: offer.search_score))


def lacking(model: Model, known: Mapping[str, float]) -> list[str]:
    """The tests that one patient still needs for this model."""
    return [name for name in model.names if np.isnan(known[name])]


def follow_patient(stages: Sequence[Stage], known: Mapping[str, float]) -> Outcome:
    """One patient, whose values are known for all these stages."""

    def assess(stage: int, _: np.ndarray) -> np.ndarray:
        model = stages[stage].model
        return model.probabilities(np.array([[known[name] for name in model.names]]))

    return follow(stages, 1, assess)
