"""The front of protocols, with stages and cut-offs chosen again in every outer fold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate, proportion
from svmea_core.memo import Memo, memoised
from svmea_core.panels.front import TOLERANCE, Front, shortlist
from svmea_core.panels.staged.protocol import Outcome, Protocol, follow
from svmea_core.panels.staged.search import ProtocolSearch
from svmea_core.parallel import together
from svmea_core.work import Progress, Work, portion

MOST_PROTOCOLS = 12
LEAST_SAVING = 0.1  # of the recommended panel's cost; for less, stages are not worth the trouble
SHARE_GAP = 0.1  # how far a fold's protocol may be from the one on offer in a stage's share


@dataclass(frozen=True, eq=False)
class ProtocolOffer(Memo):
    """A protocol from the search on all rows. Its held-out record is that of "search, then spend
    this much on average, in stages of these sizes": each fold contributes its own such protocol."""

    name: str
    protocol: Protocol
    planned_cost: int  # the search's own estimate of the mean cents
    search_score: float
    recommended: bool
    held_out: HeldOut
    stopped: np.ndarray  # (rows,) the stage, from 0, that decided each held-out row
    spent: np.ndarray  # (rows,) the cents that each held-out row paid

    @cached_property
    def cost(self) -> int:
        """The mean cents per held-out patient; a fixed panel simply has its price."""
        return round(float(self.spent.mean())) if self.staged else self.protocol.worst_cost

    @property
    def staged(self) -> bool:
        return len(self.protocol.stages) > 1


@dataclass(frozen=True, eq=False)
class ProtocolFront(Memo):
    offers: tuple[ProtocolOffer, ...]  # by planned cost

    @property
    def recommended(self) -> ProtocolOffer:
        return next(offer for offer in self.offers if offer.recommended)


@dataclass(frozen=True)
class StageRecord:
    """The held-out patients that a stage decided."""

    share: float  # of all patients
    right: Estimate
    called: tuple[int, ...]  # rows given each diagnosis
    called_rightly: tuple[int, ...]


@memoised
def stage_records(offer: ProtocolOffer) -> tuple[StageRecord, ...]:
    held_out, records = offer.held_out, []
    for index in range(len(offer.protocol.stages)):
        here = offer.stopped == index
        calls, k = held_out.predictions[here], held_out.n_classes
        hits = calls == held_out.labels[here]
        records.append(
            StageRecord(
                share=float(here.mean()),
                right=proportion(hits, held_out.groups[here]),
                called=tuple(held_out.count(calls == label) for label in range(k)),
                called_rightly=tuple(held_out.count(calls[hits] == label) for label in range(k)),
            )
        )
    return tuple(records)


def validate_protocols(
    cohort: Cohort, splits: Plan, search: ProtocolSearch, searches: Sequence[ProtocolSearch]
) -> Work[ProtocolFront]:
    """`search` is over the front of all rows; `searches[k]` over the front without fold k."""
    message = "Designing protocols"
    (plans,) = yield from portion(together([search.plans], message), 0, 0.15)
    recommended = _recommend(plans, search.front)
    kept = (*shortlist(plans["cost"], plans["score"], MOST_PROTOCOLS), recommended)
    by_cost = {plans["cost"][index]: index for index in kept}
    shown = [(plans[index], bool(index == recommended)) for _, index in sorted(by_cost.items())]
    testing = in_folds(partial(_search_and_test, shown), cohort, splits, message, searches)
    tested = yield from portion(testing, 0.15, 1)
    offers = []
    for number, ((plan, by_rule), *results) in enumerate(zip(shown, *tested, strict=True), 1):
        yield Progress(1.0, message)
        said = [(outcome.probabilities, outcome.predictions) for outcome, _ in results]
        offer = ProtocolOffer(
            name=f"Protocol {number}",
            protocol=search.build(plan),
            planned_cost=int(plan["cost"]),
            search_score=float(plan["score"]),
            recommended=by_rule,
            held_out=splits.record(cohort, said),
            stopped=splits.pool([outcome.stages for outcome, _ in results]),
            spent=splits.pool([spent for _, spent in results]),
        )
        offers.append(offer)
    return ProtocolFront(tuple(offers))


def _good_enough(plans: np.ndarray, front: Front) -> np.ndarray:
    """Which plans clear the bar that the recommended panel has to clear."""
    return plans["score"] >= front.panels[-1].search_score - TOLERANCE


def _recommend(plans: np.ndarray, front: Front) -> int:
    """The cheapest protocol within a point of the best panel, if it saves enough to matter."""
    saving = plans["cost"] < (1 - LEAST_SAVING) * plans["cost"][front.recommended]
    good = np.flatnonzero(_good_enough(plans, front) & saving & (plans["length"] > 1))
    return _cheapest(plans, good) if len(good) else front.recommended


def _cheapest(plans: np.ndarray, among: np.ndarray) -> int:
    return int(among[np.lexsort((-plans["score"][among], plans["cost"][among]))[0]])


def _counterpart(plans: np.ndarray, front: Front, shown: np.void, by_rule: bool) -> int:
    """A fold's own plan in place of one on offer: within the planned cost, its best or its choice
    by the rule. Stages of about the same sizes come first, so that stage-by-stage figures carry
    over. Nothing else about the plan on offer is looked at."""
    within = plans["cost"] <= shown["cost"]
    as_long = plans["length"] == shown["length"]
    alike = as_long & (np.abs(plans["shares"] - shown["shares"]) <= SHARE_GAP).all(axis=1)
    if by_rule and len(good := np.flatnonzero(alike & within & _good_enough(plans, front))):
        return _cheapest(plans, good)
    for allowed in (alike, plans["length"] <= shown["length"]):
        if len(among := np.flatnonzero(allowed & within)):
            return int(among[plans["score"][among].argmax()])
    return int(plans["cost"][: len(front.panels)].argmin())


def _search_and_test(
    shown: Sequence[tuple[np.void, bool]], fold: Fold, search: ProtocolSearch
) -> Work[list[tuple[Outcome, np.ndarray]]]:
    """For each plan on offer, where the unseen rows stop and what they pay."""
    plans = yield from portion(search.plans(), 0, 0.5)
    unseen, classes = fold.unseen, len(fold.unseen.classes)
    known: dict[int, np.ndarray] = defaultdict(lambda: np.full((len(unseen), classes), np.nan))

    def assess(panels: np.ndarray, stage: int, rows: np.ndarray) -> np.ndarray:
        model, probabilities = search.front.panels[panels[stage]].model, known[panels[stage]]
        new = rows[np.isnan(probabilities[rows, 0])]
        probabilities[new] = model.probabilities(model.values_of(unseen.take(new)))
        return probabilities[rows]

    results = []
    for done, (offered, by_rule) in enumerate(shown, 1):
        plan = plans[_counterpart(plans, search.front, offered, by_rule)]
        protocol = search.build(plan)
        outcome = follow(protocol.stages, len(unseen), partial(assess, plan["panels"]))
        results.append((outcome, protocol.running_costs[outcome.stages]))
        yield Progress(0.5 + 0.5 * done / len(shown))
    return results
