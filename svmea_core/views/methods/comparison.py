"""How do the published methods do on these patients?"""

from functools import partial
from itertools import cycle, product
from typing import Any

import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.names import counted
from svmea_core.evaluation.metrics import METRIC_NAMES, class_auc
from svmea_core.memo import memoised
from svmea_core.methods.learners import MOST_PAIRED_CLASSES
from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.study.steps.comparison import DEFAULT, DEFAULT_NAME, Entry, compared_metric, entries
from svmea_core.study.steps.svm import effort, orderable
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Headline, Note, Table, View
from svmea_core.views.panels.performance import roc_axes, roc_line
from svmea_core.views.panels.summary import cost_unit, scores_summary
from svmea_core.views.theme import ACCENT, MUTED, escape, styled
from svmea_core.views.words import folds_run, list_tests, points

# Okabe and Ito's colours, less the disease's and the green that is too near the accent.
_COLOURS = ("#E69F00", "#CC79A7", "#56B4E9", MUTED)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def comparison_view(study: Study) -> View:
    if entries(study):
        yield Headline(comparison_headline(study))
        yield Table(methods_table(study), "methods")
        yield Note(" ".join(comparison_notes(study)))


def scores_view(study: Study) -> View:
    yield Chart(partial(scores_chart, study), scores_sentence(study), "scores of the methods")


def curves_view(study: Study) -> View:
    yield Chart(partial(roc_overlay, study), roc_overlay_sentence(study), "ROC of the methods")


def uses_view(study: Study) -> View:
    yield [f"{e.name}. {e.when} {attributes_sentence(study, e)}" for e in entries(study)]


@memoised
def methods_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Method": entry.name,
            f"{METRIC_NAMES[compared_metric(study)]}, held out": str(entry.score),
            "Points over svmea's": "" if entry.key == DEFAULT else points(entry.lead),
            "Tests": len(entry.trial.attributes),
            **({"Cost": study.tariff.show(entry.cost)} if study.tariff.is_money else {}),
            "Time per fit": f"{max(entry.trial.seconds, 0.01):.2f} s",
        }
        for entry in entries(study)
    )


def attributes_sentence(study: Study, entry: Entry) -> str:
    """The tests that a method uses, and what the folds' own choices cost if they differed."""
    names, show = entry.trial.attributes, study.tariff.show
    if len(names) == len(orderable(study)):
        sentence = f"Uses all {counted(len(names), 'test')}."
    else:
        sentence = f"Uses {', '.join(list_tests(names, 12))}."
    if set(entry.fold_costs) != {entry.cost}:
        ends = dict.fromkeys([show(min(entry.fold_costs)), show(max(entry.fold_costs))])
        sentence += f" The folds' own choices came to {' to '.join(ends)}."
    return sentence


def comparison_headline(study: Study) -> str:
    default, *others = entries(study)
    ours = f"{DEFAULT_NAME} ({default.score.value:.1%}, {study.tariff.show(default.cost)})"
    if not others:
        return f"So far there is only {ours}."
    best = max(others, key=lambda entry: (entry.lead.low > 0, entry.score.value))
    if best.lead.value <= 0:
        return f"No method here scores higher than {ours}."
    rival = f"{best.name} ({best.score.value:.1%}, {study.tariff.show(best.cost)})"
    if best.lead.low <= 0:
        return f"{rival} leads, but not clearly, over {ours}."
    return f"{rival} scores clearly higher than {ours}."


def comparison_notes(study: Study) -> list[str]:
    """How the comparison was made, and the short cuts that this table called for."""
    cohort, limits, width = study.cohort, effort(study), len(orderable(study))
    folds = folds_run(entries(study)[-1].trial.held_out)
    notes = [
        f"Every method was fitted in the same {folds}, preprocessing and "
        "selection included, and scored on the patients left out. Brackets give 95% intervals, "
        "with no allowance for comparing many methods. Tests and cost are those of a fit on all "
        "rows; time is on one core."
    ]
    if study.settings.metric != "accuracy":
        notes.append("Every class counts equally in training; the sources count every row equally.")
    if study.settings.metric == "specificity":
        notes.append("Most methods cannot aim for a sensitivity, so balanced accuracy is compared.")
    if len(cohort) > limits.rows:
        notes.append(
            f"The evolutionary methods and the grid search learnt from a sample of at most about "
            f"{limits.rows:,} of the {len(cohort):,} rows, and the other SVMs were tuned on one. "
            "Every row was held out once."
        )
    if width > MOST_ATTRIBUTES:
        notes.append(
            f"Except for the SVMs on all tests, each fit first narrowed the {width:,} attributes "
            f"to the {MOST_ATTRIBUTES} most promising, using its own training rows only."
        )
    if len(cohort.classes) > MOST_PAIRED_CLASSES:
        notes.append("With this many classes the evolutionary SVM sets one against all.")
    return notes


@memoised
def scores_chart(study: Study) -> go.Figure:
    compared = entries(study)
    figure = go.Figure(
        go.Scatter(
            x=[entry.score.value for entry in compared],
            y=[f"{entry.name} · {escape(study.tariff.show(entry.cost))}" for entry in compared],
            error_x={
                "array": [entry.score.high - entry.score.value for entry in compared],
                "arrayminus": [entry.score.value - entry.score.low for entry in compared],
                "color": MUTED,
                "width": 0,
            },
            mode="markers",
            marker={"size": 12, "color": [ACCENT] + [MUTED] * (len(compared) - 1)},
            text=[str(entry.score) for entry in compared],
            hovertemplate="%{y}<br>%{text}<extra></extra>",
        )
    )
    figure.add_vline(compared[0].score.value, line={"color": ACCENT, "dash": "dot", "width": 1})
    title = f"{METRIC_NAMES[compared_metric(study)]}, held out"
    return styled(
        figure,
        height=110 + 30 * len(compared),
        xaxis={"title": title, "tickformat": ".0%"},
        yaxis={"type": "category", "autorange": "reversed"},
    )


def scores_sentence(study: Study) -> str:
    scores = [entry.score.value for entry in entries(study)]
    return (
        f"The scores run from {min(scores):.1%} to {max(scores):.1%}. Each line is a 95% interval, "
        "and the dotted one marks svmea's recommended panel."
    )


@memoised
def roc_overlay(study: Study) -> go.Figure:
    default, *others = entries(study)
    positive = study.cohort.positive
    lines = [roc_line(default.trial.held_out, positive, default.name, ACCENT).update(line_width=4)]
    for entry, (dash, colour) in zip(others, cycle(product(_DASHES, _COLOURS)), strict=False):
        line = roc_line(entry.trial.held_out, positive, entry.name, colour)
        lines.append(line.update(line_dash=dash))
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    return roc_axes(go.Figure(lines)).update_layout(height=500, legend=legend)


@memoised
def roc_overlay_sentence(study: Study) -> str:
    cohort = study.cohort
    disease = cohort.classes[cohort.positive]
    areas = {entry.name: class_auc(entry.trial.held_out).value for entry in entries(study)}
    best = max(areas, key=areas.__getitem__)
    return (
        f"The nearer a curve runs to the top left, the better it tells “{disease}” from the rest. "
        f"The areas run from {min(areas.values()):.0%} to {areas[best]:.0%} ({best})."
    )


def comparison_summary(study: Study) -> dict[str, Any]:
    """What `svmea compare --json` prints. Scores are held-out fractions.

    Parameters
    ----------
    study : Study
        With the results of `comparison_steps`.

    Returns
    -------
    dict
        Its `methods` begin with the recommended panel.
    """
    return {
        "metric": compared_metric(study),
        "seed": study.settings.seed,
        "cost_unit": cost_unit(study),
        "notices": [*study.data.notices, *study.tariff.notices, *comparison_notes(study)],
        "methods": [
            {
                "key": entry.key,
                "name": entry.name,
                "when": entry.when,
                **entry.score.plain("score"),
                "over_default": None if entry.key == DEFAULT else entry.lead.plain("score"),
                "metrics": scores_summary(entry.trial.held_out),
                "attributes": list(entry.trial.attributes),
                "cost": entry.cost / 100,
                "fold_costs": [cost / 100 for cost in entry.fold_costs],
                "seconds": entry.trial.seconds,
            }
            for entry in entries(study)
        ],
    }
