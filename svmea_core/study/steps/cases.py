"""The step that makes the case for each test, and what dropping one saves."""

from svmea_core.evidence.cases import Case, Cases, Terms, weigh_tests
from svmea_core.study.inputs import PRICES
from svmea_core.study.panels import explained_inputs, picked
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.svm import effort, order_values, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _weigh(study: Study) -> Work[Cases]:
    settings, front = study.settings, [offer.names for offer in study[FRONT].offers]
    order_of = {name: order for order, names in order_values(study).items() for name in names}
    point, panel = settings.operating_point, picked(study)
    terms = Terms(study.tariff, settings.recipe, point, effort(study).rows, order_of)
    return weigh_tests(orderable_cohort(study), panel.nested or panel.own, front, terms)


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

    def values(name: str) -> tuple[str, ...]:
        return order_values(study).get(name, (name,))

    dropped, cost = values(case.name), study.tariff.cost
    without = [name for name in picked(study).names if name not in dropped]
    whole = cost([*without, *dropped])
    swapped = whole - cost([*without, *values(case.substitute)]) if case.substitute else None
    return whole - cost(without), swapped
