"""What does the threshold in use find and miss?"""

import numpy as np
import pandas as pd

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.probabilities import predictive_values
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import picked_is_today, prevalence, todays_panel
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Note, Table, View
from svmea_core.views.panels.performance import threshold_sentence


def threshold_view(study: Study) -> View:
    yield f"{threshold_sentence(study, picked(study))} {predictive_sentence(study)}"
    yield Table(operating_table(study), "operating point")
    yield Note(
        "Each fold's threshold was chosen on its own training patients, so the held-out figure "
        "can fall either side of a target. Every figure and every new patient uses this threshold."
    )


def predictive_sentence(study: Study) -> str:
    share, cohort = prevalence(study), study.cohort
    ill, well = predictive_values(picked(study).validated.held_out, share)
    if np.isnan(ill.value + well.value):
        return (
            f"No held-out patient got a {'positive' if np.isnan(ill.value) else 'negative'} result."
        )
    return (
        f"Where {100 * share:.3g}% of patients have “{cohort.classes[cohort.positive]}”, a "
        f"positive result is right {ill} of the time and a negative result {well}."
    )


def operating_figures(study: Study, record: HeldOut) -> dict[str, Estimate]:
    """What the operating point gives at the stated prevalence."""
    share = prevalence(study)
    found, cleared = estimate(record, "sensitivity"), estimate(record, "specificity")
    positive, negative = predictive_values(record, share)
    return {
        "sensitivity": found,
        "specificity": cleared,
        "positive_predictive_value": positive,
        "negative_predictive_value": negative,
        "missed_per_1000": found.complement().times(1000 * share),
        "false_alarms_per_1000": cleared.complement().times(1000 * (1 - share)),
    }


def total_cost(study: Study, cents: float, record: HeldOut) -> float | None:
    """Cents per patient for tests, missed cases and false alarms, once those have prices."""
    point, figures = study.settings.operating_point, operating_figures(study, record)
    if point.aim != "cost" or not study.tariff.is_money:
        return None
    missed, false_alarms = figures["missed_per_1000"], figures["false_alarms_per_1000"]
    return cents + (missed.value * point.missed_case + false_alarms.value * point.false_alarm) / 10


@memoised
def operating_table(study: Study) -> pd.DataFrame:
    titles = [
        *("Sensitivity", "Specificity", "Positive predictive value", "Negative predictive value"),
        *("Missed cases per 1,000 patients", "False alarms per 1,000 patients"),
        "Tests and errors, cost per patient",
    ]
    columns = {}
    for panel in [picked(study)] + [todays_panel(study)] * (not picked_is_today(study)):
        record = panel.validated.held_out
        figures = operating_figures(study, record).items()
        cells = [format(figure, ".0f" if "1000" in key else ".1%") for key, figure in figures]
        total = total_cost(study, panel.cost, record)
        columns[panel.name] = cells if total is None else [*cells, study.tariff.show(total)]
    return pd.DataFrame(columns).assign(**{"Held out": lambda frame: titles[: len(frame)]})[
        ["Held out", *columns]
    ]
