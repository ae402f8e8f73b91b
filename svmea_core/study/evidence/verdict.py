"""The verdict: a candidate beside today's panel, on the same held-out patients."""

from dataclasses import dataclass, replace
from typing import Any

from svmea_core.data.names import listed, match_names
from svmea_core.errors import InputError
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric
from svmea_core.evaluation.paired import NonInferiority, difference, non_inferiority
from svmea_core.memo import Memo, memoised
from svmea_core.panels.nested import validate_svm
from svmea_core.study.inputs import Input
from svmea_core.study.panels import Panel, all_tests, picked
from svmea_core.study.steps.svm import SVM, effort, orderable
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated
from svmea_core.work import Work


def with_evidence(study: Study, **stated: Any) -> Study:
    """The study with these fields of `EvidenceSettings` changed."""
    evidence = replace(study.settings.evidence, **stated)
    return replace(study, settings=replace(study.settings, evidence=evidence))


def judged_metric(study: Study) -> Metric:
    return study.settings.evidence.metric or study.settings.metric


def prevalence(study: Study) -> float:
    """The share of patients with the disease: as stated, or else as in the table."""
    cohort = study.cohort
    return study.settings.evidence.prevalence or float(cohort.counts[cohort.positive] / len(cohort))


@memoised
def todays_tests(study: Study) -> tuple[str, ...]:
    """The tests marked as today's, in the table's order. Each must have a price."""
    typed, offered = study.settings.evidence.today, orderable(study)
    if not typed:
        return offered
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


def today_is_marked(study: Study) -> bool:
    """Whether today's panel is fewer than all tests, and so needs an SVM of its own."""
    return todays_tests(study) != orderable(study)


def _validate_today(study: Study) -> Work[Validated]:
    if not today_is_marked(study):
        return study[SVM]
    cohort = study.cohort.select(todays_tests(study))
    return (yield from validate_svm(cohort, study.settings.recipe, effort(study)))


_MARKED = Input(
    "today", "today's tests", list[str], lambda study: sorted(study.settings.evidence.today)
)
TODAY = Step(
    "today",
    Validated,
    inputs=lambda study: (*SVM.inputs(study), _MARKED),
    compute=_validate_today,
    needs=lambda study: (SVM,),
    effort=effort,
)


@memoised
def todays_panel(study: Study) -> Panel:
    if not today_is_marked(study):
        return all_tests(study)
    validated = study[TODAY].at(study.settings.operating_point)
    return Panel("Today's panel", study.tariff.cost(todays_tests(study)), validated)


@dataclass(frozen=True, eq=False)
class Verdict(Memo):
    """Differences are the candidate's figure minus that of today's panel. Money is in cents."""

    name: str
    reference: str
    metric: Metric
    margin: float
    test: NonInferiority
    differences: dict[Metric, Estimate]
    saving: float  # per patient
    patients_per_year: int
    prevalence: float

    @property
    def outcome(self) -> str:
        return self.test.outcome

    @property
    def yearly_saving(self) -> float:
        return self.saving * self.patients_per_year

    @property
    def extra_missed(self) -> Estimate:
        """Per 1,000 patients."""
        return self.differences["sensitivity"].times(-1000 * self.prevalence)

    @property
    def extra_false_alarms(self) -> Estimate:
        """Per 1,000 patients."""
        return self.differences["specificity"].times(-1000 * (1 - self.prevalence))


@memoised
def judge(
    study: Study, name: str, cost: float, held_out: HeldOut, reference: HeldOut | None = None
) -> Verdict:
    """The verdict on any candidate; `cost` is in cents and may be a mean.

    `reference` is the record of today's panel, if the rows are not those of the study.
    """
    today, stated, metric = todays_panel(study), study.settings.evidence, judged_metric(study)
    reference = reference or today.validated.held_out
    metrics: tuple[Metric, ...] = (metric, "sensitivity", "specificity")
    return Verdict(
        name=name,
        reference=today.name.lower(),
        metric=metric,
        margin=stated.margin,
        test=non_inferiority(held_out, reference, metric, stated.margin),
        differences={each: difference(held_out, reference, each) for each in metrics},
        saving=today.cost - cost,
        patients_per_year=stated.patients_per_year,
        prevalence=prevalence(study),
    )


def picked_is_today(study: Study) -> bool:
    return set(picked(study).names) == set(todays_tests(study))


def picked_verdict(study: Study) -> Verdict | None:
    """The verdict on the picked panel; None when that is today's panel itself."""
    if picked_is_today(study):
        return None
    panel = picked(study)
    return judge(study, panel.name, panel.cost, panel.validated.held_out)
