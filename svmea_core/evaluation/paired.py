"""Compare two ways of diagnosing on the same patients, and test one for non-inferiority."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svmea_core.data.dataset import FEW_PATIENTS
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import (
    INFLATION,
    UNDEFINED,
    Estimate,
    Z,
    inflation,
    rows_per_patient,
    variance,
)
from svmea_core.evaluation.metrics import Metric, linearise
from svmea_core.memo import memoised

Outcome = Literal["not worse", "worse", "inconclusive"]

Z_POWER = 0.8416212335729143  # the 80th percentile
# Averaging each patient over the repeats takes out the luck of the split, but the model handed
# over is still none of the folds'. This factor on the variance was set by simulation.
REPEATED_INFLATION = 2.25
LEAST_GROWTH = 1.5  # a few more patients seldom settle what these could not


@dataclass(frozen=True)
class Gap:
    """A paired difference and the two parts of its variance."""

    value: float
    seen: float  # from the patients on whom the two differ; falls as 1 / patients
    unseen: float  # from differences too rare to have been seen; falls as 1 / patients²

    @property
    def estimate(self) -> Estimate:
        if np.isnan(self.value):
            return UNDEFINED
        reach = Z * math.sqrt(self.seen + self.unseen)
        return Estimate(self.value, max(self.value - reach, -1), min(self.value + reach, 1))


@dataclass(frozen=True)
class NonInferiority:
    outcome: Outcome
    difference: Estimate  # the candidate's score minus the reference's
    patients: int
    measured: bool  # there were enough patients with the disease and without it to tell anything
    # The totals that would settle an inconclusive outcome if the two are equally good, and if the
    # candidate loses half of the margin. The measured loss is too unsteady to plan on.
    patients_needed: tuple[int, int] | None = None


@memoised
def _gap(candidate: HeldOut, reference: HeldOut, metric: Metric) -> Gap:
    repeats = min(candidate.repeats, reference.repeats)  # a slow method may have had fewer
    candidate, reference = candidate.first(repeats), reference.first(repeats)
    if not np.array_equal(candidate.labels, reference.labels):
        raise ValueError("A paired comparison needs records of the same rows.")
    ours, theirs = linearise(candidate, metric), linearise(reference, metric)
    if np.isnan(ours.value + theirs.value):
        return Gap(np.nan, np.nan, np.nan)
    moves, groups = ours.influence - theirs.influence, candidate.groups
    patient = ours.weights.max() * rows_per_patient(ours, groups)  # the most that one can move it
    # Differences too rare to have been seen: if the two agree on all of n patients, the interval
    # is the score interval ± Z² / n or, over several splits, ± 3 / n by the rule of three.
    if repeats == 1:
        seen = inflation(moves, groups, candidate.folds) * variance(moves, groups)
        return Gap(ours.value - theirs.value, seen, (Z * patient) ** 2)
    # Where the two differ alike in every split, as from a rule, that factor would give more than
    # the variance of one split.
    one_split = repeats * sum(
        map(variance, candidate.by_repeat(moves), candidate.by_repeat(groups), strict=True)
    )
    seen = min(REPEATED_INFLATION * variance(moves, groups), INFLATION * one_split)
    return Gap(ours.value - theirs.value, seen, (3 / Z * patient) ** 2)


def difference(candidate: HeldOut, reference: HeldOut, metric: Metric) -> Estimate:
    """The candidate's score minus the reference's, with a paired 95% interval."""
    return _gap(candidate, reference, metric).estimate


@memoised
def non_inferiority(
    candidate: HeldOut, reference: HeldOut, metric: Metric, margin: float
) -> NonInferiority:
    """Not worse if the whole interval lies above −margin, and worse if it lies below."""
    gap = _gap(candidate, reference, metric)
    figure, patients = gap.estimate, len(np.unique(candidate.groups))
    sides = (candidate.ill, ~candidate.ill)
    fewest = min(len(np.unique(candidate.groups[side])) for side in sides)
    measured = fewest >= FEW_PATIENTS and not np.isnan(gap.value)
    if measured and (figure.low > -margin or figure.high < -margin):
        outcome: Outcome = "not worse" if figure.low > -margin else "worse"
        return NonInferiority(outcome, figure, patients, measured)
    if fewest == 0 or np.isnan(gap.value):
        return NonInferiority("inconclusive", figure, patients, measured)
    least = max(_growth(gap, margin), FEW_PATIENTS / fewest, LEAST_GROWTH)
    most = max(_growth(gap, margin / 2), 2 * least)
    needed = _roughly(patients * least), _roughly(patients * most)
    return NonInferiority("inconclusive", figure, patients, measured, needed)


def _growth(gap: Gap, room: float) -> float:
    """How many times more patients give 80% power, if the truth lies this far from the margin."""
    wanted = (room / (Z + Z_POWER)) ** 2  # = seen / growth + unseen / growth²
    return (gap.seen + math.sqrt(gap.seen**2 + 4 * wanted * gap.unseen)) / (2 * wanted)


def _roughly(count: float) -> int:
    """Rounded up to two digits."""
    unit = 10 ** max(len(str(math.ceil(count))) - 2, 1)
    return math.ceil(count / unit) * unit
