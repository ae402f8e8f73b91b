"""The panels that a study offers, and the picked one that every page explains."""

from dataclasses import dataclass
from typing import Any

from svmea_core.errors import InputError
from svmea_core.memo import memoised
from svmea_core.panels.nested import Offer
from svmea_core.study.inputs import OPERATING_POINT, Input
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.svm import SVM
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated

ALL_TESTS: tuple[str, ...] = ()  # as a study's pick


@dataclass(frozen=True, eq=False)
class Panel:
    """A panel or all tests, at the study's operating point."""

    name: str
    cost: int
    validated: Validated
    offer: Offer | None = None  # None for all tests

    @property
    def names(self) -> tuple[str, ...]:
        return self.validated.model.names

    @property
    def recommended(self) -> bool:
        return self.offer is not None and self.offer.recommended

    @property
    def pick(self) -> tuple[str, ...]:
        """What `Study.pick` holds when this is picked."""
        return self.names if self.offer else ALL_TESTS


@memoised
def all_tests(study: Study) -> Panel:
    validated = study[SVM].at(study.settings.operating_point)
    return Panel("All tests", study.tariff.cost(validated.model.names), validated)


@memoised
def offered_panels(study: Study) -> tuple[Panel, ...]:
    """The front, from the cheapest in the search's terms to the best."""
    point = study.settings.operating_point
    return tuple(
        Panel(f"Panel {number}", study.tariff.cost(offer.names), offer.validated.at(point), offer)
        for number, offer in enumerate(study[FRONT].offers, 1)
    )


def within_budget(study: Study, budget: int) -> Panel:
    """The best panel that costs no more than the budget, in cents."""
    offered, show = offered_panels(study), study.tariff.show
    if affordable := [panel for panel in offered if panel.cost <= budget]:
        return affordable[-1]
    cheapest = show(min(panel.cost for panel in offered))
    raise InputError(f"No panel fits a budget of {show(budget)}; the cheapest is {cheapest}.")


@memoised
def explained(study: Study) -> Panel | None:
    """The picked panel; else the recommended one; else, without a front, all tests."""
    if study.get(SVM) is None:
        return None
    nested = study.get(FRONT)
    if nested is None or study.pick == ALL_TESTS:
        return all_tests(study)
    offered = offered_panels(study)
    recommended = offered[nested.front.recommended]
    return next((panel for panel in offered if panel.names == study.pick), recommended)


def picked(study: Study) -> Panel:
    """As `explained`, for a study whose SVM has been trained."""
    return explained(study) or all_tests(study)


def _picked_tests(study: Study) -> tuple[str, ...]:
    panel = explained(study)
    return panel.pick if panel else ALL_TESTS


PANEL = Input("panel", "the picked panel", tuple[str, ...], _picked_tests, derived=True)


def explained_inputs(study: Study) -> tuple[Input, ...]:
    """What a step that explains the picked model depends on."""
    panel = explained(study)
    source = FRONT if panel and panel.offer else SVM
    return *source.inputs(study), PANEL, OPERATING_POINT


def explained_needs(study: Study) -> tuple[Step[Any], ...]:
    return (SVM,)
