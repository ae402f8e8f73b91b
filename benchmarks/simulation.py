"""Simulated diseases, whose true scores come from a large fresh sample."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.tariff.prices import Price, Tariff
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, linearise
from svmea_core.evaluation.operating import diagnose
from svmea_core.panels.nested import validate_front, validate_svm
from svmea_core.panels.settings import EFFORTS
from svmea_core.svm.model import Validated
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

SHIFTS = np.array([1.2, 0.9, 0.6, 0.4, 0.2, 0.0, 0.0])  # of the ill, in standard deviations
NAMES = tuple(f"test {number}" for number in range(len(SHIFTS)))
FRESH_ROWS = 10_000


@dataclass(frozen=True)
class Measured:
    """What svmea would report from, and the true scores of the model that it hands over."""

    held_out: HeldOut
    truth: dict[Metric, float]


@dataclass(frozen=True)
class Trial:
    rows: int
    prevalence: float
    all_tests: Measured
    panels: list[Measured]
    recommended: int


def draw(rng: np.random.Generator, shifts: np.ndarray, rows: int, prevalence: float) -> Cohort:
    """Correlated tests that vary more in the ill; one is skewed and one is yes or no."""
    labels = (np.arange(rows) < round(rows * prevalence)).astype(np.intp)
    noise = 0.2**0.5 * rng.normal(size=(rows, 1)) + 0.8**0.5 * rng.normal(size=(rows, len(shifts)))
    values = noise * (1 + 0.2 * labels[:, None]) + labels[:, None] * shifts
    values[:, 0], values[:, 1] = np.exp(values[:, 0]), values[:, 1] > 0.5
    order = np.arange(rows)
    return Cohort(tuple(map(Attribute, NAMES)), values, ("well", "ill"), labels, 1, order, order)


def measure(validated: Validated, fresh: Cohort, prevalence: float) -> Measured:
    model = validated.model
    probabilities = model.probabilities(model.values_of(fresh))
    said = diagnose(probabilities, model.thresholds)
    record = HeldOut(fresh.labels, probabilities, said, fresh.groups, 0 * fresh.labels, 1)
    truth = {metric: linearise(record, metric).value for metric in METRIC_NAMES}
    truth["accuracy"] = prevalence * truth["sensitivity"] + (1 - prevalence) * truth["specificity"]
    return Measured(validated.held_out, truth)


def run_trial(rows: int, prevalence: float, seed: int) -> Trial:
    """A new disease, tariff and table of patients, studied with the default settings."""
    rng = np.random.default_rng([seed, rows, round(100 * prevalence)])
    shifts = rng.permutation(SHIFTS) * rng.uniform(0.8, 2.0)
    tariff = Tariff({name: Price(int(100 * rng.lognormal(2, 1))) for name in NAMES})
    cohort, fresh = draw(rng, shifts, rows, prevalence), draw(rng, shifts, FRESH_ROWS, 0.5)
    recipe, effort = Recipe(), EFFORTS["standard"]
    nested = finish(validate_front(cohort, tariff, recipe, effort))
    whole = measure(finish(validate_svm(cohort, recipe, effort)), fresh, prevalence)
    panels = [measure(offer.validated, fresh, prevalence) for offer in nested.offers]
    return Trial(rows, prevalence, whole, panels, nested.front.recommended)
