"""What does the threshold in use find and miss?"""

import numpy as np
import pandas as pd

from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import confusion, estimate
from svmea_core.evaluation.probabilities import likelihood_ratios, predictive_values
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import picked_verdict, prevalence
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Note, Table, View
from svmea_core.views.panels.performance import threshold_sentence
from svmea_core.views.words import metric_title


def threshold_view(study: Study) -> View:
    yield f"{threshold_sentence(study, picked(study))} {predictive_sentence(study)}"
    if stated := study.settings.evidence.prevalence:
        yield f"Probabilities and the threshold hold for the stated prevalence, {100 * stated:g}%."
    yield Table(operating_table(study), "operating point")
    yield Table(two_by_two(study), "two by two")
    yield Note(
        "Each fold's threshold was chosen on its own training patients, so the held-out figure "
        "can fall either side of a target. Counts are those of an average repeat."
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
    for_it, against_it = likelihood_ratios(record)
    return {
        "sensitivity": found,
        "specificity": cleared,
        "positive_predictive_value": positive,
        "negative_predictive_value": negative,
        "positive_likelihood_ratio": for_it,
        "negative_likelihood_ratio": against_it,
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
    """The picked panel; and where today's practice differs, both on the compared patients."""
    panel, verdict = picked(study), picked_verdict(study)
    whole = not (verdict and verdict.compared.patients < verdict.compared.everyone)
    sides = [(panel.name, float(panel.cost), panel.validated.held_out)]
    if verdict:
        among = "" if whole else f", {verdict.compared.patients:,} compared"
        ours = panel.validated.held_out.take(verdict.compared.rows)
        sides += [(panel.name + among, panel.cost, ours)] * (not whole)
        sides.append((verdict.today.name + among, verdict.today.cost, verdict.today.held_out))
    lines = {
        "sensitivity": (metric_title(study, "sensitivity"), ".1%"),
        "specificity": (metric_title(study, "specificity"), ".1%"),
        "positive_predictive_value": ("Positive predictive value", ".1%"),
        "negative_predictive_value": ("Negative predictive value", ".1%"),
        "positive_likelihood_ratio": ("Positive likelihood ratio", ",.1f"),
        "negative_likelihood_ratio": ("Negative likelihood ratio", ".2f"),
        "missed_per_1000": ("Missed cases per 1,000 patients", ".0f"),
        "false_alarms_per_1000": ("False alarms per 1,000 patients", ".0f"),
    }
    columns = {}
    for name, cents, record in sides:
        figures = operating_figures(study, record)
        cells = {title: format(figures[key], spec) for key, (title, spec) in lines.items()}
        if (total := total_cost(study, cents, record)) is not None and not np.isnan(total):
            cells["Tests and errors, cost per patient"] = study.tariff.show(total)
        columns[name] = {title: cell.replace("inf", "∞") for title, cell in cells.items()}
    return pd.DataFrame(columns).rename_axis("Held out").reset_index()


def outcome_counts(record: HeldOut) -> dict[str, int]:
    """The disease against the rest."""
    pair = record.against_rest()
    order = [pair.positive, 1 - pair.positive]
    names = ("true_positives", "false_negatives", "false_positives", "true_negatives")
    return dict(zip(names, confusion(pair)[np.ix_(order, order)].ravel().tolist(), strict=True))


def two_by_two(study: Study) -> pd.DataFrame:
    panel, disease = picked(study), study.cohort.classes[study.cohort.positive]
    found, missed, alarms, cleared = outcome_counts(panel.validated.held_out).values()
    return pd.DataFrame(
        [("Positive", found, alarms), ("Negative", missed, cleared)],
        columns=[f"{panel.name} says", f"With “{disease}”", f"Without “{disease}”"],
    )
