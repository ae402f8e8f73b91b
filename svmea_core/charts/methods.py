"""Methods side by side, and attribute frequency beside information gain."""

from itertools import cycle, product

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from svmea_core.charts.performance import roc_axes, roc_line
from svmea_core.charts.theme import ACCENT, MUTED, escape, styled
from svmea_core.evaluation.metrics import METRIC_NAMES, auc
from svmea_core.memo import memoised
from svmea_core.study.steps.comparison import compared_metric, entries
from svmea_core.study.steps.frequent_tests import frequency_table
from svmea_core.study.steps.front import FRONT
from svmea_core.study.study import Study

MOST_BARS = 25
# Okabe and Ito's colours, less the disease's and the green that is too near the accent.
_COLOURS = ("#E69F00", "#CC79A7", "#56B4E9", MUTED)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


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
    ill, disease = cohort.labels == cohort.positive, cohort.classes[cohort.positive]
    areas = {
        entry.name: auc(entry.trial.held_out.probabilities[:, cohort.positive], ill).value
        for entry in entries(study)
    }
    best = max(areas, key=areas.__getitem__)
    return (
        f"The nearer a curve runs to the top left, the better it tells “{disease}” from the rest. "
        f"The areas run from {min(areas.values()):.0%} to {areas[best]:.0%} ({best})."
    )


@memoised
def frequency_chart(study: Study) -> go.Figure:
    table = frequency_table(study)
    # A test that says much alone and is in no panel is as telling as a frequent one.
    notable = table.index[: MOST_BARS - 5].union(table.iloc[:, 2].nlargest(5).index)
    names, counts, gains = (column for _, column in table.loc[notable].items())
    titles = f"Panels it is in, of {len(study[FRONT].offers)}", "Information gain alone (bits)"
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    for column, (values, colour) in enumerate([(counts, ACCENT), (gains, MUTED)], 1):
        figure.add_bar(
            x=values,
            y=names.map(escape),
            orientation="h",
            marker_color=colour,
            hovertemplate="%{y}: %{x:.3~g}<extra></extra>",
            row=1,
            col=column,
        )
        figure.update_xaxes(title=titles[column - 1], col=column)
    figure.update_yaxes(type="category", autorange="reversed")
    return styled(figure, height=110 + 24 * len(names), showlegend=False)


def frequency_sentence(study: Study) -> str:
    table = frequency_table(study)
    commonest, (best, count, _) = table.iloc[0, 0], table.loc[table.iloc[:, 2].idxmax()]
    if best == commonest:
        return (
            f"No test is in more panels than “{best}”, or says more about the diagnosis by itself."
        )
    return (
        f"No test is in more panels than “{commonest}”. “{best}” says most about the diagnosis by "
        f"itself and is in {count} of {len(study[FRONT].offers)}: a panel also weighs what a test "
        "costs and what the others already say."
    )
