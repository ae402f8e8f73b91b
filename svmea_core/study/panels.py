"""The panels that a study offers, and the picked one that every page explains."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric, estimate
from svmea_core.memo import memoised
from svmea_core.panels.curve import Records, headlines
from svmea_core.panels.front import Offer
from svmea_core.panels.settings import Edit
from svmea_core.study.inputs import OPERATING_POINT, PRICES, Input
from svmea_core.study.steps.front import FRONT, standing_front, standing_search
from svmea_core.study.steps.named import EDITED, NAMED, searched_origin, wanted_tests
from svmea_core.study.steps.svm import SVM, orderable, tests_named
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated

ALL_TESTS: tuple[str, ...] = ()  # as a study's pick
NEARLY = 0.03  # a panel this close to the recommended one's score is nearly as good


@dataclass(frozen=True, eq=False)
class Panel:
    """A set of tests with its price and held-out records, at the study's operating point.

    Attributes
    ----------
    name : str
    cost : int
        In cents.
    metric : str
        The study's.
    score : Estimate
        The headline, in that metric. It is never above that of `own`.
    validated : Validated
        Of `records`, the one that scores lower.
    own : Validated
        The record of these very tests in every fold. It says for whom the panel fails.
    nested : Validated or None
        The record of "search, then spend this much", in which each fold has its own tests. None
        if no search chose the panel.
    offer : Offer or None
        The front's tier, if it is one.
    whole : bool
        Whether it is all tests.
    """

    name: str
    cost: int
    metric: Metric
    score: Estimate
    validated: Validated
    own: Validated
    nested: Validated | None = None
    offer: Offer | None = None
    whole: bool = False

    @classmethod
    def of(cls, study: Study, name: str, own: Validated, nested: Validated | None = None) -> Panel:
        """A panel of the study, scored by the lower of its records."""
        point, metric = study.settings.operating_point, study.settings.metric
        own, nested = own.at(point), nested and nested.at(point)
        lower, names = Records(nested or own, own).lower(metric), own.model.names
        whole = len(names) == len(orderable(study)) and not nested
        score, cost = estimate(lower.held_out, metric), study.tariff.cost(names)
        return cls(name, cost, metric, score, lower, own, nested, whole=whole)

    @property
    def names(self) -> tuple[str, ...]:
        return self.validated.model.names

    @property
    def records(self) -> tuple[Validated, ...]:
        return (self.nested, self.own) if self.nested and self.flattered else (self.own,)

    @property
    def flattered(self) -> bool:
        """Whether `own` gains from a choice of tests that was made on the same patients."""
        nested = self.nested or self.own
        return nested is not self.own and any(m.names != self.names for m in nested.fold_models)

    def figure(self, metric: Metric) -> Estimate:
        """The headline, or any other metric from the record in which it is lower."""
        figures = (estimate(record.held_out, metric) for record in self.records)
        return self.score if metric == self.metric else min(figures, key=lambda each: each.value)

    @property
    def recommended(self) -> bool:
        return self.offer is not None and self.offer.recommended

    @property
    def pick(self) -> tuple[str, ...]:
        """What `Study.pick` holds when this is picked."""
        return ALL_TESTS if self.whole else self.names


@memoised
def all_tests(study: Study) -> Panel:
    """All tests that the tariff offers, as a panel.

    Parameters
    ----------
    study : Study
        With a result for `SVM`.

    Returns
    -------
    Panel
    """
    return Panel.of(study, "All tests", study[SVM])


@memoised
def offered_panels(study: Study) -> tuple[Panel, ...]:
    """The front's tiers, cheapest first. The score never falls from one to the next.

    Parameters
    ----------
    study : Study
        With a result for `FRONT`. After a change of prices, that search's tiers are repriced.

    Returns
    -------
    tuple of Panel
    """
    offers, panels = (standing_front(study) or study[FRONT]).offers, []
    for number, offer in enumerate(offers, 1):
        if offer.own and len(offer.names) == len(orderable(study)):
            panel = Panel.of(study, "All tests", offer.own)
        else:
            panel = Panel.of(
                study, f"Panel {number}", offer.own or offer.validated, offer.validated
            )
        panels.append(replace(panel, offer=offer))
    if offers[0].own is None:  # saved by release 0.1.0, whose figures stand as they were
        return tuple(panels)
    scores = headlines([Records(p.nested or p.own, p.own) for p in panels], study.settings.metric)
    return tuple(replace(panel, score=score) for panel, score in zip(panels, scores, strict=True))


def recommended_panel(study: Study) -> Panel:
    """The cheapest tier near the top of the held-out curve.

    Parameters
    ----------
    study : Study
        With a result for `FRONT`.

    Returns
    -------
    Panel
    """
    return next(panel for panel in offered_panels(study) if panel.recommended)


def nearly_as_good(study: Study) -> Panel | None:
    """The cheapest tier within three points of the recommended one.

    Parameters
    ----------
    study : Study
        With a result for `FRONT`.

    Returns
    -------
    Panel or None
        None if no such tier is cheaper.
    """
    advised = recommended_panel(study)
    near = [
        panel
        for panel in offered_panels(study)
        if panel.cost < advised.cost and panel.score.value >= advised.score.value - NEARLY
    ]
    return min(near, key=lambda panel: panel.cost, default=None)


def within_budget(study: Study, budget: int) -> Panel:
    """The best tier that costs no more than the budget.

    Parameters
    ----------
    study : Study
        With a result for `FRONT`.
    budget : int
        In cents; without prices, 100 for each test.

    Returns
    -------
    Panel
    """
    offered, show = offered_panels(study), study.tariff.show
    if affordable := [panel for panel in offered if panel.cost <= budget]:
        return affordable[-1]
    cheapest = show(min(panel.cost for panel in offered))
    raise InputError(f"No panel fits a budget of {show(budget)}; the cheapest is {cheapest}.")


def naming(study: Study, tests: Iterable[str], *, changing: bool = False) -> Study:
    """As `with_panel`, but `explained_needs` are still to be run."""
    names, before = tests_named(study, tests), study
    if changing and study.pick is None and standing_front(study):
        before = replace(study, pick=recommended_panel(study).pick)
    origin = searched_origin(before) if changing else ()
    return replace(study, pick=names, edit=Edit(origin, names) if origin else None)


def with_panel(study: Study, tests: Iterable[str], *, changing: bool = False) -> Study:
    """Pick and validate a panel of your own.

    Parameters
    ----------
    study : Study
    tests : iterable of str
        Attributes, or bundles for all of their values.
    changing : bool
        Whether you got them by adding tests to the picked panel or taking some away. If a search
        chose that panel, the score then allows for it.

    Returns
    -------
    Study
        `picked` gives the panel.
    """
    study = naming(study, tests, changing=changing)
    return study.run(*explained_needs(study))


def _known_pick(study: Study) -> Panel | None:
    """The picked panel, unless it has yet to be validated."""
    wanted = set(wanted_tests(study))
    tiers = offered_panels(study) if standing_front(study) else ()
    if study.pick == ALL_TESTS or len(wanted) == len(orderable(study)):
        same = (tier for tier in tiers if tier.whole or (wanted and set(tier.names) == wanted))
        return next(same, all_tests(study))
    if not wanted:
        return recommended_panel(study) if tiers else all_tests(study)
    if tier := next((tier for tier in tiers if set(tier.names) == wanted), None):
        return tier
    named = study.get(NAMED)
    return Panel.of(study, "Your panel", named.own, named.nested) if named else None


def pick_is_pending(study: Study) -> bool:
    """Whether the picked tests have yet to be validated, so that another panel is explained."""
    return study.get(SVM) is not None and _known_pick(study) is None


@memoised
def explained(study: Study) -> Panel | None:
    """The picked panel; else the recommended one; else, without a front, all tests."""
    if study.get(SVM) is None:
        return None
    return _known_pick(study) or _known_pick(replace(study, pick=None))


def picked(study: Study) -> Panel:
    """The panel that everything else explains.

    Parameters
    ----------
    study : Study
        With a result for `SVM`.

    Returns
    -------
    Panel
        That of `study.pick`; else the recommended one; else, without a front, all tests.
    """
    return explained(study) or all_tests(study)


def _picked_tests(study: Study) -> tuple[str, ...]:
    panel = explained(study)
    return panel.pick if panel else ALL_TESTS


def _searched_prices(study: Study) -> Tariff | None:
    """The prices at which the picked tier was found. They outlast an edit of the tariff."""
    panel, search = explained(study), standing_search(study)
    prices = search.inputs.get(PRICES) if search and panel and panel.offer else None
    return prices if isinstance(prices, Tariff) else None


PANEL = Input("panel", "the picked panel", tuple[str, ...], _picked_tests, derived=True)
_SEARCH = Input("search", "the search", Tariff | None, _searched_prices, derived=True)


def explained_inputs(study: Study) -> tuple[Input, ...]:
    """What a step that explains the picked model depends on."""
    panel = explained(study)
    source = (
        () if panel is None or panel.whole else (_SEARCH,) if panel.offer else (_SEARCH, EDITED)
    )
    return *SVM.inputs(study), *source, PANEL, OPERATING_POINT


def explained_needs(study: Study) -> tuple[Step[Any], ...]:
    """A picked tier needs `NAMED` too while a new search is due, which may not offer it."""
    wanted, front = set(wanted_tests(study)), study.get(FRONT)
    offered = front and wanted in (set(offer.names) for offer in front.offers)
    return (SVM,) if offered or len(wanted) in (0, len(orderable(study))) else (SVM, NAMED)
