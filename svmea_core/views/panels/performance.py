"""How well does the picked panel diagnose patients that it has not seen?"""

from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.curves import roc
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, confusion, estimate
from svmea_core.memo import memoised
from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.study.panels import Panel, all_tests, picked
from svmea_core.study.steps.svm import effort, orderable
from svmea_core.study.study import Study
from svmea_core.svm.fitting import INNER_ROWS, MOST_ROWS, ROWS_PER_ATTRIBUTE
from svmea_core.views.blocks import (
    Caution,
    Chart,
    Figures,
    Folded,
    Heading,
    Headline,
    Note,
    Table,
    View,
    side_by_side,
)
from svmea_core.views.panels.cautions import cautions
from svmea_core.views.theme import ACCENT, MUTED, class_colours, escape, styled, translucent
from svmea_core.views.words import folds_run, list_tests, metric_name, metric_title, percent

MOST_CURVES = 8
FLATTERED = "Both charts are of these very tests, which their choice on these patients flatters."
MEANINGS: dict[Metric, str] = {
    "balanced_accuracy": "The share diagnosed correctly in each class, averaged over the classes.",
    "accuracy": "The share of all patients diagnosed correctly.",
    "sensitivity": "The share of patients with the disease whom the model finds.",
    "specificity": "The share of patients without the disease whom the model clears.",
    "auc": "How well the probabilities rank patients: 50% is guessing and 100% is perfect.",
}


def headline_view(study: Study) -> View:
    yield Headline(headline(study, picked(study)))
    yield from map(Caution, cautions(study, picked(study)))


def performance_view(study: Study) -> View:
    cohort, panel = study.cohort, picked(study)
    record = panel.own.held_out
    yield from headline_view(study)
    yield Figures([(metric_title(study, m), panel.figure(m), MEANINGS[m]) for m in METRIC_NAMES])
    charts = (
        Chart(
            partial(confusion_chart, record, cohort),
            confusion_sentence(record, cohort),
            "confusion",
        ),
        Chart(partial(roc_chart, record, cohort), roc_sentence(record), "ROC"),
    )
    yield from charts if len(cohort.classes) > 5 else [side_by_side(*charts)]
    if panel.flattered:
        yield Note(FLATTERED)
    yield Folded("Its tests, its threshold and how it was measured", partial(_detail, study), "svm")


def _detail(study: Study) -> View:
    panel = picked(study)
    yield f"Its tests: {', '.join(list_tests(panel.names, 30))}."
    yield threshold_sentence(study, panel)
    if len(study.cohort.classes) > 2:
        yield Heading("Each class against the rest")
        yield Table(class_table(study, panel), "classes")
        if panel.flattered:
            yield Note("The choice of tests flatters this table, as it does the charts.")
    yield method_note(study, panel)


def method_note(study: Study, panel: Panel) -> Note:
    return Note(" ".join([validation_note(study, panel), *scale_notes(study)]))


def headline(study: Study, panel: Panel) -> str:
    """The panel's score and cost beside those of all tests."""
    whole, show, money = all_tests(study), study.tariff.show, study.tariff.is_money
    verb, spent = "reach" if panel.whole else "reaches", "for" if money else "with"
    reaches = f"{panel.name} {verb} {panel.score.value:.1%} {metric_name(study)} {spent} "
    reaches += show(panel.cost)
    if len(panel.names) == len(whole.names):
        return f"{reaches}."
    against = f"for all tests ({show(whole.cost)})" if money else f"with all {show(whole.cost)}"
    return f"{reaches}, against {whole.score.value:.1%} {against}."


def threshold_sentence(study: Study, panel: Panel) -> str:
    cohort, model = study.cohort, panel.validated.model
    sentence = "A patient gets the class whose probability is highest relative to its threshold."
    if len(model.thresholds) == 2:
        sentence = (
            f"A patient is called “{cohort.classes[cohort.positive]}” when the calibrated "
            f"probability is above {percent(model.thresholds[cohort.positive])}."
        )
    if model.prevalence is None:
        return sentence
    return f"Probabilities hold at the stated prevalence, {100 * model.prevalence:g}%. {sentence}"


def validation_note(study: Study, panel: Panel) -> str:
    folds, intervals = folds_run(panel.validated.held_out), "Ranges are 95% intervals."
    if panel.nested is None:
        return (
            "Every figure comes from patients that the model never saw: preprocessing, tuning and "
            f"the threshold were repeated in each of {folds}. {intervals}"
        )
    note = (
        f"Scores come from patients that the search never saw. The whole search was repeated in "
        f"each of {folds}, and each fold was scored with its own best panel within this cost."
    )
    if panel.offer is None:
        note += " Any change that you made to the panel was made to each fold's too."
    if panel.flattered:
        own, nested = (estimate(each.held_out, panel.metric) for each in (panel.own, panel.nested))
        same = sum(model.names == panel.names for model in panel.nested.fold_models)
        note += (
            f" That gave {nested.value:.1%}; {same} of the {len(panel.nested.fold_models)} folds "
            f"had exactly these tests. With these tests in every fold the score is "
            f"{own.value:.1%}, which their selection flatters, so it only serves as a ceiling."
        )
    if panel.offer and panel.offer.own:
        note += " The front's scores are levelled so that none falls as the price rises."
    return f"{note} {intervals}"


def scale_notes(study: Study) -> list[str]:
    """The short cuts that a large or wide table called for."""
    rows, width, notes = len(study.cohort), len(orderable(study)), []
    if rows > effort(study).rows:
        notes.append(
            f"Tuning and the search used a sample of {effort(study).rows:,} of the {rows:,} rows "
            "that keeps rare classes. Every row was held out once."
        )
    if rows > INNER_ROWS:
        notes.append(
            f"Each final model was fitted on at most {ROWS_PER_ATTRIBUTE:,} rows per test, and on "
            f"{INNER_ROWS:,} to {min(rows, MOST_ROWS):,} in all."
        )
    if width > MOST_ATTRIBUTES:
        notes.append(
            f"Each search first narrowed the {width:,} attributes to at most {MOST_ATTRIBUTES} "
            "promising ones, using its own training rows only."
        )
    return notes


def class_table(study: Study, panel: Panel) -> pd.DataFrame:
    """Each class against the rest."""
    held_out, rows = panel.own.held_out, []
    for label, name in enumerate(study.cohort.classes):
        about = held_out.about(label)
        rows.append(
            {
                "Class": name,
                "Rows": int(study.cohort.counts[label]),
                "Sensitivity": str(estimate(about, "sensitivity")),
                "Specificity": str(estimate(about, "specificity")),
                "Threshold": percent(panel.validated.model.thresholds[label]),
            }
        )
    return pd.DataFrame(rows)


@memoised
def confusion_chart(held_out: HeldOut, cohort: Cohort) -> go.Figure:
    counts = confusion(held_out)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [escape(name) for name in cohort.classes]
    cell = "%{text:,}<br>%{z:.0%}" if len(names) <= 5 else "%{text:,}"
    heatmap = go.Heatmap(
        z=shares,
        x=names,
        y=names,
        text=counts,
        texttemplate=cell if len(names) <= 20 else "",
        textfont={"size": 15 if len(names) <= 3 else 11, "color": "#10242B"},
        colorscale=[[0, "#EEF4F5"], [1, "#5CC0C7"]],
        zmin=0,
        zmax=1,
        xgap=3,
        ygap=3,
        showscale=False,
        hovertemplate="%{text:,} with %{y} were called %{x}<extra></extra>",
    )
    return styled(
        go.Figure(heatmap),
        height=max(340, 22 * len(names), 90 * min(len(names), 5)),
        xaxis={"title": "The model said", "type": "category", "showgrid": False},
        yaxis={
            "title": "True diagnosis",
            "type": "category",
            "autorange": "reversed",
            "showgrid": False,
        },
    )


def confusion_sentence(held_out: HeldOut, cohort: Cohort) -> str:
    ill, called = held_out.labels == cohort.positive, held_out.predictions == cohort.positive
    return (
        f"The model found {held_out.count(ill & called):,} of the {held_out.count(ill):,} cases of "
        f"“{cohort.classes[cohort.positive]}” and raised a false alarm in "
        f"{held_out.count(~ill & called):,} of the other {held_out.count(~ill):,}."
    )


def roc_axes(figure: go.Figure) -> go.Figure:
    """The frame of any ROC chart, with the diagonal of guessing."""
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": MUTED, "dash": "dot"})
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    return styled(
        figure,
        height=340,
        xaxis={"title": "False alarms (1 − specificity)", **axis},
        yaxis={"title": "Cases found (sensitivity)", **axis},
    )


def roc_line(held_out: HeldOut, label: int, name: str, colour: str) -> go.Scatter:
    false_alarms, found = roc(held_out, label)
    return go.Scatter(
        x=false_alarms,
        y=found,
        mode="lines",
        name=escape(name),
        line={"color": colour, "width": 2},
        hovertemplate="%{y:.0%} found, %{x:.0%} false alarms",
    )


@memoised
def roc_chart(held_out: HeldOut, cohort: Cohort) -> go.Figure:
    """The disease against the rest, and with a few classes each of the others too."""
    colours, k = class_colours(cohort), len(cohort.classes)
    labels = range(k) if 2 < k <= MOST_CURVES else [cohort.positive]
    figure = go.Figure([roc_line(held_out, c, cohort.classes[c], colours[c]) for c in labels])
    figure.add_scatter(
        x=[1 - estimate(held_out, "specificity").value],
        y=[estimate(held_out, "sensitivity").value],
        mode="markers",
        name="Threshold in use",
        marker={
            "color": ACCENT,
            "size": 12,
            "line": {"color": translucent(ACCENT, 0.3), "width": 6},
        },
        hovertemplate="%{y:.0%} found, %{x:.0%} false alarms",
    )
    return roc_axes(figure)


def roc_sentence(held_out: HeldOut) -> str:
    area = estimate(held_out, "auc").value
    if held_out.n_classes == 2:
        return (
            "Given one patient with the disease and one without, the model gives the right one "
            f"the higher probability {area:.0%} of the time (the AUC)."
        )
    return (
        "Given one patient of a class and one of any other, the model gives the right one the "
        f"higher probability {area:.0%} of the time on average (the AUC)."
    )
