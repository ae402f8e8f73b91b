"""Diagnose new patients with a study's picked panel or protocol."""

from collections.abc import Sequence

import pandas as pd

from svmea_core.data.names import counted
from svmea_core.data.table import Table
from svmea_core.explain.flags import training_ranges
from svmea_core.study.panels import picked
from svmea_core.study.patient import explainer
from svmea_core.study.predictors import Learnt, PanelPredictor, ProtocolPredictor
from svmea_core.study.scorer import Scorer
from svmea_core.study.start import Source, load_tables
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.protocols import STAGED, current_protocol
from svmea_core.study.study import Study


def predict(
    study: Study, patients: Table | Source, join: Source | Sequence[Source] = ()
) -> pd.DataFrame:
    """Diagnose new patients with the picked panel.

    Parameters
    ----------
    study : Study
        Any step that the panel still lacks is run first.
    patients : path or DataFrame
        One row a patient, or an export like the study's. Only the panel's columns are needed.
    join : path, DataFrame or a sequence of them
        Tables whose columns are added by patient id.

    Returns
    -------
    DataFrame
        One row for each of theirs, in order: every column that is not a test, then the
        diagnosis, its probability, its reasons, any flags and the card's points.
    """
    return panel_scorer(study).predict(patients, join=load_tables(join))


def predict_staged(
    study: Study, patients: Table | Source, join: Source | Sequence[Source] = ()
) -> pd.DataFrame:
    """Take new patients through the picked protocol.

    Parameters
    ----------
    study : Study
        Any step that the protocol still lacks is run first.
    patients : path or DataFrame
        One row a patient. Values of a stage that a patient does not reach are not used, and
        their columns may be absent.
    join : path, DataFrame or a sequence of them
        Tables whose columns are added by patient id.

    Returns
    -------
    DataFrame
        As from `predict`. `stage` is where the patient stopped and `cost` includes it. A patient
        who lacks one of that stage's values gets no prediction; `order_next` names the tests.
    """
    return protocol_scorer(study).predict(patients, join=load_tables(join))


def panel_scorer(study: Study) -> Scorer:
    return panel_predictor(study.run(CARD)).scorer()


def protocol_scorer(study: Study) -> Scorer:
    return protocol_predictor(study.run(STAGED)).scorer()


def panel_predictor(study: Study) -> PanelPredictor:
    """For a study in which the card has been made."""
    panel, source, tariff = picked(study), explainer(study), study.tariff
    price = f", {tariff.show(panel.cost)}" if tariff.is_money else ""
    name = f"{panel.name} ({tariff.size(panel.names)}{price})"
    return PanelPredictor(
        name,
        _learnt(study),
        source.background,
        source.prototypes,
        study[CARD].card,
        source.ranges,
        panel.cost,
    )


def protocol_predictor(study: Study) -> ProtocolPredictor:
    """For a study whose protocols have been designed."""
    offer, select = current_protocol(study), study.cohort.select
    stages = [stage.model.names for stage in offer.protocol.stages]
    price = study.tariff.show(offer.cost) + " on average" * offer.staged
    return ProtocolPredictor(
        f"{offer.name} ({counted(len(stages), 'stage')}, {price})",
        _learnt(study),
        offer.protocol,
        training_ranges(select(dict.fromkeys(name for names in stages for name in names))),
        tuple(training_ranges(select(names)) for names in stages),
    )


def _learnt(study: Study) -> Learnt:
    cohort, data = study.cohort, study.data
    return Learnt(cohort.classes, cohort.names, data.choices, data.table.options, data.steps)
