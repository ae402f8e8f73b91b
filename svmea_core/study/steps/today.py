"""Today's practice as the user stated it, and the step that validates an SVM on its tests."""

from svmea_core.data.names import listed, match_names
from svmea_core.data.shape.condition_text import parse_condition
from svmea_core.data.shape.conditions import Condition
from svmea_core.errors import InputError
from svmea_core.memo import memoised
from svmea_core.study.inputs import Input
from svmea_core.study.steps.svm import SVM, effort, orderable, validate_tests
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated
from svmea_core.work import Work


@memoised
def todays_rule(study: Study) -> Condition | None:
    if (text := study.settings.evidence.today_rule) is None:
        return None
    rule, data = parse_condition(text, study.data.table), study.data
    if barred := [name for name in rule.columns if name in (data.choices.target, *data.private)]:
        raise InputError(
            f"Today's rule reads {listed(barred)}, which holds the diagnosis or says who the "
            "patient is. Write it in terms of tests."
        )
    return rule


@memoised
def marked_tests(study: Study) -> tuple[str, ...]:
    """The tests marked as today's, in the order of all tests. Each must have a price."""
    typed, offered = study.settings.evidence.today, orderable(study)
    found = match_names(typed, study.cohort.names)
    if unknown := [name for name in typed if name not in found]:
        raise InputError(
            f"Today's panel holds {listed(unknown)}, which is no attribute of this study. "
            f"Choose from {listed(offered)}."
        )
    marked = set(found.values())
    if unpriced := sorted(marked.difference(offered)):
        raise InputError(
            f"Today's panel holds {listed(unpriced)}, which the tariff does not offer, so the "
            "saving cannot be worked out. Give it a price, or take it out of today's panel."
        )
    return tuple(name for name in offered if name in marked)


def todays_tests(study: Study) -> tuple[str, ...]:
    """What the rule reads and what is marked; with neither, all tests."""
    read = rule.columns if (rule := todays_rule(study)) else ()
    return tuple(dict.fromkeys((*read, *marked_tests(study)))) or orderable(study)


def today_needs_svm(study: Study) -> bool:
    """Whether today's practice is fewer than all tests, and no rule."""
    return todays_tests(study) != orderable(study) and not todays_rule(study)


def _validate(study: Study) -> Work[Validated]:
    if marked_tests(study) in ((), orderable(study)):
        return study[SVM]
    return (yield from validate_tests(study, marked_tests(study)))


_MARKED = Input(
    "today", "today's tests", list[str], lambda study: sorted(study.settings.evidence.today)
)
TODAY = Step(
    "today",
    Validated,
    inputs=lambda study: (*SVM.inputs(study), _MARKED),
    compute=_validate,
    needs=lambda study: (SVM,),
    effort=effort,
)
