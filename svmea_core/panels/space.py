"""What a search works on: training rows, the orders to choose among, and the score of a panel."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.additive import Additive
from svmea_core.panels.orders import Orders
from svmea_core.panels.scoring import Scorer, masks_of
from svmea_core.panels.screening import MOST_ATTRIBUTES, chances, relevance, screen
from svmea_core.svm.fitting import prepare
from svmea_core.svm.recipe import Recipe

BUNDLED_CHANCE = 0.2  # a bundle's value is read if a useless one would seldom do as well
EVEN_ROWS = 400  # with this many rows, the SVM and the additive model have an equal say


@dataclass(frozen=True, eq=False)
class SearchSpace:
    scorer: Scorer
    additive: Additive
    orders: Orders
    merit: np.ndarray  # (orders,) the relevance of each order's best value
    chances: np.ndarray  # (orders,) how often a useless value would reach it

    @classmethod
    def of(cls, cohort: Cohort, tariff: Tariff, recipe: Recipe, most_rows: int) -> SearchSpace:
        """Sample and screen, looking at no row but the cohort's."""
        training = prepare(cohort, recipe, most_rows)
        if len(cohort.attributes) > MOST_ATTRIBUTES:
            training = prepare(cohort.select(screen(training, tariff)), recipe, most_rows)
        merit = relevance(training)
        luck = chances(training, merit)
        orders = Orders.of(tariff, training.cohort.names).keeping(luck < BUNDLED_CHANCE, merit)
        additive = Additive.of(training)
        return cls(Scorer(training), additive, orders, orders.best(merit), -orders.best(-luck))

    @property
    def names(self) -> tuple[str, ...]:
        return self.scorer.training.cohort.names

    def score(self, genomes: np.ndarray) -> np.ndarray:
        """The search score. The fewer rows there are, the more the best of many cross-validated
        SVMs owes to luck, and the more the additive model counts."""
        say = EVEN_ROWS / (EVEN_ROWS + len(self.scorer.training.X))
        return (1 - say) * self.scorer(genomes) + say * self.additive.scores(masks_of(genomes))
