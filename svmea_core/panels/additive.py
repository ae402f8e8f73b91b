"""A second opinion on a panel, from ridge regression on each value and its square.

It cannot see interactions, but it has no folds and few parameters, so it is far less often lucky
than a cross-validated SVM. It needs no fit: every panel is a corner of one Gram matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv  # numpy's checks would take longer than these small solves

from svmea_core.panels.orders import Orders
from svmea_core.svm.fitting import Training

RIDGE = 0.3  # on standardised columns
SQUARES_RIDGE = 1.0
LEAST_SPREAD = 0.15  # a column that hardly varies is not blown up to the others' size
MOST_COLUMNS = 4  # of a categorical attribute: its commonest categories
NOMINAL_PRICE = 0.02  # of the mean order's: ranks the free ones by their gain


@dataclass(frozen=True, eq=False)
class Additive:
    gram: np.ndarray  # (columns, columns), with the ridge on its diagonal
    moments: np.ndarray  # (columns, classes) covariances with the classes' indicators
    owners: np.ndarray  # (columns,) the attribute of each

    @classmethod
    def of(cls, training: Training) -> Additive:
        labels, owners = training.cohort.labels, training.encoder.owners
        weights = training.class_weights[labels] / training.class_weights[labels].sum()

        def standardised(columns: np.ndarray) -> np.ndarray:
            centred = columns - weights @ columns
            return centred / np.maximum(np.sqrt(weights @ centred**2), LEAST_SPREAD)

        by_spread = np.lexsort((-training.X.var(axis=0), owners))
        kept = by_spread[np.arange(len(owners)) - np.searchsorted(owners, owners) < MOST_COLUMNS]
        values, owners = training.X[:, kept], owners[kept]
        curved = ((values > values.min(axis=0)) & (values < values.max(axis=0))).any(axis=0)
        lines = standardised(values)
        bent = lines[:, curved]
        squares = standardised(bent**2 - bent * (weights @ bent**3) / (weights @ bent**2))
        columns = np.hstack([lines, squares])
        classes = np.eye(len(training.counts))[labels]
        classes -= weights @ classes
        classes /= max(np.sqrt((weights @ classes**2).sum()), 1e-9)
        ridge = np.repeat([RIDGE, SQUARES_RIDGE], [len(owners), int(curved.sum())])
        weighted = columns.T * weights
        gram = weighted @ columns + np.diag(ridge)
        return cls(gram, weighted @ classes, np.append(owners, owners[curved]))

    def explained(self, masks: np.ndarray) -> np.ndarray:
        """The share of the classes' variance that each panel explains."""
        used, shares = masks[:, self.owners], np.zeros(len(masks))
        for index, columns in enumerate(map(np.flatnonzero, used)):
            gram, moments = self.gram.take(columns, 0).take(columns, 1), self.moments[columns]
            shares[index] = np.vdot(moments, dposv(gram, moments)[1])
        return shares

    def scores(self, masks: np.ndarray) -> np.ndarray:
        """On the scale of `brier_accuracy`."""
        chance = 1 / self.moments.shape[1]
        return chance + (1 - chance) * np.sqrt(self.explained(masks))

    def path(self, orders: Orders, *, priced: bool = True) -> np.ndarray:
        """Forward selection: growing choices, each adding the order that explains most for its
        extra cost. Columns are partialled out as they enter, so a gain is beyond what is known."""
        gram, moments, members = (
            self.gram.copy(),
            self.moments.copy(),
            orders.members[:, self.owners],
        )
        columns = [np.flatnonzero(each) for each in members]
        bundles = np.flatnonzero(orders.members.sum(axis=1) > 1)
        singles, chosen = np.eye(len(orders), dtype=bool), np.zeros(len(orders), bool)
        nominal = NOMINAL_PRICE * orders.costs(~chosen) / len(orders) + 1
        always, path, spent = orders.always, [], 0
        while not chosen.all():
            # The gains of an attribute's columns add up. A bundle's values may overlap.
            gains = members @ (np.square(moments).sum(axis=1) / np.maximum(gram.diagonal(), 1e-9))
            for bundle in bundles[~chosen[bundles]]:
                own = columns[bundle]
                solved = np.linalg.solve(gram[own][:, own], moments[own])
                gains[bundle] = np.vdot(moments[own], solved)
            if priced:
                costs = orders.costs(chosen | singles)
                gains /= costs - spent + nominal
            best = np.where(chosen, -1, np.where(always, np.inf, gains)).argmax()
            chosen, spent = chosen | singles[best], costs[best] if priced else 0
            path.append(chosen | always)
            for column in columns[best]:
                slopes = gram[:, [column]] / gram[column, column]
                moments -= slopes * moments[column]
                gram -= slopes * gram[column]
        return np.array(path[max(always.sum() - 1, 0) :])
