"""The step that tunes and validates the SVM on all tests."""

from svmea_core.data.cohort import Cohort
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
    """The attributes that the tariff lets anyone order: "all tests"."""
    return study.tariff.offered(study.cohort.names)


def orderable_cohort(study: Study) -> Cohort:
    names = orderable(study)
    if not names:
        raise InputError(
            "The tariff leaves no test that can be ordered. Give at least one a price."
        )
    return study.cohort.select(names)


def effort(study: Study) -> Effort:
    return EFFORTS[study.settings.effort].for_classes(len(study.cohort.classes))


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
