"""The step that tunes and validates the SVM on all tests."""

from collections.abc import Iterable

from svmea_core.data.cohort import Cohort
from svmea_core.data.names import listed, match_names
from svmea_core.errors import InputError
from svmea_core.memo import memoised
from svmea_core.panels.nested import validate_svm
from svmea_core.panels.settings import EFFORTS, Effort
from svmea_core.study.inputs import EFFORT, RECIPE, Input
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated
from svmea_core.work import Work


@memoised
def orderable(study: Study) -> tuple[str, ...]:
    """The attributes that the tariff lets anyone order: "all tests".

    They are sorted, so that the order of the table's columns changes no result.
    """
    return study.tariff.offered(sorted(study.cohort.names))


def orderable_cohort(study: Study) -> Cohort:
    names = orderable(study)
    if not names:
        raise InputError(
            "The tariff leaves no test that can be ordered. Give at least one a price."
        )
    return study.cohort.select(names)


@memoised
def order_values(study: Study) -> dict[str, tuple[str, ...]]:
    """Each bundle and single test on offer, with its attributes."""
    offered = set(orderable(study))
    items = study.tariff.items(orderable(study))
    values = {line.item: tuple(name for name in line.values if name in offered) for line in items}
    return {order: names for order, names in values.items() if names}


def tests_named(study: Study, typed: Iterable[str]) -> tuple[str, ...]:
    """The attributes that a user means by these names of tests or of bundles."""
    typed, offered = [typed] if isinstance(typed, str) else list(typed), orderable(study)
    meanings = order_values(study) | {name: (name,) for name in study.cohort.names}
    found = match_names(typed, meanings)
    if unknown := [name for name in typed if name not in found]:
        raise InputError(
            f"The study has no test called {listed(unknown)}. Choose from {listed(offered)}."
        )
    tests = {test for name in found.values() for test in meanings[name]}
    if unpriced := sorted(tests.difference(offered)):
        raise InputError(f"The tariff does not offer {listed(unpriced)}. Give each a price.")
    if not tests:
        raise InputError("A panel needs at least one test.")
    return tuple(sorted(tests))


def effort(study: Study) -> Effort:
    cohort = study.cohort
    return EFFORTS[study.settings.effort].for_table(
        len(cohort), len(cohort.classes), len(cohort.attributes)
    )


def validate_tests(study: Study, names: Iterable[str]) -> Work[Validated]:
    """The tuned SVM on just these attributes, in the folds that the whole study shares."""
    return validate_svm(study.cohort.select(sorted(names)), study.settings.recipe, effort(study))


def _train(study: Study) -> Work[Validated]:
    return validate_svm(orderable_cohort(study), study.settings.recipe, effort(study))


TESTS = Input("tests", "the tests on offer", tuple[str, ...], orderable, derived=True)
SVM = Step(
    "svm",
    Validated,
    inputs=lambda study: (TESTS, *RECIPE, EFFORT),
    compute=_train,
    effort=effort,
)
