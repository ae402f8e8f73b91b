"""Sentences and tables about protocols, shared by the pages, the command line and the report."""

import numpy as np
import pandas as pd

from svmea_core.data.names import counted, listed
from svmea_core.data.tariff.prices import BillLine
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.evaluation.operating import diagnose
from svmea_core.evaluation.paired import difference
from svmea_core.explain.flags import Ranges, flag, training_ranges
from svmea_core.explain.notes import flag_texts
from svmea_core.memo import memoised
from svmea_core.panels.front import TOLERANCE
from svmea_core.panels.staged.charging import stage_bills
from svmea_core.panels.staged.nested import LEAST_SAVING, ProtocolOffer
from svmea_core.panels.staged.protocol import Protocol, Stage
from svmea_core.study.panels import offered_panels
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.svm import effort
from svmea_core.study.study import Study
from svmea_core.study.wording import list_tests, metric_name, percent, points


def bills(study: Study, protocol: Protocol) -> list[list[BillLine]]:
    """What each stage adds to the bill."""
    stages = [study.tariff.items(stage.model.names) for stage in protocol.stages]
    return stage_bills(study.tariff, stages, study.settings.staging.new_visits)


def protocol_label(study: Study, offer: ProtocolOffer) -> str:
    stages = counted(len(offer.protocol.stages), "stage")
    mean = " on average" * offer.staged
    mark = " · recommended" * offer.recommended
    return f"{offer.name} · {study.tariff.show(offer.cost)}{mean} · {stages}{mark}"


def protocol_headline(study: Study, offer: ProtocolOffer) -> str:
    score, show = estimate(offer.held_out, study.settings.metric), study.tariff.show
    reaches = f"reaches {score.value:.1%} {metric_name(study)}"
    if not offer.staged:
        return f"{offer.name} is a fixed panel. It {reaches} for {show(offer.cost)}."
    return (
        f"{offer.name} {reaches} for {show(offer.cost)} per patient on average, and "
        f"{show(offer.protocol.worst_cost)} for a patient who needs every stage."
    )


@memoised
def gain_sentence(study: Study) -> str:
    """Whether staging is worth it: the recommended protocol against the fixed panels, held out."""
    offer, panels = study[STAGED].recommended, offered_panels(study)
    panel = next(panel for panel in panels if panel.recommended)
    metric, show = study.settings.metric, study.tariff.show
    nothing = "Staging gains nothing here"
    if not offer.staged:
        return (
            f"{nothing}: no protocol is about as accurate as the best panel and at least "
            f"{LEAST_SAVING:.0%} cheaper than the recommended one. Keep {panel.name}."
        )
    ours, theirs = (estimate(h, metric).value for h in (offer.held_out, panel.validated.held_out))
    gap = difference(offer.held_out, panel.validated.held_out, metric)
    both = (
        f"The recommended protocol reaches {ours:.1%} {metric_name(study)} for "
        f"{show(offer.cost)} on average; the recommended panel, {theirs:.1%} for "
        f"{show(panel.cost)}. The difference in points is {points(gap)}."
    )
    saving = 1 - offer.cost / panel.cost
    if saving < LEAST_SAVING:
        return f"{nothing}: it was not {LEAST_SAVING:.0%} cheaper on held-out patients. {both}"
    # The rival is the one that the same money buys, not the luckiest of the cheaper panels.
    for rival in [each for each in panels if each.cost <= offer.cost][-1:]:
        if (score := estimate(rival.validated.held_out, metric).value) >= ours:
            return (
                f"{nothing}: {rival.name} reaches {score:.1%} for {show(rival.cost)} with no "
                f"stages at all. {both}"
            )
    if gap.value < -TOLERANCE:
        return f"Staging saves {saving:.0%} here, but it scored lower than the fixed panel. {both}"
    return f"Staging saves {saving:.0%} here. {both}"


def protocol_note(study: Study, offer: ProtocolOffer) -> str:
    """Where a protocol's figures come from."""
    note = (
        f"Scores, shares and the mean cost come from patients that the search never saw. In each "
        f"of {effort(study).outer_folds} folds the stages and cut-offs were chosen again, so a "
        "fold may have used other tests than those shown. Brackets give 95% intervals."
    )
    if offer.staged:
        note += (
            " The search's own estimate of the mean cost, with exactly these stages, is "
            f"{study.tariff.show(offer.planned_cost)}."
        )
    if offer.staged and study.tariff.fees:
        again = study.settings.staging.new_visits
        note += f" A shared fee is paid {'again at each visit that needs it' if again else 'once'}."
    return note


def class_rule(study: Study, stage: Stage, label: int) -> str:
    """When the stage gives this diagnosis, to follow the name of the class."""
    cohort, early = study.cohort, stage.cutoffs.any()
    if len(cohort.classes) > 2:
        if early:
            return f"if its probability is at least {percent(stage.cutoffs[label])}"
        threshold = percent(stage.model.thresholds[label])
        return f"if its probability is the highest relative to its threshold, {threshold}"
    subject = f"if the probability of “{cohort.classes[cohort.positive]}” is"
    if not early:
        side = "above" if label == cohort.positive else "below"
        return f"{subject} {side} {percent(stage.model.thresholds[cohort.positive])}"
    if label == cohort.positive:
        return f"{subject} at least {percent(stage.cutoffs[label])}"
    return f"{subject} at most {percent(1 - stage.cutoffs[label])}"


def summed_up_rule(stage: Stage) -> str:
    """The stage's rule in one line, for more classes than can be listed."""
    if not stage.cutoffs.any():
        return "Give the diagnosis whose probability is highest relative to its threshold."
    low, high = percent(stage.cutoffs.min()), percent(stage.cutoffs.max())
    span = low if low == high else f"{low} to {high}"
    return f"Give a diagnosis whose probability reaches its cut-off ({span})."


def decided_sentence(study: Study, stage: Stage, probabilities: np.ndarray, label: int) -> str:
    """Why a patient's diagnosis is given at this stage."""
    name = study.cohort.classes[label]
    rule = f"This stage says “{name}” {class_rule(study, stage, label)}."
    return f"{_probability_sentence(study, probabilities, label)} {rule}"


def odd_values(study: Study, names: tuple[str, ...], values: np.ndarray) -> str:
    """Those of one patient's values that are unlike the training rows; empty if none is."""
    ranges, no = _ranges(study, names), np.zeros(1, bool)
    return str(flag_texts(ranges.attributes, flag(ranges, values[None]), no, no)[0])


@memoised
def _ranges(study: Study, names: tuple[str, ...]) -> Ranges:
    return training_ranges(study.cohort.select(names))


def order_sentence(study: Study, protocol: Protocol, index: int) -> str:
    names, price = protocol.added_names(index), protocol.stages[index].price
    cost = f", for {study.tariff.show(price)}" * study.tariff.is_money
    return f"Order {listed(names)}{cost}."


def onward_sentence(study: Study, stage: Stage, probabilities: np.ndarray) -> str:
    """Why a patient goes on to the next stage."""
    cohort, label = study.cohort, int(diagnose(probabilities, stage.model.thresholds))
    if len(cohort.classes) > 2:
        needs = f"at least {percent(stage.cutoffs[label])} to give that diagnosis"
    else:
        low, high = 1 - stage.cutoffs[1 - cohort.positive], stage.cutoffs[cohort.positive]
        needs = f"at most {percent(low)} to rule it out, or at least {percent(high)} to rule it in"
    return f"{_probability_sentence(study, probabilities, label)} This stage needs {needs}."


def _probability_sentence(study: Study, probabilities: np.ndarray, label: int) -> str:
    cohort = study.cohort
    label = label if len(cohort.classes) > 2 else cohort.positive
    return f"The probability of “{cohort.classes[label]}” is {percent(probabilities[label])}."


def protocols_table(study: Study) -> pd.DataFrame:
    metric, show = study.settings.metric, study.tariff.show
    return pd.DataFrame(
        {
            "Protocol": offer.name + " (recommended)" * offer.recommended,
            "Mean cost, held out": show(offer.cost),
            "Worst case": show(offer.protocol.worst_cost),
            f"{METRIC_NAMES[metric]}, held out": str(estimate(offer.held_out, metric)),
            "The search's own score": f"{offer.search_score:.1%}",
            "Stages": " → ".join(stage_lists(offer.protocol, 8)),
        }
        for offer in study[STAGED].offers
    )


def stage_lists(protocol: Protocol, most: int) -> list[str]:
    """Each stage's new tests on one line."""
    count = len(protocol.stages)
    return [", ".join(list_tests(protocol.added_names(index), most)) for index in range(count)]
