"""A panel or a protocol with all that it needs to diagnose new patients, and no cohort.

A study file holds these apart from its table, so they import nothing that searches or validates.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from svmea_core.data.new_patients import patient_values
from svmea_core.data.roles import Choices
from svmea_core.data.shape.steps import Steps
from svmea_core.data.table import ReadOptions, Table
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.flags import Ranges
from svmea_core.explain.notes import flag_texts, reason_texts
from svmea_core.explain.reasons import pushes
from svmea_core.explain.shapley import Background
from svmea_core.panels.staged.protocol import UNDECIDED, Protocol, follow
from svmea_core.prototypes.card.model import Card
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.study.scorer import Score, Scorer, diagnoses, flagged_values


@dataclass(frozen=True, eq=False)
class Learnt:
    """How the table that a model learnt from was laid out and read."""

    classes: tuple[str, ...]
    tests: tuple[str, ...]
    choices: Choices
    options: ReadOptions
    steps: Steps = field(default_factory=Steps)

    def scorer(self, score: Score, ranges: Ranges, in_stages: bool = False) -> Scorer:
        return Scorer(
            score,
            ranges,
            self.classes,
            self.tests,
            self.choices,
            self.options,
            in_stages,
            self.steps,
        )


@dataclass(frozen=True, eq=False)
class PanelPredictor:
    name: str  # with its size and price
    learnt: Learnt
    background: Background  # with the SVM
    prototypes: PrototypeModel
    card: Card
    ranges: Ranges
    cost: int

    def scorer(self) -> Scorer:
        return self.learnt.scorer(self.score, self.ranges)

    def score(self, table: Table) -> pd.DataFrame:
        svm, classes = self.background.model, self.learnt.classes
        values, flags = flagged_values(table, self.ranges, self.learnt.choices)
        # A patient with none of the panel's values would get the median patient's diagnosis.
        empty = np.isnan(values).all(axis=1)
        probabilities = svm.probabilities(values)
        labels = diagnose(probabilities, svm.thresholds)
        found = pushes(self.background, values, probabilities)
        probabilities[empty] = np.nan
        nearest, card = self.prototypes.predict(values), self.card
        totals = card.totals(values, flags.unseen)
        columns = zip(card.labels, totals.T, strict=True) if card.cutoff is None else ()
        deciding = [svm.positive] if len(classes) == 2 else range(len(classes))
        return pd.DataFrame(
            {
                "prediction": diagnoses(labels, classes, empty),
                **_by_class(classes, probabilities),
                "prototype_prediction": diagnoses(nearest, classes, empty),
                "cost": self.cost / 100,
                **{f"threshold_{classes[label]}": svm.thresholds[label] for label in deciding},
                "reasons": reason_texts(svm.attributes, values, found).to_pandas(),
                "flags": flag_texts(svm.attributes, flags, empty, nearest != labels).to_pandas(),
                "card_points": totals.max(axis=1),
                "card_prediction": diagnoses(card.diagnose(totals), classes, empty),
                **{f"card_points_{classes[label]}": points for label, points in columns},
            }
        )


@dataclass(frozen=True, eq=False)
class ProtocolPredictor:
    name: str  # with its stages and mean price
    learnt: Learnt
    protocol: Protocol
    ranges: Ranges  # of the tests of all stages
    stage_ranges: tuple[Ranges, ...]

    def scorer(self) -> Scorer:
        return self.learnt.scorer(self.score, self.ranges, in_stages=True)

    def score(self, table: Table) -> pd.DataFrame:
        """`flags` covers the values of the stage that gave the diagnosis."""
        count, classes, choices = len(table.frame), self.learnt.classes, self.learnt.choices
        orders, doubts = np.full((2, count), "", object)

        def assess(stage: int, rows: np.ndarray) -> np.ndarray:
            model = self.protocol.stages[stage].model
            values = patient_values(table.take(rows), model.attributes, choices)
            absent, names = np.isnan(values), np.array(model.names, object)
            waiting = absent.any(axis=1)
            orders[rows[waiting]] = ["; ".join(names[row]) for row in absent[waiting]]
            probabilities = np.full((len(rows), len(model.priors)), np.nan)
            probabilities[~waiting] = model.probabilities(values[~waiting])
            return probabilities

        outcome = follow(self.protocol.stages, count, assess)
        undecided = outcome.predictions == UNDECIDED
        for stage, known in enumerate(self.stage_ranges):
            if len(rows := np.flatnonzero((outcome.stages == stage) & ~undecided)):
                flags, none = flagged_values(table.take(rows), known, choices)[1], undecided[rows]
                doubts[rows] = flag_texts(known.attributes, flags, none, none).to_pylist()
        return pd.DataFrame(
            {
                "prediction": diagnoses(outcome.predictions, classes, undecided),
                **_by_class(classes, outcome.probabilities),
                "stage": outcome.stages.astype(int) + 1,
                "cost": self.protocol.running_costs[outcome.stages] / 100,
                "order_next": orders,
                "flags": doubts,
            }
        )


def _by_class(classes: tuple[str, ...], probabilities: np.ndarray) -> dict[str, np.ndarray]:
    return {f"probability_{name}": p for name, p in zip(classes, probabilities.T, strict=True)}
