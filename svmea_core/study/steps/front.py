"""The step that searches for the front of panels and validates it."""

from dataclasses import replace

from svmea_core.data.tariff.prices import Tariff
from svmea_core.memo import memoised
from svmea_core.panels.front import NestedFront
from svmea_core.panels.nested import validate_front
from svmea_core.panels.pareto import ParetoSet, pareto_set
from svmea_core.panels.screening import rarely_measured
from svmea_core.study.inputs import COUNTING, PRICES, Input
from svmea_core.study.steps.svm import SVM, effort, orderable, orderable_cohort
from svmea_core.study.study import Result, Step, Study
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
    cohort, tariff, recipe = orderable_cohort(study), search_tariff(study), study.settings.recipe
    whole = None if study.result(SVM) in study.earlier_results else study[SVM]
    nested = yield from validate_front(cohort, tariff, recipe, effort(study), whole, known)
    return replace(nested, basis=_basis(study))


@memoised
def standing_search(study: Study) -> Result | None:
    """The current search, or else the latest that differs only in its prices. Scores do not
    depend on prices, so its panels and their records still hold."""
    searches = (result for result in reversed(study.results) if result.step == FRONT.name)
    repriced = (each for each in searches if {*study.differing(each.inputs)} <= {PRICES, COUNTING})
    return study.result(FRONT) or next(repriced, None)


def standing_front(study: Study) -> NestedFront | None:
    search = standing_search(study)
    return search.value if search else None


@memoised
def pareto_panels(study: Study) -> ParetoSet | None:
    """The full Pareto set of the search on all rows, at the present prices.

    After a change of prices it is provisional: nothing looked for what they make attractive.
    """
    front = standing_front(study) or _earlier_search(study)
    found = front and pareto_set(front.front.scored, search_tariff(study))
    return found if found and found.panels else None


@memoised
def rare_tests(study: Study) -> dict[str, int]:
    """The tests that the search leaves out, each with the number of patients who had it."""
    cohort = study.cohort
    names = rarely_measured(cohort, orderable(study), search_tariff(study))
    return {name: cohort.select([name]).measured[0] for name in names}


FRONT = Step(
    "front",
    NestedFront,
    inputs=lambda study: (*SVM.inputs(study), COUNTING, *_prices(study)),
    compute=_search,
    needs=lambda study: (SVM,),
    leads=True,  # without a front, the model to explain is that of all tests
    weight=12,
    effort=effort,
)
