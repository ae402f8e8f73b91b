"""A front of fitted panels, and the offers that a study makes from it."""

from dataclasses import dataclass

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.archive import Scored
from svmea_core.panels.scoring import smooth_score
from svmea_core.svm.model import Model, Validated
from svmea_core.svm.recipe import Recipe


@dataclass(frozen=True, eq=False)
class FittedPanel:
    model: Model
    cost: int
    search_score: float  # by cross-validation inside the rows that chose and fitted it

    @classmethod
    def of(cls, model: Model, tariff: Tariff, recipe: Recipe) -> FittedPanel:
        score = smooth_score(model.inner.probabilities, model.inner.labels, model, recipe)
        return cls(model, tariff.cost(model.names), score)


@dataclass(frozen=True, eq=False)
class Front:
    """Panels from cheapest to dearest, and all that the search on the same rows scored."""

    panels: tuple[FittedPanel, ...]
    scored: Scored

    def within(self, budget: int) -> int:
        """The dearest panel that costs no more than the budget, or else the cheapest."""
        return max(sum(panel.cost <= budget for panel in self.panels) - 1, 0)


@dataclass(frozen=True, eq=False)
class Offer:
    """A price tier and its named tests.

    `validated` is the nested record, of "search, then spend this much": each fold contributes its
    own best panel within the cost. `own` has the named tests in every fold. The folds chose them
    together, so it is flattered. A front saved by release 0.1.0 has none.
    """

    cost: int
    search_score: float
    recommended: bool
    validated: Validated
    own: Validated | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.validated.model.names


@dataclass(frozen=True, eq=False)
class NestedFront:
    offers: tuple[Offer, ...]  # cheapest first
    front: Front  # on all rows, one panel per offer
    fold_fronts: tuple[Front, ...]  # what each outer fold chose for these costs, by itself
    basis: str = ""  # names the rows and settings that the search scores hold for

    @property
    def recommended(self) -> Offer:
        return next(offer for offer in self.offers if offer.recommended)
