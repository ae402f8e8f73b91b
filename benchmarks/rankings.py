"""The usual ways to rank tests by logistic regression, with or without regard to prices."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from svmea_core.data.cohort import Cohort
from svmea_core.data.scaling import fit_encoder
from svmea_core.data.tariff.prices import Pricing

PENALTIES = np.geomspace(300, 0.1, 20)


class Regression:
    """Class-weighted logistic regression on svmea's encoding of the training rows, standardised."""

    def __init__(self, cohort: Cohort) -> None:
        self.encoder, self.labels = fit_encoder(cohort.values, cohort.attributes), cohort.labels
        encoded = self.encoder.transform(cohort.values)
        self.centre, self.spread = encoded.mean(axis=0), np.maximum(encoded.std(axis=0), 0.1)
        self.X, self.owners = self.columns(cohort), self.encoder.owners
        self.weights = 1 / cohort.counts[cohort.labels]

    def columns(self, cohort: Cohort) -> np.ndarray:
        return (self.encoder.transform(cohort.values) - self.centre) / self.spread

    def fit(self, mask: np.ndarray) -> LogisticRegression:
        model = LogisticRegression(class_weight="balanced", tol=1e-3, max_iter=200)
        return model.fit(self.X[:, mask[self.owners]], self.labels)

    def probabilities(self, mask: np.ndarray, unseen: Cohort) -> np.ndarray:
        return self.fit(mask).predict_proba(self.columns(unseen)[:, mask[self.owners]])

    def loss(self, mask: np.ndarray) -> float:
        fitted = self.fit(mask).predict_proba(self.X[:, mask[self.owners]])
        return log_loss(self.labels, fitted, sample_weight=self.weights)


def forward_selection(regression: Regression, prices: np.ndarray) -> list[int]:
    """Each step adds the test that raises the likelihood most for its price."""
    singles, ranked = np.eye(len(prices), dtype=bool), []
    loss = np.log(len(np.unique(regression.labels)))
    while left := [test for test in range(len(prices)) if test not in ranked]:
        losses = np.array([regression.loss(singles[[*ranked, test]].any(axis=0)) for test in left])
        best = int(((loss - losses) / prices[left]).argmax())
        ranked, loss = [*ranked, left[best]], losses[best]
    return ranked


def l1_regression(regression: Regression, prices: np.ndarray) -> list[int]:
    """In order of entry along the path. A test's penalty is in proportion to its price."""
    X, sizes = regression.X * (np.median(prices) / prices[regression.owners]), []
    for penalty in PENALTIES:
        squares = 0
        classes = np.unique(regression.labels)
        for label in classes[len(classes) == 2 :]:
            model = LogisticRegression(
                alpha=penalty, l1_ratio=1, solver="newton-cd", class_weight="balanced", tol=1e-3
            )
            squares += model.fit(X, regression.labels == label).coef_[0] ** 2
        sizes.append(np.bincount(regression.owners, squares))
    entered = np.array(sizes) > 0
    at_entry = np.array(sizes)[entered.argmax(axis=0), np.arange(len(prices))]
    return np.lexsort((-at_entry, -entered.sum(axis=0))).tolist()


def recursive_elimination(regression: Regression, prices: np.ndarray) -> list[int]:
    """Each step drops the test with the smallest squared coefficients for its price."""
    mask, dropped = np.ones(len(prices), bool), []
    while mask.any():
        squares = np.square(regression.fit(mask).coef_).sum(axis=0)
        sizes = np.bincount(regression.owners[mask[regression.owners]], squares, len(prices))
        dropped.append(int(np.where(mask, sizes / prices, np.inf).argmin()))
        mask[dropped[-1]] = False
    return dropped[::-1]


SELECTORS = {
    "forward": forward_selection,
    "L1": l1_regression,
    "elimination": recursive_elimination,
}


def within(ranked: list[int], pricing: Pricing, budget: int) -> np.ndarray:
    """Tests in order of rank, passing over those that the budget no longer buys."""
    mask = np.zeros(len(ranked), bool)
    for test in ranked:
        mask[test] = True
        mask[test] = pricing.costs(mask) <= budget
    return mask
