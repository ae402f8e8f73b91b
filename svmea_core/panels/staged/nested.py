"""The front of protocols, with stages and cut-offs chosen again in every outer fold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate, proportion
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.operating import reweighed
from svmea_core.memo import Memo, memoised
from svmea_core.panels.curve import Records, smooth_curve
from svmea_core.panels.front import Front, NestedFront
from svmea_core.panels.staged.choice import HELD_OUT_LOSS, contenders, counterpart, shortlist
from svmea_core.panels.staged.protocol import Outcome, Protocol, follow
from svmea_core.panels.staged.search import ProtocolSearch
from svmea_core.parallel import together
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Progress, Work, portion

MOST_PRICED_ROWS = 10_000  # the patients' order is that of a hash, so the first are a fair sample


@dataclass(frozen=True, eq=False)
class ProtocolOffer(Memo):
    """A protocol from the search on all rows, with two `records`, as a panel has.

    The nested one is of "search, then spend this much on average, in stages of these sizes": each
    fold contributes its own such protocol. In its own, every fold has these very stages. That one
    says how right each stage is. Release 0.1.0 saved only the nested one.
    """

    name: str
    protocol: Protocol
    planned_cost: int  # the search's own estimate of the mean cents
    search_score: float
    recommended: bool
    held_out: HeldOut  # the record that scores lower
    stopped: np.ndarray  # the stage, from 0, that decided each entry of `own`
    shares: tuple[float, ...]  # of the table's rows, that this very protocol decides at each stage
    cost: int  # the mean cents that they pay
    both: tuple[HeldOut, ...] = ()  # the nested record and its own

    @property
    def records(self) -> tuple[HeldOut, ...]:
        return self.both or (self.held_out,)

    @property
    def own(self) -> HeldOut:
        return self.records[-1]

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
    """How many patients a stage decides, and how it did on the held-out ones."""

    share: float  # of all patients
    right: Estimate
    called: tuple[int, ...]  # rows given each diagnosis
    called_rightly: tuple[int, ...]


@memoised
def stage_records(offer: ProtocolOffer) -> tuple[StageRecord, ...]:
    held_out, records = offer.own, []
    for index in range(len(offer.protocol.stages)):
        here = offer.stopped == index
        calls, k = held_out.predictions[here], held_out.n_classes
        hits = calls == held_out.labels[here]
        records.append(
            StageRecord(
                share=offer.shares[index],
                right=proportion(hits, held_out.groups[here]),
                called=tuple(held_out.count(calls == label) for label in range(k)),
                called_rightly=tuple(held_out.count(calls[hits] == label) for label in range(k)),
            )
        )
    return tuple(records)


def validate_protocols(
    cohort: Cohort, nested: NestedFront, search: ProtocolSearch, recipe: Recipe
) -> Work[ProtocolFront]:
    """`search` is over the nested front's panels on all rows."""
    message, splits = "Designing protocols", Plan.of(nested.recommended.validated.held_out)
    search = replace(search, front=_with_held_out_scores(nested, recipe))
    (plans,) = yield from portion(together([search.plans], message), 0, 0.15)
    rivals = contenders(plans, search.recommended)
    by_cost = {plans["cost"][i]: i for i in (*shortlist(plans["cost"], plans["score"]), *rivals)}
    shown = [index for _, index in sorted(by_cost.items())]
    test = partial(_search_and_test, plans[shown], [offer.cost for offer in nested.offers])
    searches = [_in_fold(search, nested, fold) for fold in range(splits.count)]
    tested = yield from portion(in_folds(test, cohort, splits, message, searches), 0.15, 1)
    offers, everyone = {}, _Patients(cohort.take(cohort.order[:MOST_PRICED_ROWS]))
    for number, (index, *folds) in enumerate(zip(shown, *tested, strict=True), 1):
        yield Progress(1.0, message)
        plan = plans[index]
        records = tuple(
            splits.record(cohort, [(each.probabilities, each.predictions) for each in outcomes])
            for outcomes in zip(*folds, strict=True)
        )
        protocol, stopped = search.build(plan), splits.pool([each[-1].stages for each in folds])
        reached = np.bincount(everyone.through(search, plan).stages, minlength=plan["length"])
        shares = reached / reached.sum()
        offers[index] = ProtocolOffer(
            name=f"Protocol {number}",
            protocol=protocol,
            planned_cost=int(plan["cost"]),
            search_score=float(plan["score"]),
            recommended=False,
            held_out=min(records, key=lambda record: estimate(record, recipe.objective).value),
            stopped=stopped,
            shares=tuple(shares.tolist()),
            cost=round(protocol.running_costs @ shares),
            both=records,
        )
    scores = [estimate(offers[index].held_out, recipe.objective).value for index in rivals]
    best = rivals[int(np.argmax(np.array(scores) >= scores[-1] - HELD_OUT_LOSS))]
    offers[best] = replace(offers[best], recommended=True)
    return ProtocolFront(tuple(offers.values()))


def _with_held_out_scores(nested: NestedFront, recipe: Recipe) -> Front:
    """Search scores flatter the cheap panels most, and so hide what deciding early loses."""
    tiers = [Records(offer.validated, offer.own or offer.validated) for offer in nested.offers]
    scored = zip(nested.front.panels, smooth_curve(tiers, recipe).tolist(), strict=True)
    panels = tuple(replace(panel, search_score=score) for panel, score in scored)
    return replace(nested.front, panels=panels)


def _in_fold(search: ProtocolSearch, nested: NestedFront, fold: int) -> list[ProtocolSearch]:
    """The same search over the fold's own panels, and over its fits of the named ones."""
    front = nested.fold_fronts[fold]
    searches = [replace(search, front=front, recommended=front.within(nested.recommended.cost))]
    named = tuple(
        replace(panel, model=offer.own.fold_models[fold])
        for panel, offer in zip(nested.front.panels, nested.offers, strict=True)
        if offer.own
    )
    return [*searches, replace(search, front=replace(front, panels=named))] if named else searches


def _search_and_test(
    shown: np.ndarray,
    costs: Sequence[int],
    fold: Fold,
    searches: Sequence[ProtocolSearch],
) -> Work[list[list[Outcome]]]:
    """For each plan on offer, where the unseen rows stop: by its counterpart, and by itself."""
    search, *named = searches
    plans = yield from portion(search.plans(), 0, 0.5)
    walk = _Patients(fold.unseen).through
    results = []
    for done, offered in enumerate(shown, 1):
        if offered["length"] == 1:
            index = search.front.within(costs[offered["panels"][0]])
        else:
            index = counterpart(plans, offered)
        results.append([walk(search, plans[index]), *(walk(each, offered) for each in named)])
        yield Progress(0.5 + 0.5 * done / len(shown))
    return results


class _Patients:
    """Rows to take through many protocols. Each model scores a row once, when it is needed."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort, shape = cohort, (len(cohort), len(cohort.classes))
        self._known: dict[Model, np.ndarray] = defaultdict(lambda: np.full(shape, np.nan))

    def through(self, search: ProtocolSearch, plan: np.void) -> Outcome:
        """The stages decide at the stated prevalence. The outcome's probabilities are at the
        table's, as in every record."""
        stages = search.build(plan).stages

        def assess(stage: int, rows: np.ndarray) -> np.ndarray:
            model = search.front.panels[plan["panels"][stage]].model
            known = self._known[model]
            if len(new := rows[np.isnan(known[rows, 0])]):
                known[new] = model.probabilities(model.values_of(self._cohort.take(new)))
            return reweighed(known[rows], model.shares, stages[stage].model.shares)

        outcome, last = follow(stages, len(self._cohort), assess), stages[-1].model
        probabilities = reweighed(outcome.probabilities, last.shares, last.priors)
        return replace(outcome, probabilities=probabilities)
