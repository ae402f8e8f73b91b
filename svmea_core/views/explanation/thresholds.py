"""At which values does an attribute's vote pass from one prototype to another?"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go
lazy from plotly.subplots import make_subplots

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.memo import memoised
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.stability import Variation, variation
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Heading, Table, View
from svmea_core.views.explanation.prototypes import prototype_names
from svmea_core.views.theme import MUTED, brief, class_colours, escape, styled, translucent

MOST_VARIED = 50
ONE_VOTE = (
    "A turning point is one vote in a sum, not a rule by itself: "
    "the other attributes can outvote it."
)
SHOWN_AT_FIRST = 4
_BINS = 24
_MOST_CATEGORIES = 8
_ROW_HEIGHT = 266
_ROW_GAP = 126


def thresholds_view(study: Study, pair: tuple[int, int], shown: Sequence[int]) -> View:
    """Two prototypes side by side, on the attributes in `shown`."""
    extracted, cohort = study[PROTOTYPES], study.cohort
    if shown:
        yield Chart(
            partial(thresholds_chart, extracted, cohort, pair, tuple(shown)),
            thresholds_sentence(extracted, pair, cohort.classes, shown[0]),
            "thresholds",
        )
    yield Heading("How the votes vary")
    yield (
        "Each fold rebuilt the panel, the SVM and the prototypes without some of the patients. "
        "Trust a vote that most folds repeat."
    )
    varied = variation(extracted, cohort, pair)
    yield Table(variation_table(extracted, varied, pair, cohort.classes), "votes")


def parting(study: Study, pair: tuple[int, int]) -> list[int]:
    """The attributes that both prototypes hold, first those that matter most between them."""
    model, order = study[PROTOTYPES].model, study[PROTOTYPES].ranking
    if len(study.cohort.classes) > 2:
        order = np.argsort(-model.shares_between(model.values[[pair[0]]], *pair)[0], kind="stable")
    return [j for j in order.tolist() if model.cares[pair, j].all()]


def votes(model: PrototypeModel, pair: tuple[int, int], classes: Sequence[str]) -> list[str]:
    """Per attribute, which of its values favour the first prototype of the pair over the second."""
    name = prototype_names(model, classes)[pair[0]]
    said, holding = [], model.cares[list(pair)].sum(axis=0)
    for attribute, (own, other), turn, held in zip(
        model.attributes,
        model.values[list(pair)].T,
        model.turning_points(*pair),
        holding,
        strict=True,
    ):
        if held < 2:
            said.append("Held by only one of the two" if held else "Held by neither")
        elif attribute.categorical and own != other:
            said.append(f"“{attribute.show(own)}” favours {name}")
        elif np.isnan(turn):
            said.append("Favours neither")
        else:
            # Rounded away from the first prototype, the statement holds for every recorded value.
            side, outwards = ("Above", math.floor) if own > other else ("Below", math.ceil)
            step = 10**attribute.decimals
            point = outwards(round(turn * step, 6)) / step
            said.append(f"{side} {attribute.show(point)} favours {name}")
    return said


def variation_table(
    extracted: Extracted, varied: Variation, pair: tuple[int, int], classes: Sequence[str]
) -> pd.DataFrame:
    """Each attribute's vote between two prototypes, and the same in the folds."""
    model, rows = extracted.model, []
    said, (own, other) = votes(model, pair, classes), model.values[list(pair)]
    for j in extracted.ranking[:MOST_VARIED]:
        attribute, (first, second) = model.attributes[j], varied.values[:, :, j].T
        if attribute.categorical and own[j] != other[j]:
            alike = (first == own[j]) & (second != own[j])
        elif attribute.categorical:
            alike = first == second
        else:
            alike = np.sign(first - second) == np.sign(own[j] - other[j])
        turns = varied.turning_points[alike, j]
        turns = np.sort(turns[~np.isnan(turns)])
        reach = " to ".join(dict.fromkeys(map(attribute.show, [*turns[:1], *turns[-1:]])))
        using = (~np.isnan(first)).sum()
        rows.append((attribute.name, said[j], f"{using} of {len(first)}", f"{alike.sum()}", reach))
    columns = ["Attribute", "Vote", "Folds using it", "Voting alike", "Their turning points"]
    return pd.DataFrame(rows, columns=columns)


def thresholds_sentence(
    extracted: Extracted, pair: tuple[int, int], classes: Sequence[str], attribute: int
) -> str:
    model = extracted.model
    return (
        "Diamonds mark each prototype's value over the patients of its class, and a dashed line "
        f"the turning point between them. {model.names[attribute]}: "
        f"{_uncapitalised(votes(model, pair, classes)[attribute])}. {ONE_VOTE}"
    )


def _uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:]


@memoised
def thresholds_chart(
    extracted: Extracted, cohort: Cohort, pair: tuple[int, int], shown: tuple[int, ...]
) -> go.Figure:
    """Two prototypes over histograms of their classes, one plot per attribute in `shown`."""
    model = extracted.model
    columns = min(len(shown), 2)
    rows = -(-len(shown) // columns)
    said, turns = votes(model, pair, cohort.classes), model.turning_points(*pair)
    titles = [
        f"<b>{brief(model.names[j])}</b><br>"
        + brief(said[j], 70).replace(" favours ", " favours<br>", 1)
        for j in shown
    ]
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=titles,
        vertical_spacing=_ROW_GAP / (_ROW_HEIGHT * rows),
        horizontal_spacing=0.08,
    )
    figure.update_annotations(font_size=13, yshift=4)
    names, colours = prototype_names(model, cohort.classes), class_colours(cohort)
    labels, positions = model.labels[list(pair)], cohort.positions(model.names)

    for place, index in enumerate(shown):
        cell = {"row": place // columns + 1, "col": place % columns + 1}
        attribute, held = model.attributes[index], model.values[list(pair), index]
        samples = [cohort.values[cohort.labels == label, positions[index]] for label in labels]
        samples = [sample[~np.isnan(sample)] for sample in samples]
        if attribute.categorical:
            kept, shares = _category_shares(attribute, samples, held)
            x, marks = np.arange(len(kept)), np.searchsorted(kept, held) + np.array([-0.2, 0.2])
            ticks = [brief(attribute.categories[code], 24) for code in kept]
            figure.update_xaxes(tickvals=x, ticktext=ticks, **cell)
        else:
            (x, shares), marks = _histograms(attribute, samples, held), held
        top = max(shares.max(), 0.01)

        for side, (prototype, label) in enumerate(zip(pair, labels, strict=True)):
            colour = colours[label]
            patients = {
                "name": f"Patients: {escape(cohort.classes[label])}",
                "legendgroup": f"patients {side}",
                "showlegend": place == 0,
                "hovertemplate": "%{y:.0%}",
            }
            figure.add_trace(_spread(attribute, x, shares[side], colour).update(patients), **cell)
            figure.add_scatter(
                x=[marks[side]],
                y=[top * (1.3 - 0.17 * side)],
                text=["" if attribute.categorical else f"{held[side]:.{attribute.decimals}f}"],
                mode="markers+text",
                textposition="middle right" if held[side] >= held[1 - side] else "middle left",
                cliponaxis=False,
                marker={"color": colour, "symbol": "diamond", "size": 13},
                name=f"Prototype: {escape(names[prototype])}",
                legendgroup=f"prototype {side}",
                showlegend=place == 0,
                hovertemplate=escape(attribute.show(held[side])),
                **cell,
            )
        if not np.isnan(turns[index]):
            figure.add_scatter(
                x=[turns[index]] * 2,
                y=[0, top * 1.42],
                mode="lines",
                line={"color": MUTED, "dash": "dash", "width": 2},
                showlegend=False,
                hoverinfo="skip",
                **cell,
            )
        figure.update_yaxes(range=[0, top * 1.42], **cell)

    figure.update_yaxes(tickformat=".0%", showgrid=False, nticks=4)
    figure.update_yaxes(title={"text": "Patients", "font_size": 12}, col=1)
    return styled(
        figure,
        height=_ROW_HEIGHT * rows + 50,
        margin={"t": 135, "r": 30},
        legend={"yref": "container", "y": 0.995, "yanchor": "top", "traceorder": "normal"},
    )


def _spread(
    attribute: Attribute, x: np.ndarray, shares: np.ndarray, colour: str
) -> go.Bar | go.Scatter:
    """One class's distribution: bars for categories, else an outline over the bins' edges."""
    fill = translucent(colour, 0.25)
    if attribute.categorical:
        return go.Bar(x=x, y=shares, marker={"color": fill, "line": {"color": colour, "width": 1}})
    line = {"color": colour, "width": 1, "shape": "hv"}
    return go.Scatter(
        x=x, y=np.append(shares, 0), mode="lines", line=line, fill="tozeroy", fillcolor=fill
    )


def _histograms(
    attribute: Attribute, samples: list[np.ndarray], held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Bin edges and each class's shares, without the far tails that would squash the rest."""
    ends = [np.quantile(each, [0.01, 0.99], method="nearest") for each in samples if len(each)]
    reach = np.concatenate([held, *ends])
    # A bin holds a whole number of recordable values, or the outline would look like a comb.
    step = 10.0**-attribute.decimals
    width = step * max(np.ceil(np.ptp(reach) / step / _BINS), 1)
    edges = reach.min() - step / 2 + width * np.arange((np.ptp(reach) + step / 2) // width + 2)
    return edges, np.array([np.histogram(each, edges)[0] / max(len(each), 1) for each in samples])


def _category_shares(
    attribute: Attribute, samples: list[np.ndarray], held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The commonest categories and those held, with each class's shares of them."""
    count = len(attribute.categories)
    shares = np.array(
        [np.bincount(each.astype(int), minlength=count) / max(len(each), 1) for each in samples]
    )
    kept = np.union1d(np.argsort(-shares.sum(axis=0))[:_MOST_CATEGORIES], held.astype(int))
    return kept, shares[:, kept]
