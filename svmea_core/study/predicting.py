"""Diagnose new patients with a study's picked panel or protocol."""

from functools import partial

import numpy as np
import pandas as pd

from svmea_core.data.new_patients import patient_values
from svmea_core.data.table import Table
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.flags import Ranges, training_ranges
from svmea_core.explain.notes import flag_texts, reason_texts
from svmea_core.explain.reasons import pushes
from svmea_core.panels.staged.protocol import UNDECIDED, Protocol, follow
from svmea_core.study.panels import picked
from svmea_core.study.patient import explainer
from svmea_core.study.scorer import Score, Scorer, diagnoses, flagged_values
from svmea_core.study.start import Source
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.study import Study


def predict(study: Study, patients: Table | Source) -> pd.DataFrame:
    """Diagnose new patients with the picked panel.

    Parameters
    ----------
    study : Study
        Any step that the panel still lacks is run first.
    patients : path or DataFrame
        One row a patient. Only the panel's columns are needed.

    Returns
    -------
    DataFrame
        One row for each of theirs, in order: every column that is not a test, then the
        diagnosis, its probability, its reasons, any flags and the card's points.
    """
    return panel_scorer(study).predict(patients)


def predict_staged(study: Study, patients: Table | Source) -> pd.DataFrame:
    """Take new patients through the picked protocol.

    Parameters
    ----------
    study : Study
        Any step that the protocol still lacks is run first.
    patients : path or DataFrame
        One row a patient. Values of a stage that a patient does not reach are not used, and
        their columns may be absent.

    Returns
    -------
    DataFrame
        As from `predict`. `stage` is where the patient stopped and `cost` includes it. A patient
        who lacks one of that stage's values gets no prediction; `order_next` names the tests.
    """
    return protocol_scorer(study).predict(patients)


def panel_scorer(study: Study) -> Scorer:
    study = study.run(CARD)
    return _scorer(study, partial(_by_panel, study), explainer(study).ranges)


def protocol_scorer(study: Study) -> Scorer:
    study = study.run(STAGED)
    protocol, select = current_protocol(study).protocol, study.cohort.select
    stages = [stage.model.names for stage in protocol.stages]
    ranges = [training_ranges(select(names)) for names in stages]
    used = training_ranges(select(dict.fromkeys(name for names in stages for name in names)))
    return _scorer(study, partial(_in_stages, study, protocol, ranges), used, in_stages=True)


def _scorer(study: Study, score: Score, ranges: Ranges, in_stages: bool = False) -> Scorer:
    cohort, data = study.cohort, study.data
    options = data.table.options
    return Scorer(score, ranges, cohort.classes, cohort.names, data.choices, options, in_stages)


def _by_panel(study: Study, table: Table) -> pd.DataFrame:
    source, classes = explainer(study), study.cohort.classes
    svm = source.svm
    values, flags = flagged_values(table, source.ranges, study.data.choices)
    # A patient with none of the panel's values would only get the diagnosis of the median patient.
    empty = np.isnan(values).all(axis=1)
    probabilities = svm.probabilities(values)
    labels = diagnose(probabilities, svm.thresholds)
    reasons = reason_texts(svm.attributes, values, pushes(source.background, values, probabilities))
    probabilities[empty] = np.nan
    nearest, card = source.prototypes.predict(values), study[CARD].card
    totals = card.totals(values, flags.unseen)
    columns = zip(card.labels, totals.T, strict=True) if card.cutoff is None else ()
    deciding = [svm.positive] if len(classes) == 2 else range(len(classes))
    return pd.DataFrame(
        {
            "prediction": diagnoses(labels, classes, empty),
            **_by_class(classes, probabilities),
            "prototype_prediction": diagnoses(nearest, classes, empty),
            "cost": picked(study).cost / 100,
            **{f"threshold_{classes[label]}": svm.thresholds[label] for label in deciding},
            "reasons": reasons.to_pandas(),
            "flags": flag_texts(svm.attributes, flags, empty, nearest != labels).to_pandas(),
            "card_points": totals.max(axis=1),
            "card_prediction": diagnoses(card.diagnose(totals), classes, empty),
            **{f"card_points_{classes[label]}": points for label, points in columns},
        }
    )


def _in_stages(
    study: Study, protocol: Protocol, ranges: list[Ranges], table: Table
) -> pd.DataFrame:
    """`flags` covers the values of the stage that gave the diagnosis."""
    count, classes, choices = len(table.frame), study.cohort.classes, study.data.choices
    orders, doubts = np.full((2, count), "", object)

    def assess(stage: int, rows: np.ndarray) -> np.ndarray:
        model = protocol.stages[stage].model
        values = patient_values(table.take(rows), model.attributes, choices)
        absent, names = np.isnan(values), np.array(model.names, object)
        waiting = absent.any(axis=1)
        orders[rows[waiting]] = ["; ".join(names[row]) for row in absent[waiting]]
        probabilities = np.full((len(rows), len(model.priors)), np.nan)
        probabilities[~waiting] = model.probabilities(values[~waiting])
        return probabilities

    outcome = follow(protocol.stages, count, assess)
    undecided = outcome.predictions == UNDECIDED
    for stage, known in enumerate(ranges):
        if len(rows := np.flatnonzero((outcome.stages == stage) & ~undecided)):
            flags, none = flagged_values(table.take(rows), known, choices)[1], undecided[rows]
            doubts[rows] = flag_texts(known.attributes, flags, none, none).to_pylist()
    return pd.DataFrame(
        {
            "prediction": diagnoses(outcome.predictions, classes, undecided),
            **_by_class(classes, outcome.probabilities),
            "stage": outcome.stages.astype(int) + 1,
            "cost": protocol.running_costs[outcome.stages] / 100,
            "order_next": orders,
            "flags": doubts,
        }
    )


def _by_class(classes: tuple[str, ...], probabilities: np.ndarray) -> dict[str, np.ndarray]:
    return {f"probability_{name}": p for name, p in zip(classes, probabilities.T, strict=True)}
