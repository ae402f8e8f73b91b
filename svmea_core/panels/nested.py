"""Nested validation: repeat the whole search in outer folds and score the rows left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.cross_validation import ALL_ROWS, Fold, Plan, cross_validate, in_folds
from svmea_core.evaluation.intervals import Estimate
from svmea_core.panels.archive import Scored
from svmea_core.panels.curve import Records, headlines, recommend, worth_listing
from svmea_core.panels.front import FittedPanel, Front, NestedFront, Offer
from svmea_core.panels.pareto import Candidate, ParetoSet, pareto_set, search_panels
from svmea_core.panels.screening import rarely_measured
from svmea_core.panels.settings import Effort
from svmea_core.panels.space import SearchSpace
from svmea_core.panels.tiers import agreed_panels, tier_budgets
from svmea_core.panels.tuning import tuned_model
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.model import Tested, Validated, pool
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Progress, Work, portion

SEARCH_SHARE = 0.65  # of the time; fitting the panels takes the rest
SEARCHING, TESTING = "Searching for panels", "Testing the panels"

Fitted = dict[tuple[str, ...], Tested]


@dataclass(frozen=True)
class FormingFront:
    """The tiers' held-out scores while repeats are still to come."""

    costs: tuple[int, ...]
    scores: tuple[Estimate, ...]
    repeats: int
    planned: int


def outer_plan(cohort: Cohort, recipe: Recipe, effort: Effort) -> Plan:
    """The folds that every method in a study shares, so that comparisons are paired."""
    return Plan.draw(cohort, effort.outer_folds, effort.repeats, recipe.seed)


def validate_svm(cohort: Cohort, recipe: Recipe, effort: Effort) -> Work[Validated]:
    """The tuned SVM on all of the cohort's attributes, with tuning repeated in every fold."""
    plan, tune = outer_plan(cohort, recipe, effort), partial(tune_and_test, recipe, effort)
    tested = yield from cross_validate(tune, cohort, plan, "Tuning the SVM")
    return pool(cohort, plan, tested.final.model, tested.folds)


def tune_and_test(
    recipe: Recipe, effort: Effort, fold: Fold, names: Sequence[str] | None = None
) -> Work[Tested]:
    """The SVM on these of the fold's attributes, or on all of them."""
    training = fold.training.select(names) if names else fold.training
    model = yield from tuned_model(training, recipe, effort.rows)
    return Tested.on(model, fold.unseen)


def validate_front(
    cohort: Cohort,
    tariff: Tariff,
    recipe: Recipe,
    effort: Effort,
    whole: Validated | None = None,
    known: Sequence[Scored] = (),
) -> Work[NestedFront]:
    """The price tiers, with the search repeated in every fold.

    `whole` is `validate_svm` of the cohort, if that is at hand. `known` holds the scores of an
    earlier run on the same rows: all rows first, then each fold.
    """
    if rare := set(rarely_measured(cohort, cohort.names, tariff)):
        cohort, whole = cohort.select(name for name in cohort.names if name not in rare), None
    whole = whole or (yield from portion(validate_svm(cohort, recipe, effort), 0, 0))
    run = _Run(cohort, tariff, recipe, effort, whole, known)
    # The first split is shown at once. The rest come in two lots, which keeps the cores busy.
    start = 0.0
    for repeats in sorted({1, (effort.repeats + 1) // 2, effort.repeats}):
        end = (repeats + 1) / (effort.repeats + 1)
        middle = start + SEARCH_SHARE * (end - start)
        yield from portion(run.search(repeats), start, middle)
        tiers = yield from portion(run.test(repeats), middle, end)
        if repeats < effort.repeats:
            yield Progress(end, SEARCHING, run.forming(tiers, repeats))
        start = end
    return run.finished(tiers)


@dataclass(frozen=True, eq=False)
class _Search:
    scored: Scored
    pareto: ParetoSet
    budgets: list[int]  # only from the search on all rows


@dataclass(frozen=True, eq=False)
class _Tier:
    cost: int
    records: Records


@dataclass(eq=False)
class _Run:
    """What the searches and fits have found so far: on all rows first, then in each fold."""

    cohort: Cohort
    tariff: Tariff
    recipe: Recipe
    effort: Effort
    whole: Validated
    known: Sequence[Scored]
    searches: list[_Search] = field(default_factory=list)
    fitted: list[Fitted] = field(default_factory=list)

    def search(self, repeats: int) -> Work[None]:
        """Search in the folds that these repeats add."""
        plan = Plan.of(self.whole.held_out).first(repeats)
        search = partial(_search, self.tariff, self.recipe, self.effort)
        known = self.known[len(self.searches) : plan.count + 1] or None
        if self.searches:
            done = len(self.searches) - 1
            self.searches += yield from in_folds(search, self.cohort, plan, SEARCHING, known, done)
        else:
            found = yield from cross_validate(search, self.cohort, plan, SEARCHING, known)
            self.searches += (found.final, *found.folds)
        self.fitted += [{} for _ in self.searches[len(self.fitted) :]]

    def test(self, repeats: int) -> Work[list[_Tier]]:
        """Let the folds vote, and fit what each chose by itself. After the last repeat, fit the
        named panels too. A fold that chose the named tests fits them once."""
        plan, last = Plan.of(self.whole.held_out).first(repeats), repeats == self.effort.repeats
        on_all, *folds = self.searches
        searches = [fold.pareto for fold in folds]
        named = agreed_panels(searches, on_all.budgets, self.cohort.names, self.tariff)
        named = [panel for panel in named if panel.names != self.cohort.names]
        costs = [self.tariff.cost(panel.names) for panel in named]
        chosen = [[search.within(cost) for cost in costs] for search in searches]
        wanted = [named if last else [], *(own + named if last else own for own in chosen)]
        missing = [
            [panel for panel in panels if panel.names not in fitted]
            for panels, fitted in zip(wanted, self.fitted, strict=True)
        ]
        fit = partial(_fit_and_test, self.recipe)
        made = yield from cross_validate(fit, self.cohort, plan, TESTING, missing)
        for fitted, new in zip(self.fitted, (made.final, *made.folds), strict=True):
            fitted.update(new)

        def record(final: Candidate, panels: Sequence[Candidate]) -> Validated:
            tested = [fit[p.names] for fit, p in zip(self.fitted[1:], panels, strict=True)]
            model = (self.fitted[0][final.names] if last else tested[0]).model
            return pool(self.cohort, plan, model, tested)

        tiers = []
        for cost, panel, *in_each in zip(costs, named, *chosen, strict=True):
            nested = record(panel, in_each)
            own = record(panel, [panel] * plan.count) if last else nested
            tiers.append(_Tier(cost, Records(nested, own)))
        if (cost := self.tariff.cost(self.cohort.names)) not in costs:
            tiers.append(_Tier(cost, Records(self.whole, self.whole)))
        kept = worth_listing([tier.records for tier in tiers], self.recipe.objective)
        return [tiers[index] for index in kept]

    def forming(self, tiers: list[_Tier], repeats: int) -> FormingFront:
        scores = headlines([tier.records for tier in tiers], self.recipe.objective)
        costs = tuple(tier.cost for tier in tiers)
        return FormingFront(costs, tuple(scores), repeats, self.effort.repeats)

    def finished(self, tiers: list[_Tier]) -> NestedFront:
        fronts = []
        each_tiers = zip(*(tier.records.nested.models for tier in tiers), strict=True)
        for search, models in zip(self.searches, each_tiers, strict=True):
            distinct = {model.names: model for model in models}.values()
            panels = tuple(FittedPanel.of(model, self.tariff, self.recipe) for model in distinct)
            fronts.append(Front(panels, search.scored))
        advised = tiers[recommend([tier.records for tier in tiers], self.recipe)]
        offers = (
            Offer(t.cost, panel.search_score, t is advised, t.records.nested, t.records.own)
            for t, panel in zip(tiers, fronts[0].panels, strict=True)
        )
        return NestedFront(tuple(offers), fronts[0], tuple(fronts[1:]))


def _search(
    tariff: Tariff, recipe: Recipe, effort: Effort, fold: Fold, known: Scored | None = None
) -> Work[_Search]:
    space, on_all = (
        SearchSpace.of(fold.training, tariff, recipe, effort.rows),
        fold.number == ALL_ROWS,
    )
    budget = effort.candidates if on_all else effort.fold_candidates(len(space.orders))
    scored = yield from search_panels(
        space, budget, recipe.seed + fold.number + 1, known, live=on_all
    )
    return _Search(scored, pareto_set(scored, tariff), tier_budgets(space) if on_all else [])


def _fit_and_test(recipe: Recipe, fold: Fold, panels: Sequence[Candidate]) -> Work[Fitted]:
    fitted: Fitted = {}
    for done, panel in enumerate(panels):
        yield Progress(done / len(panels))
        if panel.names not in fitted:
            model = fit_model(fold.training, recipe, *panel.tuning, panel.names)
            fitted[panel.names] = Tested.on(model, fold.unseen)
    return fitted
