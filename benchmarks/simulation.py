"""Simulated diseases, studied as a user would. True scores come from a large fresh sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import svmea_core as svmea
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, linearise
from svmea_core.panels.staged.protocol import Stage, follow
from svmea_core.svm.model import Model

SHIFTS = np.array([1.2, 0.9, 0.6, 0.4, 0.2, 0.0, 0.0])  # of the ill, in standard deviations
NAMES = [f"test {letter}" for letter in "abcdefg"]
FRESH_ROWS = 12_000


@dataclass(frozen=True)
class Setting:
    patients: int
    prevalence: float  # of each disease
    diseases: int = 1
    visits: int = 1
    measured: float = 1.0  # the share of patients who had the best test
    rule: bool = False  # today's practice is a threshold on the best test, and not all tests

    def __str__(self) -> str:
        extras = {
            f", {self.diseases + 1} classes": self.diseases > 1,
            f", {self.visits} visits": self.visits > 1,
            f", best test in {self.measured:.0%}": self.measured < 1,
            ", against a rule": self.rule,
        }
        return f"{self.patients} at {self.prevalence:.0%}" + "".join(filter(extras.get, extras))


def draw(rng: np.random.Generator, shifts: np.ndarray, setting: Setting) -> pd.DataFrame:
    """Correlated tests that vary more in the ill; one is skewed and one is yes or no.

    `shifts` has a row for each class. Half of the noise is the patient's and half the visit's.
    """
    ill = round(setting.patients * setting.prevalence)
    labels = np.arange(setting.patients) // ill + 1
    patient = np.repeat(np.arange(setting.patients), setting.visits)
    labels = np.where(labels > setting.diseases, 0, labels)[patient]

    def noise(rows: int) -> np.ndarray:
        shared, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, len(NAMES)))
        return 0.1**0.5 * shared + 0.4**0.5 * own

    values = noise(setting.patients)[patient] + noise(len(patient))
    values = values * (1 + 0.2 * (labels[:, None] > 0)) + shifts[labels]
    values[:, 0], values[:, 1] = np.exp(values[:, 0]), values[:, 1] > 0.5
    values[rng.random(setting.patients)[patient] > setting.measured, shifts[1].argmax()] = np.nan
    return pd.DataFrame(values, columns=NAMES).assign(patient=patient, diagnosis=labels)


@dataclass(frozen=True, eq=False)
class Trial:
    setting: Setting
    study: svmea.Study
    fresh: pd.DataFrame  # as many of each class, with every test
    rule: str | None

    def truth(self, stages: tuple[Stage, ...]) -> dict[Metric, float]:
        """The true scores of a protocol, for patients who get the tests that it orders."""

        def assess(stage: int, rows: np.ndarray) -> np.ndarray:
            model = stages[stage].model
            return model.probabilities(self.fresh[list(model.names)].to_numpy()[rows])

        outcome = follow(stages, len(self.fresh), assess)
        labels, rows = self.fresh["diagnosis"].to_numpy(), np.arange(len(self.fresh))
        record = HeldOut(labels, outcome.probabilities, outcome.predictions, rows, 0 * rows, 1)
        return {metric: linearise(record, metric).value for metric in METRIC_NAMES}

    def truth_of(self, model: Model) -> dict[Metric, float]:
        return self.truth((Stage(model, np.zeros(len(model.priors)), 0),))

    @property
    def rules_truth(self) -> float:
        """Its balanced accuracy."""
        return (self.fresh.eval(self.rule) == self.fresh["diagnosis"]).mean()


def run_trial(setting: Setting, seed: int) -> Trial:
    """A new disease, tariff and table of patients, studied with the default settings."""
    rng = np.random.default_rng([seed, setting.patients, round(100 * setting.prevalence)])
    size = rng.uniform(0.8, 2.0)
    shifts = [0 * SHIFTS, *(size * rng.permutation(SHIFTS) for _ in range(setting.diseases))]
    tariff = svmea.Tariff({name: svmea.Price(int(100 * rng.lognormal(2, 1))) for name in NAMES})
    table = draw(rng, np.array(shifts), setting)
    even = Setting(FRESH_ROWS, 1 / (setting.diseases + 1), setting.diseases)
    study = svmea.new_study(
        table, target="diagnosis", positive="1", patient_id="patient", keep=NAMES, costs=tariff
    )
    best, rule = NAMES[shifts[1].argmax()], None
    if setting.rule:
        rule = f"`{best}` > {table[best].mean():.2f}"
        study = svmea.with_evidence(study, today_rule=rule.replace("`", '"'))
    fresh = draw(rng, np.array(shifts), even)
    return Trial(setting, study.run(svmea.FRONT, svmea.STAGED, svmea.TODAY), fresh, rule)
