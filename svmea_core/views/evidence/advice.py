"""Should today's practice change? The verdict in the words of a committee's minutes."""

from collections.abc import Iterator

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import estimate, in_sentence
from svmea_core.evaluation.paired import difference
from svmea_core.evidence.verdict import Verdict
from svmea_core.study.evidence.verdict import at_rules_sensitivity
from svmea_core.study.panels import Panel
from svmea_core.study.study import Study
from svmea_core.views.blocks import Judgement
from svmea_core.views.words import in_points, points


def judgement(study: Study, verdict: Verdict) -> Judgement:
    return Judgement(verdict.advice, advice_sentence(study, verdict), difference_sentence(verdict))


def advice_sentence(study: Study, verdict: Verdict) -> str:
    today = verdict.reference
    if rule := verdict.today.rule:
        today += ", " + str(rule).replace('"', "").replace(">=", "≥").replace("<=", "≤") + ","
    if verdict.advice == "switch":
        return f"Switch from {today} to {verdict.name}: {_gain(study, verdict)}."
    opening = "Keep" if verdict.advice == "keep" else "Unclear whether to switch from"
    return f"{opening} {today.removesuffix(',')}: {_obstacle(study, verdict)}."


def _gain(study: Study, verdict: Verdict) -> str:
    show, margin = study.tariff.show, in_points(verdict.margin)
    if verdict.saving > 0:
        standing = "better" if verdict.finding.better else f"not worse, within {margin},"
        return f"it is {standing} and saves {show(verdict.saving)} per patient"
    if verdict.saving == 0:
        return "it is better at the same price"
    more = f"it is better, for {show(-verdict.saving)} more per patient"
    if (price := verdict.price_per_extra_case) is None:
        return more
    return f"{more}, or {_round_sum(study, price)} for each extra case found"


def _obstacle(study: Study, verdict: Verdict) -> str:
    name, margin = verdict.name, in_points(verdict.margin)
    if not verdict.test.measured:
        return f"too few patients with the disease, or without it, can be compared with {name}"
    if verdict.test.outcome == "worse":
        return f"{name} loses more than {margin}"
    if verdict.saving <= 0 and not verdict.finding.better:
        if verdict.advice == "unclear":
            return f"more patients are needed to show that {name} is better"
        price = f"{study.tariff.show(-verdict.saving)} more" if verdict.saving else "the same"
        gain = "no clear gain" if verdict.test.difference.value > 0 else "no gain"
        return f"{name} costs {price} per patient and shows {gain}"
    if verdict.test.outcome == "inconclusive":
        return f"more patients are needed to show that {name} is within {margin}"
    standing = "better" if verdict.finding.better else "about as good"
    if verdict.finding.losses:
        return f"{name} is {standing} overall, but {_losses(study, verdict)}"
    return f"{name} is {standing}, but misses the required sensitivity"


def _losses(study: Study, verdict: Verdict) -> str:
    classes = verdict.today.class_names(study.cohort)
    (label, loss), *others = verdict.finding.losses.items()
    more = f", and too low for {listed([classes[each] for each, _ in others], 3)}" if others else ""
    return f"its sensitivity for “{classes[label]}” is {-100 * loss.value:.1f} points lower{more}"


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
        f"(95% interval: {gap.low * 100:+z.1f} to {gap.high * 100:+z.1f})."
    ).replace("-", "−")
    if verdict.outcome == "not worse" and gap.high < 0:
        return f"{sentence} The loss is real, but smaller than the one you accept."
    if verdict.saving <= 0 or test.patients_needed is None:
        return sentence
    least, most = test.patients_needed
    return f"{sentence} Settling it would take roughly {least:,} to {most:,} patients."


def requirement_sentence(study: Study, verdict: Verdict) -> str:
    disease = study.cohort.classes[study.cohort.positive]
    chance = "" if verdict.short_of_requirement else " The shortfall may be chance."
    return (
        f"{verdict.name} missed the required sensitivity of "
        f"{100 * (verdict.terms.required_sensitivity or 0):g}%: it found {verdict.sensitivity} of "
        f"the patients with “{disease}”.{chance}"
    )


def consequences(study: Study, verdict: Verdict) -> Iterator[str]:
    """What a change would mean, and whom the comparison rests on."""
    yield money_sentence(study, verdict)
    yield harm_sentence(study, verdict)
    if verdict.finding.losses and verdict.test.outcome != "not worse":
        losses = _losses(study, verdict)
        yield f"{losses[0].upper()}{losses[1:]}."
    if verdict.compared.patients < verdict.compared.everyone:
        yield compared_sentence(study, verdict)
    priced = set(study.tariff.offered(verdict.today.tests))
    if free := [name for name in verdict.today.tests if name not in priced]:
        yield f"The price list lacks {listed(free)}, so today's rule pays nothing for it."


def change_sentence(study: Study, panel: Panel, verdict: Verdict) -> str:
    """The orders that the panel drops from today's, and those that it adds."""
    today, ours = (
        dict.fromkeys(line.item for line in study.tariff.items(study.tariff.offered(names)))
        for names in (verdict.today.tests, panel.names)
    )
    changes = {
        "drops": [order for order in today if order not in ours],
        "adds": [order for order in ours if order not in today],
    }
    said = [f"{verb} {listed(names, 4)}" for verb, names in changes.items() if names]
    return f"{panel.name} {', and '.join(said) or 'needs the same tests'}."


def money_sentence(study: Study, verdict: Verdict) -> str:
    if verdict.saving == 0:
        return f"It costs the same as {verdict.reference}."
    return (
        f"It {'saves' if verdict.saving > 0 else 'adds'} "
        f"{_round_sum(study, abs(verdict.yearly_saving))} a year for "
        f"{counted(verdict.terms.patients_per_year, 'patient')}."
    )


def _round_sum(study: Study, cents: float) -> str:
    if not study.tariff.is_money:
        return counted(round(cents / 100), "measurement")
    return study.tariff.show(round(cents, -2)).removesuffix(".00")


def harm_sentence(study: Study, verdict: Verdict) -> str:
    def change(figure: Estimate, noun: str) -> str:
        if np.isnan(figure.value):
            return f"an unknown number of {noun}s"
        count = round(abs(figure.value))
        amount = f"{count:,} {'fewer' if figure.value < 0 else 'more'}" if count else "no more"
        spread = f"{figure.low:+z.0f} to {figure.high:+z.0f}".replace("-", "−")
        return f"{amount} {noun}{'s' * (count != 1)} ({spread})"

    disease, cases = study.cohort.classes[study.cohort.positive], 1000 * verdict.terms.prevalence
    return (
        f"Per 1,000 patients, of whom {cases:,.{int(cases < 10)}f} have “{disease}”, expect "
        f"{change(verdict.extra_missed, 'missed case')} and "
        f"{change(verdict.extra_false_alarms, 'false alarm')}."
    )


def compared_sentence(study: Study, verdict: Verdict) -> str:
    compared, disease = verdict.compared, study.cohort.classes[study.cohort.positive]
    needed = [*(verdict.today.rule.columns if verdict.today.rule else ()), *compared.lacking]
    had = listed(list(dict.fromkeys(needed)), 3) if needed else "the tests"
    if not compared.patients:
        return f"No patient had {had}. Take the rarest out of today's tests to compare the rest."
    within, rest = compared.prevalence
    unlike = f"; they also differ in {listed(compared.unlike, 3)}" * bool(compared.unlike)
    return (
        f"This rests on the {compared.patients:,} of {compared.everyone:,} patients with {had}. Of "
        f"them, {within:.0%} have “{disease}”, against {rest:.0%} of the rest{unlike}."
    )


def same_sensitivity_sentence(study: Study, panel: Panel, verdict: Verdict) -> str | None:
    if (record := at_rules_sensitivity(study, panel)) is None:
        return None
    rule = verdict.today.held_out
    return (
        f"Set for the rule's own sensitivity of {estimate(rule, 'sensitivity').value:.1%}, "
        f"{panel.name} reaches {estimate(record, 'sensitivity').value:.1%}, and its specificity "
        f"differs from the rule's by {points(difference(record, rule, 'specificity'))} points."
    )
