"""The evidence in plain sentences, shared by the page, the command line and the report."""

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.curves import RISK_THRESHOLDS, net_benefit, precision_recall
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import estimate, in_sentence
from svmea_core.evaluation.paired import difference
from svmea_core.evaluation.probabilities import calibration, predictive_values
from svmea_core.evaluation.shift import LARGE_SHIFT
from svmea_core.evidence.baselines import COMMONEST
from svmea_core.study.evidence.external import External
from svmea_core.study.evidence.subgroups import subgroups
from svmea_core.study.evidence.verdict import (
    Verdict,
    judged_metric,
    picked_verdict,
    prevalence,
    todays_tests,
)
from svmea_core.study.panels import picked
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES, savings
from svmea_core.study.steps.svm import orderable
from svmea_core.study.study import Study
from svmea_core.study.wording import points

NOTHING_TO_JUDGE = "The picked panel is today's panel, so no test would be dropped."


def in_points(margin: float) -> str:
    return f"{100 * margin:g} point{'s' * (margin != 0.01)}"


def verdict_headline(verdict: Verdict) -> str:
    name, today, margin = verdict.name, verdict.reference, in_points(verdict.margin)
    if verdict.outcome == "not worse":
        return f"Not worse: {name} is within {margin} of {today}, or better."
    if verdict.outcome == "worse":
        return f"Worse: {name} loses more than {margin} against {today}."
    return f"Inconclusive: these patients cannot show whether {name} is within {margin} of {today}."


def difference_sentence(verdict: Verdict) -> str:
    gap, test = verdict.test.difference, verdict.test
    if np.isnan(gap.value):
        return f"No patient here bears on the {in_sentence(verdict.metric)}."
    size = f"{abs(gap.value) * 100:.1f}"
    change = (
        "the same" if size == "0.0" else f"{size} points {'lower' if gap.value < 0 else 'higher'}"
    )
    sentence = (
        f"On the same {test.patients:,} patients, its {in_sentence(verdict.metric)} is {change} "
        f"(95% interval of the change: {gap.low * 100:+z.1f} to {gap.high * 100:+z.1f})."
    ).replace("-", "−")
    if verdict.outcome == "not worse" and gap.high < 0:
        return f"{sentence} The loss is real, but smaller than the one you accept."
    if test.patients_needed is None:
        return sentence
    close = abs(gap.value + verdict.margin) < verdict.margin / 10
    caveat = ", or far more, since the loss lies so near the one you accept" * close
    return f"{sentence} Settling it would take roughly {test.patients_needed:,} patients{caveat}."


def change_sentence(study: Study) -> str:
    """The tests that the picked panel drops from today's, and those that it adds."""
    panel, today = picked(study), todays_tests(study)
    ours, theirs = set(panel.names), set(today)
    changes = {
        "drops": [name for name in today if name not in ours],
        "adds": [name for name in panel.names if name not in theirs],
    }
    said = [f"{verb} {listed(names)}" for verb, names in changes.items() if names]
    return f"{panel.name} {', and '.join(said)}."


def money_sentence(study: Study, verdict: Verdict) -> str:
    show, saving = study.tariff.show, verdict.saving
    if saving == 0:
        return f"It costs the same as {verdict.reference}."
    each, yearly = show(abs(saving)), show(round(abs(verdict.yearly_saving), -2))
    yearly = yearly.removesuffix(".00")
    if not study.tariff.is_money:
        yearly = counted(round(abs(verdict.yearly_saving) / 100), "measurement")
    change = f"saves {each}" if saving > 0 else f"adds {each}"
    return (
        f"It {change} per patient, or {yearly} a year for "
        f"{counted(verdict.patients_per_year, 'patient')}."
    )


def harm_sentence(study: Study, verdict: Verdict) -> str:
    def change(figure: Estimate, noun: str) -> str:
        if np.isnan(figure.value):
            return f"an unknown number of {noun}s"
        count = round(abs(figure.value))
        amount = f"{count:,} {'fewer' if figure.value < 0 else 'more'}" if count else "no more"
        spread = f"{figure.low:+z.0f} to {figure.high:+z.0f}".replace("-", "−")
        return f"{amount} {noun}{'s' * (count != 1)} ({spread})"

    disease = study.cohort.classes[study.cohort.positive]
    return (
        f"Per 1,000 patients, of whom {1000 * verdict.prevalence:.3g} have “{disease}”, expect "
        f"{change(verdict.extra_missed, 'missed case')} and "
        f"{change(verdict.extra_false_alarms, 'false alarm')}."
    )


def verdict_sentences(study: Study) -> list[str]:
    """The whole verdict on the picked panel, the headline first."""
    if (verdict := picked_verdict(study)) is None:
        return [NOTHING_TO_JUDGE]
    return [
        verdict_headline(verdict),
        difference_sentence(verdict),
        change_sentence(study),
        money_sentence(study, verdict),
        harm_sentence(study, verdict),
    ]


def predictive_sentence(study: Study) -> str:
    share, cohort = prevalence(study), study.cohort
    ill, well = predictive_values(picked(study).validated.held_out, share)
    if np.isnan(ill.value + well.value):
        return (
            f"No held-out patient got a {'positive' if np.isnan(ill.value) else 'negative'} result."
        )
    return (
        f"Where {100 * share:.3g}% of patients have “{cohort.classes[cohort.positive]}”, a "
        f"positive result is right {ill} of the time and a negative result {well}."
    )


def calibration_sentence(record: HeldOut) -> str:
    fit, faults = calibration(record), []
    if np.isnan(fit.intercept.value):
        return "Judging the probabilities needs patients with the diagnosis and without it."
    if fit.intercept.low > 0 or fit.intercept.high < 0:
        faults.append(f"too {'low' if fit.intercept.low > 0 else 'high'} on the whole")
    if fit.slope.low > 1 or fit.slope.high < 1:
        faults.append("too cautious" if fit.slope.low > 1 else "too extreme")
    finding = "show no clear bias" if not faults else f"are {' and '.join(faults)}"
    slope = (
        "No slope can be fitted"
        if np.isnan(fit.slope.value)
        else f"Slope {fit.slope:z.2f}, ideally 1"
    )
    return (
        f"The probabilities {finding}. {slope}; intercept {fit.intercept:z.2f}, ideally 0; Brier "
        f"score {fit.brier:.3f}, against {fit.brier_of_guessing:.3f} with no tests."
    )


def ranking_sentence(record: HeldOut) -> str:
    return (
        f"Averaged over all thresholds, {precision_recall(record)[2]:.0%} of positive results are "
        f"right (the average precision), against {record.ill.mean():.0%} for guessing."
    )


def decision_sentence(record: HeldOut) -> str:
    model, everyone = net_benefit(record)
    better = np.concatenate([[False], model > np.maximum(everyone, 0) + 1e-9, [False]])
    runs = np.flatnonzero(np.diff(better)).reshape(-1, 2)
    if not len(runs):
        return "At no threshold does acting on the model beat treating everyone or no one."
    start, end = runs[np.diff(runs).argmax()]
    return (
        "Acting on the model beats treating everyone or no one if you would act at a risk "
        f"between {RISK_THRESHOLDS[start]:.0%} and {RISK_THRESHOLDS[end - 1]:.0%}."
    )


def baselines_sentence(study: Study) -> str:
    svm, metric = picked(study).validated.held_out, judged_metric(study)
    gaps = {
        name.lower().replace(COMMONEST.lower(), "always naming the commonest class"): difference(
            svm, record, metric
        )
        for name, record in study[BASELINES].records.items()
        # One answer for everyone scores 0% or 100% on these, whatever the patients.
        if name != COMMONEST or metric not in ("sensitivity", "specificity")
    }
    findings = {
        "is worse than": [name for name, gap in gaps.items() if gap.high < 0],
        "is no better than": [name for name, gap in gaps.items() if gap.low <= 0 <= gap.high],
        "beats": [name for name, gap in gaps.items() if gap.low > 0],
    }
    said = [
        f"{verb} {(' or ' if 'no' in verb else ' and ').join(names)}"
        for verb, names in findings.items()
        if names
    ]
    return f"In {in_sentence(metric)}, as far as these patients show, the SVM {'; it '.join(said)}."


def subgroups_sentence(study: Study, column: str) -> str:
    metric = judged_metric(study)
    known = [each for each in subgroups(study, column) if not np.isnan(each.figures[metric].value)]
    if len(known) < 2:
        return f"“{column}” gives fewer than two groups that can be compared."
    lowest, *_, highest = sorted(known, key=lambda each: each.figures[metric].value)
    low, high = lowest.figures[metric], highest.figures[metric]
    # A low figure from a handful of patients must not hide a firm gap between larger groups.
    floor = max(each.figures[metric].low for each in known)
    behind = [each.name for each in known if each.figures[metric].high < floor]
    reading = (
        f"It is clearly lower for {listed(behind)} than for the best group."
        if behind
        else "The intervals overlap, so the gap may be chance."
    )
    return (
        f"The {in_sentence(metric)} runs from {low.value:.1%} for “{lowest.name}” to "
        f"{high.value:.1%} for “{highest.name}”. {reading}"
    )


def external_sentence(study: Study, external: External) -> str:
    metric, record = judged_metric(study), external.held_out
    if len(np.unique(record.labels)) == 1:
        return (
            f"Every new patient in “{external.name}” has the same diagnosis, so it tests the model "
            f"on that class alone: {estimate(record, 'accuracy')} were diagnosed correctly."
        )
    inside = estimate(picked(study).validated.held_out, metric)
    return (
        f"On {counted(len(record.labels), 'new row')} from “{external.name}”, the frozen model's "
        f"{in_sentence(metric)} is {estimate(record, metric)}, against {inside} in the study."
    )


def shift_sentence(external: External) -> str:
    moved = [each.attribute for each in external.shifts if abs(each.standardised) >= LARGE_SHIFT]
    if not moved:
        return "No attribute has shifted by as much as half a standard deviation."
    return (
        f"Shifted by half a standard deviation or more: {listed(moved, 5)}. Check the units, and "
        "whether the patients are alike."
    )


def cases_sentence(study: Study) -> str:
    metric, margin = judged_metric(study), study.settings.evidence.margin
    held = [case for case in study[CASES].cases if case.in_panel]
    most = min(held, key=lambda case: case.dropped[metric].value)
    sentence = (
        f"“{most.name}” would be missed most: without it, the {in_sentence(metric)} changes by "
        f"{points(most.dropped[metric])} points."
    )
    if most.dropped[metric].value >= 0:
        sentence = f"Dropping any one test left the {in_sentence(metric)} no lower."
    spare = [case for case in held if case.dropped[metric].low > -margin]
    if not spare:
        return f"{sentence} No test is shown to add less than the loss you accept."
    dearest = max(spare, key=lambda case: (savings(study, case)[0], case.dropped[metric].value))
    return (
        f"{sentence} “{dearest.name}” adds less than the loss you accept, and dropping it saves "
        f"{study.tariff.show(savings(study, dearest)[0])}."
    )


def cases_note(study: Study) -> str:
    found, total = study[CASES], len(orderable(study))
    note = (
        "Each fold's own panel was fitted with and without the test, and with the substitute that "
        "its training rows favoured. Where a fold had chosen a stand-in, the test took its place. "
        "Tests that can stand in for each other each look dispensable, so drop one at a time. "
        "Savings allow for shared fees."
    )
    if len(found.cases) < total:
        note += f" Shown are the {len(found.cases)} most chosen of the {total:,} tests."
    if found.rows < len(study.cohort):
        note += f" The changes were measured on a sample of {found.rows:,} rows."
    return note
