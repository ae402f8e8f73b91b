"""Which values could the prototypes do without, and at what cost?"""

from functools import partial

import numpy as np
lazy import plotly.graph_objects as go

from svmea_core.data.cohort import Cohort
from svmea_core.data.names import counted, listed
from svmea_core.memo import memoised
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.pruning import TOLERANCE
from svmea_core.prototypes.pruning_curve import Pruning
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Note, View
from svmea_core.views.explanation.importance import MOST_BARS
from svmea_core.views.explanation.prototypes import prototype_names
from svmea_core.views.theme import (
    ACCENT,
    MUTED,
    brief,
    class_colours,
    lines_axis,
    styled,
    translucent,
)

MOST_PROTOTYPES = 8
_SYMBOLS = ("diamond", "square", "circle")  # for a class's first, second and third prototype


def pruning_view(study: Study, pruning: Pruning) -> View:
    """What the study's level of pruning costs, and what it leaves."""
    extracted, cohort = study[PROTOTYPES], study.cohort
    model, position = extracted.model, _position(pruning, extracted.level)
    sentence = pruning_sentence(pruning, position, model.cares.size)
    yield Chart(partial(pruning_chart, pruning, position), sentence, "pruning")
    draw = partial(remaining_chart, extracted, cohort)
    yield Chart(draw, remaining_sentence(model), "remaining values")
    if len(model.labels) > MOST_PROTOTYPES or len(model.names) > MOST_BARS:
        yield Note(
            f"At most {MOST_PROTOTYPES} prototypes and {MOST_BARS} attributes are drawn. "
            "The table of every value has them all."
        )


def _position(pruning: Pruning, level: float) -> int:
    """The place in `pruning.levels` that is nearest to this level."""
    return int(np.abs(pruning.levels - level).argmin())


def suggestion_view(pruning: Pruning) -> View:
    yield (
        "Pruning drops the values in which a prototype hardly differs from the others. "
        "The card, the patients' pyramids, the report and shared files follow it. "
        + suggestion_sentence(pruning)
    )


def suggestion_sentence(pruning: Pruning) -> str:
    loss = f"{100 * TOLERANCE:g} point of fidelity on the training rows"
    if not pruning.suggested:
        return f"No pruning is suggested: no level drops a value for less than {loss}."
    return (
        f"Level {pruning.levels[pruning.suggested]:g}% is suggested: it drops most for at most "
        f"{loss}. Applied within each fold, that rule keeps {pruning.suggested_fidelity:.1%} "
        "fidelity on unseen patients."
    )


def pruning_sentence(pruning: Pruning, position: int, values: int) -> str:
    if not position:
        return (
            f"Unpruned, fidelity is {pruning.fidelity[0]:.1%} and accuracy "
            f"{pruning.accuracy[0]:.1%} on {pruning.rows:,} unseen patients. The lines show what "
            "each level would cost."
        )
    return (
        f"At level {pruning.levels[position]:g}%, {pruning.dropped[position]:,} of "
        f"{counted(values, 'value')} are dropped. On {pruning.rows:,} unseen patients, "
        f"fidelity is {pruning.fidelity[position]:.1%} and accuracy "
        f"{pruning.accuracy[position]:.1%}, against {pruning.fidelity[0]:.1%} and "
        f"{pruning.accuracy[0]:.1%} unpruned."
    )


def remaining_sentence(pruned: PrototypeModel) -> str:
    """`pruned` is the model at some level of pruning."""
    gone = [name for name, used in zip(pruned.names, pruned.used, strict=True) if not used]
    left = f"{len(pruned.names) - len(gone):,} of {counted(len(pruned.names), 'attribute')}"
    dropped = f" None cares about {listed(gone, 5)}." if gone else ""
    return f"The prototypes still hold values for {left}.{dropped}"


def line_places(model: PrototypeModel, values: np.ndarray, shown: list[int]) -> np.ndarray:
    """Where values lie between 0 and 1, with an attribute's categories evenly spaced."""
    spans = [max(len(model.attributes[index].categories) - 1, 1) for index in shown]
    return model.scale.places(values)[:, shown] / spans


@memoised
def pruning_chart(pruning: Pruning, position: int) -> go.Figure:
    """Held-out accuracy and fidelity, and the values dropped, against the level."""
    levels = pruning.levels
    dropped = go.Scatter(
        x=levels,
        y=pruning.dropped,
        name="Values dropped",
        yaxis="y2",
        mode="lines",
        line={"color": MUTED, "shape": "hv", "width": 1},
        fill="tozeroy",
        fillcolor=translucent(MUTED, 0.2),
    )
    scores = [
        go.Scatter(x=levels, y=y, name=name, mode="lines", line={"color": ACCENT, "dash": dash})
        for name, y, dash in (
            ("Fidelity", pruning.fidelity, "solid"),
            ("Accuracy", pruning.accuracy, "dot"),
        )
    ]
    level = {"x0": levels[position], "x1": levels[position], "y0": 0, "y1": 1, "yref": "paper"}
    return styled(
        go.Figure([*scores, dropped]),
        height=400,
        hovermode="x unified",
        shapes=[{"type": "line", **level, "line": {"color": MUTED, "dash": "dash"}}],
        xaxis={"title": "Pruning level", "ticksuffix": "%", "anchor": "y2"},
        yaxis={"title": "Held out", "tickformat": ".0%", "domain": [0.36, 1]},
        yaxis2={"title": "Dropped", "domain": [0, 0.28], "rangemode": "tozero", "automargin": True},
    )


@memoised
def remaining_chart(extracted: Extracted, cohort: Cohort) -> go.Figure:
    """The values that survive, for the leading attributes and the most used prototypes."""
    model = extracted.model
    shown = [j for j in extracted.ranking if model.cares[:, j].any()][:MOST_BARS]
    drawn = np.sort(np.argsort(-extracted.covered, kind="stable")[:MOST_PROTOTYPES])
    every = np.where(model.cares[:, shown], line_places(model, model.values, shown), np.nan)
    names, colours = prototype_names(model, cohort.classes), class_colours(cohort)
    offsets, traces = np.linspace(-0.25, 0.25, len(drawn)), []
    for k, offset in zip(drawn, offsets, strict=True):
        label, places = model.labels[k], every[k]
        symbol = _SYMBOLS[(model.labels[:k] == label).sum()]
        trace = go.Scatter(
            x=places,
            y=np.arange(len(shown)) + offset * (len(drawn) > 2),
            mode="markers+text" if len(drawn) <= 4 else "markers",
            text=[brief(model.attributes[j].show(model.values[k, j]), 22) for j in shown],
            textposition=np.where(places < 0.5, "middle left", "middle right"),
            marker={"color": colours[label], "symbol": symbol, "size": 11},
            name=brief(names[k]),
            hovertemplate="%{text}",
            cliponaxis=False,
        )
        traces.append(trace)
    return styled(
        go.Figure(traces),
        height=130 + 16 * len(drawn) + (34 if len(drawn) <= 2 else 56) * len(shown),
        xaxis={"range": [-0.2, 1.2], "tickvals": [0, 1], "ticktext": ["Lowest", "Highest"]},
        yaxis=lines_axis([brief(model.names[j]) for j in shown], grid=True),
    )
