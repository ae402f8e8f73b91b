"""A sparse logistic regression on the SVM's answers, with weights that cannot be negative."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from svmea_core.prototypes.card.candidates import Candidates
from svmea_core.prototypes.card.model import MOST_LINES

RIDGE = 5e-5
LEAST_GAIN = 0.001  # the fall in mean log loss for which a reader is given another line
LEAST_EXCHANGE = 0.0003  # the same for exchanging a line
MOST_EXCHANGES = 12
_SETTLED = 3e-4  # Newton's method stops after a step that promises less


@dataclass(frozen=True, eq=False)
class Fit:
    """The first class's score is 0. The weights are the others' intercepts, then the terms'."""

    terms: np.ndarray
    weights: np.ndarray
    loss: float
    slope: np.ndarray  # (weights,) of the loss
    hessian: np.ndarray  # (weights, weights)
    chances: np.ndarray  # (classes − 1, patients)


class Regression:
    """`targets` is (classes, patients), and adds up to 1 for each patient."""

    def __init__(self, candidates: Candidates, targets: np.ndarray) -> None:
        self.candidates, self.targets = candidates, targets[1:]
        self.free, self.size = self.targets.shape
        self.effects = candidates.favoured[:, 1:] - candidates.favoured[:, :1]

    def select(self) -> Fit:
        """Add the best line while it gains enough, then exchange lines while that gains."""
        fit = self.fit(np.empty(0, np.intp), np.zeros(self.free))
        for _ in range(MOST_LINES + MOST_EXCHANGES if len(self.effects) else 0):
            trial = self._moved(fit)
            if trial is None or trial.loss > fit.loss:
                break
            fit = trial
        # With more than two classes, a chosen line may give each class points of its own.
        conditions = self.candidates.conditions
        others = np.flatnonzero(np.isin(conditions, conditions[fit.terms]))
        others = np.setdiff1d(others, fit.terms)
        return self.fit(np.r_[fit.terms, others], np.r_[fit.weights, np.zeros(len(others))])

    def fit(self, terms: np.ndarray, weights: np.ndarray) -> Fit:
        """Newton's method from these weights, with each step kept within the constraints."""
        effects, conditions, owners = self._design(terms)
        met = conditions[owners]
        loss, chances = self._loss(effects, met, weights)
        while True:
            # Many terms share a condition, so patients are summed once for each pair of those.
            both = (chances[:, None] * conditions @ conditions.T)[:, owners[:, None], owners]
            means = effects @ chances * met
            hessian = np.einsum("fc,gc,cfg->fg", effects, effects, both) - means @ means.T
            hessian = hessian / self.size + RIDGE * np.eye(len(weights))
            slope = (effects @ (chances - self.targets) * met).mean(axis=1) + RIDGE * weights
            step = self._step(hessian, slope, weights)
            for _ in range(6 if -slope @ step > _SETTLED else 0):
                lower, new_chances = self._loss(effects, met, weights + step)
                if lower < loss:
                    break
                step /= 2
            else:
                return Fit(terms, weights, loss, slope, hessian, chances)
            weights, loss, chances = weights + step, lower, new_chances

    def _design(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each weight's effect on the classes, the patients who meet each distinct condition, and
        each weight's condition. The intercepts have one that everybody meets."""
        used, owners = np.unique(self.candidates.conditions[terms], return_inverse=True)
        return (
            np.vstack([np.eye(self.free), self.effects[terms]]),
            np.vstack([np.ones(self.size), self.candidates.met[used]]),
            np.r_[np.zeros(self.free, np.intp), owners + 1],
        )

    def _loss(
        self, effects: np.ndarray, met: np.ndarray, weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        scores = (effects.T * weights @ met).clip(-60, 60)
        odds = np.exp(scores)
        total = 1 + odds.sum(axis=0)
        loss = (np.log(total).sum() - np.vdot(scores, self.targets)) / self.size
        return float(loss + RIDGE / 2 * weights @ weights), odds / total

    def _pulls(self, fit: Fit) -> np.ndarray:
        """(weights + 1, classes − 1, patients) each patient's part in the Hessian, then errors."""
        effects, conditions, owners = self._design(fit.terms)
        effects, met, chances = (
            each.astype(np.float32) for each in (effects, conditions[owners], fit.chances)
        )
        pulls = np.empty((len(effects) + 1, *chances.shape), np.float32)
        np.subtract(effects[..., None], (effects @ chances)[:, None], out=pulls[:-1])
        pulls[:-1] *= chances
        pulls[:-1] *= met[:, None]
        pulls[-1] = fit.chances - self.targets
        return pulls

    def _step(self, hessian: np.ndarray, slope: np.ndarray, weights: np.ndarray) -> np.ndarray:
        step = -np.linalg.solve(hessian, slope)
        if ((weights + step)[self.free :] >= 0).all():
            return step
        # The same minimum over weights ≥ 0; the intercepts' floor is too low to be reached.
        floor = np.where(np.arange(len(weights)) < self.free, -1000.0, 0)
        root = np.linalg.cholesky(hessian).T
        return nnls(root, root @ (weights + step - floor), maxiter=10_000)[0] + floor - weights

    def _moved(self, fit: Fit) -> Fit | None:
        """The fit after the best addition or exchange, by the loss's quadratic approximation."""
        conditions, free = self.candidates.conditions, self.free
        sums = self.candidates.met @ self._pulls(fit).reshape(-1, self.size).T / self.size
        sums = sums.reshape(len(sums), -1, free)[conditions]
        sums = np.einsum("tfc,tc->ft", sums, self.effects).astype(float)
        inverse = np.linalg.inv(fit.hessian)
        # What is left of each term's slope and curvature once the present terms have adjusted.
        overlap = inverse @ sums[:-1]
        slope = sums[-1] - fit.slope @ overlap
        own = (sums[:free] * self.effects.T).sum(axis=0) + RIDGE
        curvature = np.maximum(own - (overlap * sums[:-1]).sum(axis=0), RIDGE)
        slope[np.isin(conditions, conditions[fit.terms])] = np.inf

        gains = np.minimum(slope, 0) ** 2 / curvature / 2
        if len(fit.terms) < MOST_LINES and gains.max() > LEAST_GAIN:
            return self.fit(np.r_[fit.terms, gains.argmax()], np.r_[fit.weights, 0])
        weights, variances = fit.weights[free:, None], inverse.diagonal()[free:, None]
        slopes = slope - overlap[free:] * weights / variances
        curvatures = curvature + overlap[free:] ** 2 / variances
        gains = (np.minimum(slopes, 0) ** 2 / curvatures - weights**2 / variances) / 2
        if gains.max(initial=0) < LEAST_EXCHANGE:
            return None
        old, new = np.unravel_index(gains.argmax(), gains.shape)
        terms = fit.terms.copy()
        terms[old] = new
        return self.fit(terms, fit.weights)
