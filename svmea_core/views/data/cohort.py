"""Who are the patients, and how do the classes differ?"""

from collections.abc import Sequence
from functools import partial

import numpy as np
lazy import plotly.graph_objects as go

from svmea_core.data.cohort import Cohort
from svmea_core.data.cohort_table import TABLE_ONE_NOTE, table_one
from svmea_core.data.dataset import Dataset
from svmea_core.data.names import counted, listed
from svmea_core.data.profile import Distribution, distribution, missing_by_class, most_different
from svmea_core.memo import memoised
from svmea_core.study.study import Study
from svmea_core.views.blocks import Block, Chart, Heading, Note, Row, Table, View
from svmea_core.views.theme import class_colours, escape, styled, translucent

MOST_MISSING_SHOWN = 10


def cohort_view(study: Study) -> View:
    data, cohort = study.data, study.cohort
    yield (
        f"The table has {counted(data.flow[0].rows, 'row')}. The analysis used "
        f"{data.size}, with "
        f"{counted(len(cohort.names), 'attribute')}. The diagnosis is “{data.choices.target}”, "
        f"and the disease is “{cohort.classes[cohort.positive]}” "
        f"({counted(cohort.counts[cohort.positive], 'row')})."
    )
    yield Note(TABLE_ONE_NOTE)
    yield Table(table_one(data), "table 1")


def classes_view(data: Dataset) -> View:
    cohort = data.cohort
    ill = cohort.counts[cohort.positive]
    sentence = (
        f"{ill:,} of {len(cohort):,} rows ({ill / len(cohort):.0%}) have the diagnosis "
        f"“{cohort.classes[cohort.positive]}”. The classes differ most in "
        f"{listed(most_different(data)[:3])}."
    )
    yield Chart(partial(class_counts_chart, data), sentence, "classes")


def contrasts_view(data: Dataset, names: Sequence[str]) -> View:
    cells: list[list[Block]] = []
    for number, name in enumerate(names, 1):
        sentence = _contrast(data.cohort, _distribution(data, name))
        chart = Chart(partial(distribution_chart, data, name), sentence, f"distribution {number}")
        cells.append([Heading(name), chart])
    for first in range(0, len(cells), 2):
        yield Row(cells[first : first + 2], boxed=True)


def gaps_view(data: Dataset) -> View:
    cohort, totals = data.cohort, _missing(data).sum(axis=0)
    if not totals.any():
        yield "No attribute has a missing value."
        return
    sentence = (
        f"Values are missing in {counted(int(np.count_nonzero(totals)), 'attribute')}, most often "
        f"in “{cohort.names[totals.argmax()]}” ({totals.max():,} of {len(cohort):,} rows). "
        "These patients are kept."
    )
    yield Chart(partial(missing_chart, data), sentence, "missing values")


@memoised
def _distribution(data: Dataset, name: str) -> Distribution:
    return distribution(data.cohort, name)


@memoised
def _missing(data: Dataset) -> np.ndarray:
    return missing_by_class(data.cohort)


@memoised
def class_counts_chart(data: Dataset) -> go.Figure:
    cohort, counts = data.cohort, data.cohort.counts
    shares = counts / len(cohort)
    bars = go.Bar(
        x=counts,
        y=[escape(name) for name in cohort.classes],
        orientation="h",
        marker_color=class_colours(cohort),
        text=[f"{count:,} ({share:.0%})" for count, share in zip(counts, shares, strict=True)],
        textposition="outside",
        hoverinfo="skip",
    )
    return styled(
        go.Figure(bars),
        height=60 + 40 * len(counts),
        xaxis={"visible": False, "range": [0, counts.max() * 1.3]},
        yaxis={"type": "category", "autorange": "reversed"},
        margin={"t": 10},
    )


@memoised
def missing_chart(data: Dataset) -> go.Figure:
    """The attributes with the most gaps, by class."""
    cohort, missing = data.cohort, _missing(data)
    totals = missing.sum(axis=0)
    shown = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), MOST_MISSING_SHOWN)]
    names, counts = [cohort.names[column] for column in shown], missing[:, shown]
    figure = _class_bars(cohort, names, counts / cohort.counts[:, None], counts)
    figure.update_xaxes(title="Share of the class with no value")
    return figure.update_layout(height=110 + len(shown) * min(14 * len(cohort.classes), 60))


@memoised
def distribution_chart(data: Dataset, name: str) -> go.Figure:
    cohort, spread = data.cohort, _distribution(data, name)
    if not spread.attribute.categorical:
        return _histogram(cohort, spread)
    categories = list(spread.attribute.categories)
    figure = _class_bars(cohort, categories, spread.shares, spread.counts)
    figure.update_xaxes(title="Share of the class")
    return figure.update_layout(height=max(260, 100 + 22 * len(categories)))


def _class_bars(
    cohort: Cohort, labels: list[str], shares: np.ndarray, counts: np.ndarray
) -> go.Figure:
    bars = [
        go.Bar(
            x=shares[label],
            y=[escape(text) for text in labels],
            customdata=counts[label],
            name=escape(name),
            orientation="h",
            marker_color=colour,
            hovertemplate="%{y}: %{x:.0%} (n = %{customdata:,})",
        )
        for label, (name, colour) in enumerate(
            zip(cohort.classes, class_colours(cohort), strict=True)
        )
    ]
    return styled(
        go.Figure(bars),
        xaxis={"tickformat": ".1~%", "showgrid": True},
        yaxis={"type": "category", "autorange": "reversed"},
    )


def _histogram(cohort: Cohort, spread: Distribution) -> go.Figure:
    # Shift by half the recorded precision, so that a whole number stands over its own tick.
    edges = spread.edges - 10.0**-spread.attribute.decimals / 2
    figure = go.Figure()
    for name, colour, shares in zip(
        cohort.classes, class_colours(cohort), spread.shares, strict=True
    ):
        figure.add_scatter(
            x=edges,
            y=np.append(shares, shares[-1]),
            name=escape(name),
            mode="lines",
            line={"shape": "hv", "color": colour, "width": 2},
            fill="tozeroy",
            fillcolor=translucent(colour, 0.2),
            hovertemplate="%{y:.0%} of the class",
        )
    far = f"; the end bins include {counted(spread.outliers, 'outlier')}" if spread.outliers else ""
    return styled(
        figure,
        height=260,
        xaxis={"title": escape(spread.attribute.name) + far},
        yaxis={"title": "Share of the class", "tickformat": ".0%"},
    )


def _contrast(cohort: Cohort, spread: Distribution) -> str:
    """The disease beside the class that it differs from most."""
    ill, shares, attribute = cohort.positive, spread.shares, spread.attribute
    recorded = spread.counts.sum(axis=1) > 0
    others = [label for label in np.flatnonzero(recorded) if label != ill]
    if not (recorded[ill] and others):
        return "Too few classes have a recorded value to compare them."
    other = max(others, key=lambda label: np.abs(shares[label] - shares[ill]).sum())
    disease, rest = cohort.classes[ill], cohort.classes[other]
    if attribute.categorical:
        top = int(np.argmax(shares[ill] - shares[other]))
        return (
            f"“{attribute.categories[top]}” in {shares[ill, top]:.0%} with “{disease}”, "
            f"against {shares[other, top]:.0%} with “{rest}”."
        )
    return (
        f"Median {attribute.show(spread.medians[ill])} with “{disease}”, "
        f"against {attribute.show(spread.medians[other])} with “{rest}”."
    )
