"""The step that searches for the front of panels and validates it."""

from dataclasses import replace

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.nested import NestedFront, validate_front
from svmea_core.panels.repricing import Repriced, reprice
from svmea_core.study.inputs import COUNTING, PRICES, Input
from svmea_core.study.steps.svm import SVM, effort, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def search_tariff(study: Study) -> Tariff:
    """The prices that the search trades against the score."""
    return Tariff(together=study.data.bundles) if study.settings.count_attributes else study.tariff


def _prices(study: Study) -> tuple[Input, ...]:
    return () if study.settings.count_attributes else (PRICES,)


def _basis(study: Study) -> str:
    return f"{study.data.fingerprint} {study.settings.recipe} {effort(study)}"


def _earlier_search(study: Study) -> NestedFront | None:
    """The latest search that differed only in its prices, so that its scores still hold."""
    searches = [result.value for result in study.results if result.step == FRONT.name]
    return next((each for each in reversed(searches) if each.basis == _basis(study)), None)


def _search(study: Study) -> Work[NestedFront]:
    earlier = _earlier_search(study)
    known = [front.scored for front in (earlier.front, *earlier.fold_fronts)] if earlier else []
    nested = yield from validate_front(
        orderable_cohort(study), search_tariff(study), study.settings.recipe, effort(study), known
    )
    return replace(nested, basis=_basis(study))


def provisional_front(study: Study) -> Repriced | None:
    """After a change of prices, the panels already scored, ranked at the new ones."""
    earlier = _earlier_search(study)
    return reprice(earlier.front.scored, search_tariff(study)) if earlier else None


FRONT = Step(
    "front",
    NestedFront,
    inputs=lambda study: (*SVM.inputs(study), COUNTING, *_prices(study)),
    compute=_search,
    companions=(SVM,),
    leads=True,  # without a front, the model to explain is that of all tests
    weight=12,
    effort=effort,
)
