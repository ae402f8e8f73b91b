"""Keep a prototype a patient who could exist: its values must be able to occur together."""

from collections.abc import Sequence

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.prototypes.derived import Formula
from svmea_core.prototypes.space import Space, class_limits

USUAL = 0.9  # a prototype is no stranger than this share of its class's patients
PRIOR_ROWS = 10  # of uncorrelated values, so that a small class has a covariance
MOST_MOVES = 200
_SAMPLE = 128  # patients on whom the harm of a move is judged


class Plausibility:
    """Strangeness is the squared Mahalanobis distance from the class's patients, relative to the
    usual limit, plus 1 for every two categories that no patient has together."""

    def __init__(self, space: Space, training: Cohort, formulas: Sequence[Formula]) -> None:
        self.space, self.limits = space, class_limits(space, training)
        self.counts = training.counts
        self.formulas = [(each, training.positions(each.names)) for each in formulas]
        genes = space.encode(training.values).astype(float)
        self.sample = genes[:: -(-len(genes) // _SAMPLE)]
        apart = (genes.T @ genes == 0) & space.nominal & space.nominal[:, None]
        self.apart = apart * (space.owners != space.owners[:, None]) / 2
        prior = PRIOR_ROWS * np.diag(genes.var(axis=0) + 1e-3)
        self.clouds: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for label in np.unique(training.labels):
            own = genes[training.labels == label]
            gaps = own - own.mean(axis=0)
            rows = len(own) + PRIOR_ROWS
            precision = np.linalg.inv((gaps.T @ gaps + prior) / rows)
            usual = np.quantile((gaps @ precision * gaps).sum(axis=1), USUAL)
            # Had the patient been left out of the covariance (Sherman–Morrison).
            self.clouds[label] = own.mean(axis=0), precision / max(usual / (1 - usual / rows), 1)

    def strangeness(self, genes: np.ndarray, label: int) -> float:
        """Up to 1 is plausible."""
        centre, precision = self.clouds[label]
        return float((genes - centre) @ precision @ (genes - centre) + genes @ self.apart @ genes)

    def rounded(self, genes: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The nearest plausible patients that could have been recorded."""
        genes = self.space.rounded(genes)
        for row, label in zip(genes, labels, strict=True):
            for _ in range(3):  # rounding and formulas can undo a little of the drawing in
                row[:] = self._reconciled(row, label, weights)
                if label not in self.clouds or self.strangeness(row, label) <= 1:
                    break
                row[:] = self._reconciled(self._drawn_in(row, label, weights), label, weights)
        return genes

    def _drawn_in(self, genes: np.ndarray, label: int, weights: np.ndarray) -> np.ndarray:
        """Make, one by one, the moves that take away most strangeness for the votes they alter.

        Each gene has a move: a number goes part of the way to its likeliest value, and a category
        takes the place of the one that is held.
        """
        space, (centre, precision) = self.space, self.clouds[label]
        low, high, form = self.limits.low[label], self.limits.high[label], precision + self.apart
        genes, each = genes.astype(float), np.arange(len(genes))
        for _ in range(MOST_MOVES):
            if self.strangeness(genes, label) <= 0.98:
                break
            slopes = precision @ (genes - centre) + self.apart @ genes
            held = np.maximum.reduceat(each * (genes == 1), space.starts[:-1])[space.owners]
            shifts = (genes - slopes / form.diagonal() / 3).clip(low, high) - genes
            swaps = 2 * (slopes - slopes[held] - form[each, held]) + form[each, each]
            changes = np.where(
                space.nominal,
                np.where((high > 0) & (held != each), swaps + form[held, held], 0),
                2 * shifts * slopes + shifts**2 * form.diagonal(),
            )
            votes = np.where(
                space.nominal,
                2 * (self.sample[:, held] - self.sample),
                np.abs(self.sample - genes - shifts) - np.abs(self.sample - genes),
            )
            harm = weights[space.owners] * np.sqrt(
                votes.var(axis=0) + 0.1 * (votes**2).mean(axis=0)
            )
            best = np.where(changes < -1e-3, changes / (harm + 1e-9), 0).argmin()
            if changes[best] >= -1e-3:
                break
            if space.nominal[best]:
                genes[[held[best], best]] = 0, 1
            else:
                genes[best] += shifts[best]
        return space.rounded(genes[None])[0]

    def _reconciled(self, genes: np.ndarray, label: int, weights: np.ndarray) -> np.ndarray:
        """Make each formula hold, by moving the member whose move alters the votes least."""
        if not self.formulas:
            return genes
        space, low, high = self.space, self.limits.low[label], self.limits.high[label]
        values, settled = space.decode(genes[None])[0], space.scale.categorical.copy()
        for formula, members in self.formulas:
            trials = np.tile(values, (len(members), 1))
            for trial, (member, j) in zip(trials, enumerate(members), strict=True):
                if not settled[j]:
                    trial[j] = formula.corrected(
                        trial[members], member, formula.excess(trial[members])
                    )
            trials = space.decode(space.encode(trials).clip(low, high))
            own, j = trials[:, members], members[0]
            derived = formula.corrected(own, 0, formula.excess(own))
            trials[:, j] = derived.round(space.scale.attributes[j].decimals) + 0.0
            moved = space.encode(trials)
            beyond = ((moved < low) | (moved > high)).any(axis=1)
            harm = np.abs(moved - genes) @ weights[space.owners]
            values = trials[np.lexsort((harm, beyond))[0]]
            settled[members] = True
        return space.encode(values[None])[0]
