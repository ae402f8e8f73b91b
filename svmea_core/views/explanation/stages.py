"""What does a stage of the protocol say of one patient?"""

import numpy as np

from svmea_core.data.names import listed
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.flags import Ranges, flag, training_ranges
from svmea_core.explain.notes import flag_texts
from svmea_core.memo import memoised
from svmea_core.panels.staged.nested import ProtocolOffer, stage_records
from svmea_core.panels.staged.protocol import UNDECIDED, Outcome, Protocol, Stage
from svmea_core.study.study import Study
from svmea_core.views.blocks import Headline, Notice, View
from svmea_core.views.panels.protocol_card import class_rule
from svmea_core.views.words import percent


def stage_view(study: Study, offer: ProtocolOffer, index: int, outcome: Outcome) -> View:
    """The diagnosis given at the stage in this position, or the tests to order next."""
    protocol, label, probabilities = (
        offer.protocol,
        int(outcome.predictions[0]),
        outcome.probabilities[0],
    )
    stage = protocol.stages[index]
    if label == UNDECIDED:
        order = order_sentence(study, protocol, index + 1)
        yield Notice(f"Not clear yet. {order} {onward_sentence(study, stage, probabilities)}")
        return
    yield Headline(f"The protocol says: {study.cohort.classes[label]}")
    spent, record = study.tariff.show(protocol.running_costs[index]), stage_records(offer)[index]
    sentences = [
        decided_sentence(study, stage, probabilities, label),
        f"It orders no more tests; these came to {spent}.",
    ]
    if record.called[label]:
        sentences.append(
            f"On held-out patients, this diagnosis at this stage was right for "
            f"{record.called_rightly[label]:,} of {record.called[label]:,}."
        )
    yield " ".join(sentences)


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
