"""The case for each test: how often it is chosen, what it costs, what it adds, what replaces it.

In every outer fold, that fold's own panel is fitted with the test, without it, and with the
substitute that the fold's training rows favour. No held-out row is fitted on or scores a choice.
A test here is an order: a bundle is dropped, added or replaced as a whole.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.evaluation.operating import OperatingPoint, diagnose, training_thresholds
from svmea_core.evaluation.paired import difference
from svmea_core.evaluation.splits import assign_folds, subsample
from svmea_core.panels.scoring import Scorer, candidates
from svmea_core.panels.screening import relevance
from svmea_core.svm.fitting import fit_model, prepare
from svmea_core.svm.model import Model, Validated
from svmea_core.svm.recipe import Recipe, weights_for
from svmea_core.work import Progress, Work

MOST_TESTS = 30
MOST_SUBSTITUTES = 12  # tried for each test
MOST_HELD_OUT = 10_000
TOLERANCE = 0.01  # of the search score, that a substitute may give up

Said = tuple[np.ndarray, np.ndarray]  # probabilities and diagnoses


@dataclass(frozen=True)
class Case:
    """Changes are held out, by metric, and start from the panel that has the test."""

    name: str
    in_panel: bool
    folds: int  # whose own panel has it
    panels: int  # on the front that have it
    dropped: dict[str, Estimate]
    substitute: str | None  # the choice on all rows; only a test of the panel has one
    substituted: dict[str, Estimate]


@dataclass(frozen=True)
class Cases:
    cases: tuple[Case, ...]
    folds: int
    panels: int
    rows: int  # held out


class _Variants:
    """Small changes to one model's panel, at its C and relative gamma, on its training rows."""

    def __init__(self, cohort: Cohort, model: Model, tests: Sequence[str], terms: Terms) -> None:
        recipe, most_rows, order_of = terms.recipe, terms.most_rows, terms.order_of
        self.sample = cohort.take(subsample(cohort.labels, most_rows, recipe.seed))
        self.counts, self.recipe, self.panel = cohort.counts, recipe, terms.orders(model.names)
        # Of a bundle in the panel, the values that the model reads; of any other, all.
        self.order_of = {
            name: order_of[name]
            for name in cohort.names
            if order_of[name] not in self.panel or name in model.names
        }
        merit = relevance(prepare(cohort, recipe, most_rows))
        ranked = np.array(cohort.names, object)[np.argsort(-merit, kind="stable")]
        orders = dict.fromkeys(order_of[name] for name in ranked)
        self.pool = [order for order in orders if order not in self.panel][:MOST_SUBSTITUTES]
        self.sample = self._only([*self.panel, *self.pool, *tests])
        own, spec = prepare(cohort.select(model.names), recipe, most_rows), model.machine.spec
        unit = own.gammas(np.ones((1, own.X.shape[1]), bool), np.zeros(1))[0]
        self.tuning = np.log2([spec.C, spec.gamma / unit]).round()

    def _values(self, tests: Iterable[str]) -> list[str]:
        wanted = set(tests)
        return [name for name in self.sample.names if self.order_of.get(name) in wanted]

    def _only(self, tests: Iterable[str]) -> Cohort:
        return self.sample.select(self._values(tests))

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(prepare(self.sample, self.recipe, len(self.sample)))

    def _scores(self, panels: Iterable[frozenset[str]]) -> np.ndarray:
        masks = np.array([np.isin(self.sample.names, self._values(panel)) for panel in panels])
        return self._scorer(candidates(masks, self.tuning))

    def without(self, test: str, picked: frozenset[str]) -> frozenset[str]:
        """The panel without the test. If it has a stand-in for a picked test, that goes instead,
        or the test would look dispensable although the picked panel has nothing in its place."""
        others = sorted(self.panel - picked)
        if test in self.panel or test not in picked or not others:
            return self.panel - {test}
        swapped = self._scores(self.panel - {name} | {test} for name in others)
        return self.panel - {others[swapped.argmax()]}

    def substitute(self, test: str, rest: frozenset[str], tariff: Tariff) -> str | None:
        """The cheapest other test that restores the search score of the rest to within a point;
        failing that, the one that comes nearest."""
        others = [name for name in (*sorted(self.panel - rest), *self.pool) if name != test]
        if not others:
            return None
        own, scores = np.split(self._scores(rest | {name} for name in (test, *others)), [1])
        shortfall = np.maximum(own - TOLERANCE - scores, 0)
        costs = np.array([tariff.cost(self._values([*rest, name])) for name in others])
        return str(others[np.lexsort((-scores, costs, shortfall))[0]])

    def diagnose(self, tests: frozenset[str], unseen: Cohort, point: OperatingPoint) -> Said:
        priors = self.counts / self.counts.sum()
        if tests:
            model = fit_model(self._only(tests), self.recipe, *self.tuning.tolist())
            outer = self._in_true_shares(model.probabilities(model.values_of(unseen)))
            labels, inner = model.inner.labels, self._in_true_shares(model.inner.probabilities)
        else:
            labels = self.sample.labels
            outer, inner = (np.tile(priors, (len(each), 1)) for each in (unseen, labels))
        thresholds = training_thresholds(point, priors, unseen.positive, labels, inner)
        return outer, diagnose(outer, thresholds)

    def _in_true_shares(self, probabilities: np.ndarray) -> np.ndarray:
        """The sample of a large table favours rare classes, which Bayes' rule undoes."""
        weighted = probabilities * weights_for(self.counts, self.sample.counts)
        return weighted / weighted.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Terms:
    """What every fold shares."""

    tariff: Tariff
    recipe: Recipe
    point: OperatingPoint
    most_rows: int  # that a variant is fitted on
    order_of: dict[str, str]  # each attribute's bundle, or else its own name

    def orders(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(self.order_of[name] for name in names)


def _vary_and_test(
    terms: Terms,
    tests: Sequence[str],
    picked: frozenset[str],
    scored: np.ndarray,
    fold: Fold,
    model: Model,
) -> Work[tuple[dict[str, str], dict[str, list[Said]]]]:
    """The substitutes, and what was said with each test, without it and with its substitute."""
    variants = _Variants(fold.training, model, tests, terms)
    unseen, substitutes, said = fold.unseen.take(np.isin(fold.unseen.rows, scored)), {}, {}
    known: dict[frozenset[str], Said] = {}
    for done, test in enumerate(tests):
        yield Progress(done / len(tests))
        without = swapped = variants.without(test, picked)
        if test in picked and (name := variants.substitute(test, without, terms.tariff)):
            substitutes[test], swapped = name, without | {name}
        panels = (without | {test}, without, swapped) if len(unseen) else ()
        for panel in panels:
            yield Progress(done / len(tests))
            known[panel] = known.get(panel) or variants.diagnose(panel, unseen, terms.point)
        said[test] = [known[panel] for panel in panels]
    return substitutes, said


def weigh_tests(
    cohort: Cohort, validated: Validated, front: Sequence[Sequence[str]], terms: Terms
) -> Work[Cases]:
    """The case for the validated panel's tests and their rivals, in the first repeat's folds."""
    panel, plan = terms.orders(validated.model.names), Plan.of(validated.held_out).first(1)
    chosen_in = Counter(
        name for model in validated.fold_models for name in terms.orders(model.names)
    )
    on_front = Counter(name for names in front for name in terms.orders(names))
    ranked = sorted(
        terms.orders(cohort.names), key=lambda n: (n not in panel, -chosen_in[n], -on_front[n], n)
    )
    tests = ranked[:MOST_TESTS]
    shares = -(-len(cohort) // MOST_HELD_OUT)
    scored = assign_folds(cohort.labels, cohort.groups, shares, terms.recipe.seed + 2) == 0
    vary = partial(_vary_and_test, terms, tests, panel, cohort.rows[scored])
    models = validated.models[: plan.count + 1]
    found = yield from cross_validate(vary, cohort, plan, "Weighing each test", models)
    substitutes, sample, sampled = found.final[0], cohort.take(scored), Plan(plan.folds[:, scored])

    def record(test: str, variant: int) -> HeldOut:
        return sampled.record(sample, [said[test][variant] for _, said in found.folds])

    def change(test: str, variant: int) -> dict[str, Estimate]:
        after, before = record(test, variant), record(test, 0)
        return {metric: difference(after, before, metric) for metric in METRIC_NAMES}

    cases = []
    for test in tests:
        yield Progress(1.0, "Weighing each test")
        substitute, chosen = substitutes.get(test), (chosen_in[test], on_front[test])
        swapped = change(test, 2) if substitute else {}
        cases.append(Case(test, test in panel, *chosen, change(test, 1), substitute, swapped))
    return Cases(tuple(cases), len(validated.fold_models), len(front), len(sample))
