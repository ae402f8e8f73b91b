"""What the user states for the evidence."""

from dataclasses import dataclass
from typing import Literal, get_args

from svmea_core.data.table import Table
from svmea_core.errors import InputError, check_choice, check_count, check_fraction

Metric = Literal["balanced_accuracy", "accuracy", "sensitivity", "specificity", "auc"]


@dataclass(frozen=True)
class EvidenceSettings:
    """What the verdict is set against, and on which terms.

    Parameters
    ----------
    today
        The tests that are ordered today. With none and no rule, all tests are.
    margin
        The loss of score that would be accepted, as a fraction.
    metric
        What that loss is measured in; by default the study's metric.
    patients_per_year
        For the yearly saving.
    prevalence
        Of the disease where the panel will be used; by default as in the table. Probabilities
        and thresholds follow it.
    subgroups
        A column of the table to score the panel by.
    external
        A second table; see `with_external`.
    today_rule
        Today's practice as a rule, such as "CA125 > 35". A patient who meets it is called ill.
    """

    today: tuple[str, ...] = ()
    margin: float = 0.05
    metric: Metric | None = None
    patients_per_year: int = 1000
    prevalence: float | None = None
    subgroups: str | None = None
    external: Table | None = None
    today_rule: str | None = None

    def __post_init__(self) -> None:
        check_fraction("accepted loss", self.margin, 0.05)
        if self.margin > 0.5:
            raise InputError(f"The accepted loss is {self.margin}; it can be at most 0.5.")
        if self.prevalence is not None:
            check_fraction("prevalence", self.prevalence, 0.1)
        if self.metric is not None:
            check_choice("verdict's metric", self.metric, get_args(Metric))
        if isinstance(self.today, str):
            raise InputError(f"Give today's tests as a list, such as [{self.today!r}].")
        check_count("number of patients a year", self.patients_per_year, 1)
