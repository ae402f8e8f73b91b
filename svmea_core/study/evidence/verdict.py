"""The verdict on a study's panels and protocols."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.evidence.like_with_like import Compared, compare
from svmea_core.evidence.practice import Practice
from svmea_core.evidence.verdict import Terms, Verdict, find, lowest_sensitivity
from svmea_core.memo import memoised
from svmea_core.panels.staged.nested import ProtocolOffer
from svmea_core.study.evidence.today import judged_metric, todays_best, todays_practice
from svmea_core.study.panels import Panel, picked
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.today import todays_rule, todays_tests
from svmea_core.study.study import Study

Candidate = Panel | ProtocolOffer


def with_evidence(study: Study, **stated: Any) -> Study:
    """State what the verdict is set against, and on which terms.

    Parameters
    ----------
    study : Study
    **stated
        Fields of `EvidenceSettings`. `today` without `today_rule` drops an earlier rule. After
        changing `today`, run the step `TODAY`.

    Returns
    -------
    Study
    """
    if "today" in stated:
        stated.setdefault("today_rule", None)
    evidence = replace(study.settings.evidence, **stated)
    return replace(study, settings=replace(study.settings, evidence=evidence))


def prevalence(study: Study) -> float:
    """The share of patients with the disease: as stated, or else as in the table."""
    cohort = study.cohort
    return study.settings.evidence.prevalence or float(cohort.counts[cohort.positive] / len(cohort))


def records_of(candidate: Candidate) -> tuple[HeldOut, ...]:
    if isinstance(candidate, Panel):
        return tuple(record.held_out for record in candidate.records)
    return candidate.records


def differing_tests(study: Study, candidate: Candidate) -> frozenset[str]:
    """The tests that a patient may get on one side and not on the other."""
    if isinstance(candidate, Panel):
        stages = [set(candidate.names)]
    else:
        stages = [set(stage.model.names) for stage in candidate.protocol.stages]
    today = set(todays_tests(study))
    return frozenset(today.union(*stages) - (today & stages[0]))


@memoised
def verdict_on(study: Study, candidate: Candidate) -> Verdict | None:
    """None for today's panel itself."""
    differing = differing_tests(study, candidate)
    if not (differing or todays_rule(study)):
        return None
    return _judge(study, candidate.name, candidate.cost, records_of(candidate), differing)


def picked_verdict(study: Study) -> Verdict | None:
    """Set the picked panel against today's practice.

    Parameters
    ----------
    study : Study
        With the results of `SVM`, and of `TODAY` if today's tests are marked.

    Returns
    -------
    Verdict or None
        None if the picked panel is today's panel.
    """
    return verdict_on(study, picked(study))


def judge(study: Study, name: str, cost: float, held_out: HeldOut) -> Verdict:
    """Set any candidate against today's practice.

    Parameters
    ----------
    study : Study
    name : str
    cost : float
        In cents per patient; it may be a mean.
    held_out : HeldOut
        The candidate's record on the study's rows. Unless it is the picked panel's or a
        protocol's, it is compared on the patients who had all of today's tests.

    Returns
    -------
    Verdict
    """
    protocols = study.get(STAGED)
    known: list[Candidate] = [picked(study), *(protocols.offers if protocols else ())]
    for candidate in known:
        if held_out in records_of(candidate):
            differing = differing_tests(study, candidate)
            return _judge(study, name, cost, records_of(candidate), differing)
    return _judge(study, name, cost, [held_out], frozenset(todays_tests(study)))


def _judge(
    study: Study, name: str, cost: float, records: Sequence[HeldOut], differing: frozenset[str]
) -> Verdict:
    compared = compare(study.cohort, differing, todays_practice(study).scored)
    return verdict_against(study, todays_best(study, compared.rows), compared, name, cost, records)


def verdict_against(
    study: Study,
    today: Practice,
    compared: Compared,
    name: str,
    cost: float,
    records: Sequence[HeldOut],
) -> Verdict:
    """`today` has the record of the compared rows; the candidate's `records` have every row."""
    stated = study.settings.evidence
    terms = Terms(
        judged_metric(study),
        stated.margin,
        prevalence(study),
        stated.patients_per_year,
        study.settings.least_sensitivity,
    )
    ours = [today.alike(record.take(compared.rows)) for record in records]
    finding = find(ours, today.held_out, terms)
    return Verdict(name, cost, today, terms, compared, finding, lowest_sensitivity(records))


@memoised
def at_rules_sensitivity(study: Study, panel: Panel) -> HeldOut | None:
    """The panel's record on the compared rows, with each fold's threshold set on its training
    rows for the sensitivity that today's rule has. None without a rule."""
    verdict = verdict_on(study, panel)
    if not (verdict and verdict.today.rule and verdict.test.measured):
        return None
    target = min(max(estimate(verdict.today.held_out, "sensitivity").value, 0.001), 0.999)
    record = panel.validated.at(OperatingPoint("sensitivity", target)).held_out
    return record.take(verdict.compared.rows).against_rest()
