"""The search for protocols on one set of training rows.

Every chain of up to three of the front's panels is tried at every level of cut-off. All of it is
arithmetic on the cross-validated probabilities that the panels already hold, so nothing is fitted.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from svmea_core.data.tariff.prices import BillLine, Tariff
from svmea_core.evaluation.operating import OperatingPoint, choose_thresholds, diagnose, reweighed
from svmea_core.panels.front import Front
from svmea_core.panels.staged.charging import stage_prices
from svmea_core.panels.staged.protocol import UNDECIDED, Protocol, Stage, follow
from svmea_core.panels.staged.settings import MOST_STAGES, StagingSettings
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import weights_for
from svmea_core.work import Progress, Work

# One level sets all of a stage's cut-offs: 0 decides nobody and 1 everybody. A single coarse dial
# leaves little to overfit, however many classes there are.
LEVELS = np.append(np.geomspace(0.01, 0.3, 14), [0.4, 0.5, 0.6, 0.7, 0.85])
STAGE_PENALTY = 0.001  # the search score that each further wait must be worth
LEAST_DECIDED = 0.05  # an early stage decides at least this share of all patients
LEAST_PASSED = 0.02  # and at least this share reaches the last
LEAST_SPARED = 0.02  # of the recommended panel's cost: what holding tests back a stage must save
EARLY_MISSES = 0.4  # of the misses that a required sensitivity or specificity allows, per stage


# A protocol as the search knows it. Plans are kept in arrays, since a search makes many thousands.
PLAN = np.dtype(
    [
        ("length", np.int8),  # the number of stages; the three fields below are filled that far
        ("panels", np.int16, MOST_STAGES),  # positions on the front
        ("levels", np.float64, MOST_STAGES),
        ("shares", np.float64, MOST_STAGES),  # of the training rows, decided at each stage
        ("cost", np.int64),  # the planned cost: mean cents over the training rows
        ("score", np.float64),  # the search's own
    ]
)


def cutoffs(levels: np.ndarray | float, thresholds: np.ndarray) -> np.ndarray:
    """The probabilities that lie this far from certainty towards each class's threshold."""
    return 1 - np.multiply.outer(levels, 1 - thresholds)


@dataclass(frozen=True, eq=False)
class ProtocolSearch:
    front: Front
    recommended: int  # the front's panel that protocols are measured against
    tariff: Tariff
    settings: StagingSettings
    point: OperatingPoint
    ranking: bool = False  # the score is an AUC, which every change in a probability bears on
    # The prices of each chain of panels. The copies made for the folds share it.
    priced: dict[tuple[tuple[str, ...], ...], list[int]] = field(default_factory=dict)

    def plans(self) -> Work[np.ndarray]:
        """Every plan worth a thought, the fixed panels first and in the front's order."""
        count = len(self.front.panels)
        fixed = np.zeros(count, PLAN)
        fixed["length"], fixed["panels"][:, 0], fixed["shares"][:, 0] = 1, np.arange(count), 1
        fixed["cost"] = [self._prices((index,))[0] for index in range(count)]
        fixed["score"] = [panel.search_score for panel in self.front.panels]
        plans = [fixed]
        for last in range(1, count):
            plans += self._ending_in(last)
            yield Progress((last / count) ** 3)
        return np.concatenate(plans)

    def build(self, plan: np.void) -> Protocol:
        panels = tuple(plan["panels"][: plan["length"]])
        *early, last = (self._models[index] for index in panels)
        *prices, last_price = self._prices(panels)
        # The last stage's thresholds say how errors trade off, so every stage uses them.
        stages = [
            Stage(
                replace(model, thresholds=last.thresholds), cutoffs(level, last.thresholds), price
            )
            for model, level, price in zip(early, plan["levels"], prices, strict=False)
        ]
        if stages and self._guarded is not None:
            last = self._holding_target(stages, last)
        return Protocol((*stages, Stage(last, np.zeros(len(last.priors)), last_price)))

    @cached_property
    def _models(self) -> list[Model]:
        return [panel.model.at(self.point) for panel in self.front.panels]

    @cached_property
    def _names(self) -> list[tuple[str, ...]]:
        return [model.names for model in self._models]

    @cached_property
    def _taken(self) -> list[tuple[BillLine, ...]]:
        return [self.tariff.items(model.names) for model in self._models]

    @cached_property
    def _weights(self) -> np.ndarray:
        """Each inner row's share of the patients; a sample holds too many of the rare classes."""
        priors, labels = self._models[0].priors, self._models[0].inner.labels
        weights = weights_for(priors, np.bincount(labels, minlength=len(priors)))[labels]
        return weights / weights.sum()

    @cached_property
    def _guarded(self) -> np.ndarray | None:
        """The inner rows that a required sensitivity or specificity is about."""
        ill = self._models[0].inner.labels == self._models[0].positive
        return {"sensitivity": ill, "specificity": ~ill}.get(self.point.aim)

    def _prices(self, panels: tuple[int, ...]) -> list[int]:
        chain = tuple(self._names[index] for index in panels)
        if chain not in self.priced:
            bills = [self._taken[index] for index in panels]
            self.priced[chain] = stage_prices(self.tariff, bills, self.settings.new_visits)
        return self.priced[chain]

    def _ending_in(self, last: int) -> list[np.ndarray]:
        # Axes: the early panel, its level, the row.
        decided, losses, allowed = map(
            np.array, zip(*(self._early(first, last) for first in range(last)), strict=True)
        )
        passed, lost = 1.0 - decided, decided * losses[:, None]
        onward, first_loss = passed @ self._weights, lost.sum(axis=2)
        prices = np.array([self._prices((first, last)) for first in range(last)])
        a, i = np.nonzero(allowed & (onward <= 1 - LEAST_DECIDED) & (onward >= LEAST_PASSED))
        two = self._worthwhile(last, [a], [i], [onward[a, i]], prices[a], first_loss[a, i])
        if self.settings.most_stages < 3:
            return [two]

        prices = np.zeros((last, last, 3))
        for first, second in combinations(range(last), 2):
            prices[first, second] = self._prices((first, second, last))
        b, j = np.nonzero(allowed)
        # Axes: the first stage (a, i), the second (b, j).
        to_last = (passed[a, i] * self._weights) @ passed[b, j].T
        second_loss = passed[a, i] @ lost[b, j].T
        pairs = np.nonzero((a[:, None] < b) & (to_last >= LEAST_PASSED))
        a, i, b, j = a[pairs[0]], i[pairs[0]], b[pairs[1]], j[pairs[1]]
        reaching, loss = [onward[a, i], to_last[pairs]], first_loss[a, i] + second_loss[pairs]
        return [two, self._worthwhile(last, [a, b], [i, j], reaching, prices[a, b], loss)]

    def _early(self, first: int, last: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A panel as an early stage: whom it decides at each level, the search score lost by
        deciding each row there, and which levels the operating point allows.

        A row's loss is what the last stage expects the early diagnosis to give away, going by its
        own calibrated probabilities. That is far steadier than counting hits. Losses are scaled up
        so that deciding everybody early leaves no more than the early panel's own search score.
        """
        model, panels = self._models[last], self.front.panels
        early, late = self._models[first].inner.probabilities, model.inner.probabilities
        rows, calls = np.arange(len(early)), diagnose(early, model.thresholds)
        decided = early[rows, calls] >= cutoffs(LEVELS, model.thresholds)[:, calls]
        # An expectation over the training rows needs the probabilities that hold for them.
        early, late = (reweighed(each, model.shares, model.priors) for each in (early, late))
        if self.ranking:
            regret = (np.square(late - early) / np.maximum(model.priors, 1e-9)).sum(axis=1)
        else:
            thresholds = model.training_thresholds
            worth = late / thresholds / (model.priors / thresholds).sum()
            regret = worth.max(axis=1) - worth[rows, calls]
        losses = self._weights * (regret + 1e-9)
        scale = (panels[last].search_score - panels[first].search_score) / losses.sum()
        losses *= max(scale, 0 if self.ranking else 1)
        allowed = np.ones(len(LEVELS), bool)
        if (guarded := self._guarded) is not None:
            wrong = guarded & ((calls == model.positive) != (model.inner.labels == model.positive))
            spare = EARLY_MISSES * (1 - self.point.target) * guarded.sum()
            allowed = (decided & wrong).sum(axis=1) <= spare
        return decided, losses, allowed

    def _worthwhile(
        self,
        last: int,
        panels: list[np.ndarray],
        levels: list[np.ndarray],
        onward: list[np.ndarray],
        prices: np.ndarray,
        losses: np.ndarray,
    ) -> np.ndarray:
        """Those of these plans in which every stage, being a further wait, earns its place.

        The lists have an entry per early stage; `onward` is the share that goes past it.
        """
        early = len(panels)
        reaching = np.column_stack([np.ones(len(losses)), *onward])
        shares = -np.diff(reaching, append=0)
        least = LEAST_SPARED * self._prices((self.recommended,))[0]
        spared = shares[:, :early] * prices[:, 1:]
        kept = ((shares[:, :early] >= LEAST_DECIDED) & (spared > least)).all(axis=1)
        plans = np.zeros(kept.sum(), PLAN)
        plans["length"], plans["panels"][:, early] = early + 1, last
        plans["panels"][:, :early] = np.column_stack(panels)[kept]
        plans["levels"][:, :early] = LEVELS[np.column_stack(levels)[kept]]
        plans["shares"][:, : early + 1] = shares[kept]
        plans["cost"] = np.rint((reaching * prices)[kept].sum(axis=1))
        plans["score"] = self.front.panels[last].search_score - losses[kept] - STAGE_PENALTY * early
        return plans

    def _holding_target(self, early: list[Stage], last: Model) -> Model:
        """The last model, with its threshold moved to make up for the early stages' misses, so
        that the protocol as a whole meets the required sensitivity or specificity."""
        labels, positive = last.inner.labels, last.positive
        calls = follow(
            early, len(labels), lambda index, rows: early[index].model.inner.probabilities[rows]
        ).predictions
        certain = np.eye(len(last.priors))[calls]
        overall = np.where((calls == UNDECIDED)[:, None], last.inner.probabilities, certain)
        moved = choose_thresholds(self.point, last.shares, positive, labels, overall)
        lowered = moved[positive] < last.thresholds[positive]
        needed = lowered == (self.point.aim == "sensitivity")
        return replace(last, thresholds=moved) if needed else last
