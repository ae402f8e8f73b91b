"""The step that makes the case for each test, and what dropping one saves."""

from svmea_core.evidence.cases import Case, Cases, Terms, weigh_tests
from svmea_core.study.inputs import PRICES
from svmea_core.study.panels import explained_inputs, picked
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.svm import effort, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _weigh(study: Study) -> Work[Cases]:
    settings, front = study.settings, [offer.names for offer in study[FRONT].offers]
    terms = Terms(study.tariff, settings.recipe, settings.operating_point, effort(study).rows)
    return weigh_tests(orderable_cohort(study), picked(study).validated, front, terms)


CASES = Step(
    "cases",
    Cases,
    # Prices choose the substitutes even when the search only counts tests.
    inputs=lambda study: (*FRONT.inputs(study), *explained_inputs(study), PRICES),
    compute=_weigh,
    needs=lambda study: (FRONT,),
    weight=3,
)


def savings(study: Study, case: Case) -> tuple[int, int | None]:
    """The cents saved by dropping the test from the picked panel, and by its substitute.

    A fee that other tests share is not saved, nor is a test that another is calculated from.
    """
    without, cost = [name for name in picked(study).names if name != case.name], study.tariff.cost
    whole = cost([*without, case.name])
    swapped = whole - cost([*without, case.substitute]) if case.substitute else None
    return whole - cost(without), swapped
