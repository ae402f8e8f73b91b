"""95% intervals in which the patient, not the row, is the unit."""

from dataclasses import dataclass

import numpy as np

from svmea_core.evaluation.held_out import EXTERNAL

Z = 1.959963984540054  # the normal distribution's 97.5th percentile

# Cross-validated predictions are not independent, since each row helps to train the other folds'
# models, and the model handed over is none of theirs. Both figures were set by simulation.
INFLATION = 1.5
FOLD_SHARE = 0.5


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval; all NaN when no row bears on it."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return format(self, ".1%")

    def __format__(self, spec: str) -> str:
        if np.isnan(self.value):
            return "–"
        value, low, high = (format(x, spec or ".1%") for x in (self.value, self.low, self.high))
        return f"{value} ({low} to {high})".replace("-", "−")

    def plain(self, name: str = "value") -> dict[str, object]:
        """For JSON: the figure under this name, and its `interval`."""
        return {name: float(self.value), "interval": [float(self.low), float(self.high)]}

    def times(self, factor: float) -> Estimate:
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)

    def complement(self) -> Estimate:
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Linearised:
    """A figure between 0 and 1, and how much each row moves it (its influence function)."""

    value: float
    influence: np.ndarray
    weights: np.ndarray  # the most that each row can move it

    @classmethod
    def undefined(cls, rows: int) -> Linearised:
        return cls(np.nan, np.zeros(rows), np.zeros(rows))


def share(hits: np.ndarray, among: np.ndarray | None = None) -> Linearised:
    """The share of hits among some of the rows."""
    among = np.ones(len(hits), bool) if among is None else among
    count = int(np.count_nonzero(among))
    if count == 0:
        return Linearised.undefined(len(hits))
    value = float(hits[among].mean())
    return Linearised(value, among * (hits - value) / count, among / count)


def average(parts: list[Linearised]) -> Linearised:
    """The mean of those figures that are defined."""
    known = [part for part in parts if not np.isnan(part.value)]
    if not known:
        return parts[0]
    return Linearised(
        float(np.mean([part.value for part in known])),
        np.mean([part.influence for part in known], axis=0),
        np.mean([part.weights for part in known], axis=0),
    )


def variance(influence: np.ndarray, groups: np.ndarray) -> float:
    """The cluster-robust variance: a patient's rows move the figure together."""
    return float(np.square(np.bincount(groups, influence)).sum())


def inflation(influence: np.ndarray, groups: np.ndarray, folds: np.ndarray | None) -> float:
    """The factor by which cross-validation raises the variance; 1 for a frozen model.

    It grows when the folds' figures differ by more than the luck of their patients explains,
    for then the models differ. Without `folds`, only the constant part can be applied.
    """
    if folds is None:
        return INFLATION
    if folds[0] == EXTERNAL:
        return 1.0
    k, sampling = folds.max() + 1, variance(influence, groups)
    if k == 1 or sampling < 1e-18:
        return INFLATION
    between_models = k * (variance(influence, folds) * k / (k - 1) - sampling)
    return float(INFLATION + FOLD_SHARE * max(between_models, 0) / sampling)


def rows_per_patient(figure: Linearised, groups: np.ndarray) -> float:
    """Kish's mean over the rows that bear on the figure, so cases with many visits are not
    averaged away by controls with one."""
    return variance(figure.weights, groups) / float(np.square(figure.weights).sum())


def interval(figure: Linearised, groups: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
    """Wilson's interval on the effective sample size, which repeat visits and cross-validation
    shrink. `folds` is as in `HeldOut`."""
    value = figure.value
    if np.isnan(value):
        return UNDEFINED
    spread = variance(figure.influence, groups)
    per_row = float(np.square(figure.weights).sum())  # 1 / the sample size, were rows independent
    # Wilson's imaginary errors are whole patients: a few stray errors do not show that nobody is
    # misjudged at every visit.
    per_patient = variance(figure.weights, groups)
    # If no error was seen, nothing tells how alike a patient's rows are: assume the worst.
    effective = max(per_row, spread / (value * (1 - value)) if spread > 1e-18 else per_patient)
    scale = Z**2 * inflation(figure.influence, groups, folds)
    pull, seen = scale * max(effective, per_patient), scale * effective * value * (1 - value)
    centre, reach = (value + pull / 2) / (1 + pull), np.sqrt(seen + pull**2 / 4) / (1 + pull)
    low, high = max(centre - reach, 0), min(centre + reach, 1)
    return Estimate(value, float(min(low, value)), float(max(high, value)))


def proportion(hits: np.ndarray, groups: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
    """The share of hits, with its interval."""
    return interval(share(hits), groups, folds)


def wald(value: float, influence: np.ndarray, groups: np.ndarray, folds: np.ndarray) -> Estimate:
    """The symmetric interval of a figure that is no share, such as a regression's slope."""
    reach = Z * (variance(influence, groups) * inflation(influence, groups, folds)) ** 0.5
    return Estimate(value, value - reach, value + reach)
