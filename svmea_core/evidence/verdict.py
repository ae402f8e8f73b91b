"""The verdict on a candidate against today's practice, and the advice that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric, estimate
from svmea_core.evaluation.paired import NonInferiority, Outcome, difference, non_inferiority
from svmea_core.evidence.like_with_like import Compared
from svmea_core.evidence.practice import Practice
from svmea_core.memo import Memo

Advice = Literal["switch", "keep", "unclear"]


@dataclass(frozen=True)
class Terms:
    """What the user has stated."""

    metric: Metric
    margin: float
    prevalence: float
    patients_per_year: int
    required_sensitivity: float | None = None


@dataclass(frozen=True, eq=False)
class Finding:
    """What the compared patients show. Changes are the candidate's figure minus today's."""

    ours: HeldOut  # the less favourable of the candidate's records
    test: NonInferiority
    better: bool  # on every record, the whole interval lies above zero
    losses: dict[int, Estimate]  # the classes whose sensitivity fell by more than the margin


def find(records: Sequence[HeldOut], theirs: HeldOut, terms: Terms) -> Finding:
    """A candidate passes only on all its records: the nested one and the named panel's own."""
    tests = [non_inferiority(record, theirs, terms.metric, terms.margin) for record in records]
    worst = int(np.argmin([np.nan_to_num(test.difference.low) for test in tests]))
    better = all(test.outcome == "not worse" and test.difference.low > 0 for test in tests)
    changes = {label: _least_change(records, theirs, label) for label in range(theirs.n_classes)}
    fallen = [label for label in changes if changes[label].value < -terms.margin - 1e-9]
    losses = {label: changes[label] for label in sorted(fallen, key=lambda k: changes[k].value)}
    return Finding(records[worst], tests[worst], better, losses)


def _least_change(records: Sequence[HeldOut], theirs: HeldOut, label: int) -> Estimate:
    found = [difference(each.about(label), theirs.about(label), "sensitivity") for each in records]
    return min(found, key=lambda each: each.value)


def lowest_sensitivity(records: Sequence[HeldOut]) -> Estimate:
    return min((estimate(each, "sensitivity") for each in records), key=lambda each: each.value)


@dataclass(frozen=True, eq=False)
class Verdict(Memo):
    """A candidate beside today's practice, on the same held-out patients.

    Attributes
    ----------
    advice
        "switch", "keep" or "unclear".
    outcome
        "not worse", "worse" or "inconclusive", whatever the price.
    saving, yearly_saving
        In cents; negative if the candidate is dearer.
    extra_missed, extra_false_alarms
        Per 1,000 patients.
    compared
        The `patients` who were compared, and how they differ from the rest.
    """

    name: str
    cost: float
    today: Practice  # on the compared patients
    terms: Terms
    compared: Compared
    finding: Finding
    sensitivity: Estimate  # the candidate's on all patients, for a required one

    @property
    def reference(self) -> str:
        return self.today.name.lower()

    @property
    def saving(self) -> float:
        return self.today.cost - self.cost

    @property
    def metric(self) -> Metric:
        return self.terms.metric

    @property
    def margin(self) -> float:
        return self.terms.margin

    @property
    def test(self) -> NonInferiority:
        return self.finding.test

    @property
    def missed_requirement(self) -> bool:
        required = self.terms.required_sensitivity
        return required is not None and round(self.sensitivity.value, 3) < required

    @property
    def short_of_requirement(self) -> bool:
        """Missed by more than chance. A threshold set for a target misses it half of the time."""
        return self.sensitivity.high < (self.terms.required_sensitivity or 0)

    @property
    def outcome(self) -> Outcome:
        if self.test.outcome != "not worse" or not self.finding.losses:
            return self.test.outcome
        proved = any(loss.high < -self.margin for loss in self.finding.losses.values())
        return "worse" if proved else "inconclusive"

    @property
    def advice(self) -> Advice:
        """A cheaper candidate must be not worse, and any other must be better. A gain that
        is larger than the margin, but not yet proved, calls for more patients."""
        if self.saving <= 0 and self.test.measured and not self.finding.better:
            return "unclear" if self.test.difference.value > self.margin else "keep"
        if self.test.outcome == "worse":
            return "keep"
        if self.outcome == "not worse" and not self.short_of_requirement:
            return "switch"
        # Better overall but worse for one class is a trade, which another threshold may settle.
        return "keep" if self.outcome == "worse" and not self.finding.better else "unclear"

    def change(self, metric: Metric) -> Estimate:
        return difference(self.finding.ours, self.today.held_out, metric)

    @property
    def yearly_saving(self) -> float:
        return self.saving * self.terms.patients_per_year

    @property
    def extra_missed(self) -> Estimate:
        return self.change("sensitivity").times(-1000 * self.terms.prevalence)

    @property
    def extra_false_alarms(self) -> Estimate:
        return self.change("specificity").times(-1000 * (1 - self.terms.prevalence))

    @property
    def price_per_extra_case(self) -> float | None:
        """In cents, for a dearer candidate that finds more cases."""
        found = -self.extra_missed.value / 1000
        return -self.saving / found if self.saving < 0 and found > 0 else None
