"""Which attributes matter most, to the prototypes and to the SVM?"""

from functools import partial

import numpy as np
lazy import plotly.graph_objects as go

from svmea_core.data.cohort import Cohort
from svmea_core.data.names import listed
from svmea_core.memo import memoised
from svmea_core.prototypes.stability import fold_importance, svm_importance
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.panels import picked
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.svm.model import Model
from svmea_core.views.blocks import Chart, View
from svmea_core.views.theme import ACCENT, MUTED, brief, lines_axis, styled, translucent

MOST_BARS = 20


def importance_view(study: Study) -> View:
    extracted, svm, cohort = study[PROTOTYPES], picked(study).validated.model, study.cohort
    sentence = importance_sentence(extracted, svm_importance(extracted, svm, cohort))
    yield Chart(partial(importance_chart, extracted, svm, cohort), sentence, "importance")


def importance_sentence(extracted: Extracted, svm: np.ndarray) -> str:
    """`svm` is the SVM's own importance."""
    ranking = extracted.ranking
    running = np.cumsum(extracted.importance[ranking])
    count = min(int(np.searchsorted(running, 0.5)) + 1, len(ranking))
    names = listed((extracted.model.names[index] for index in ranking[:count]), most=4)
    return (
        f"{names} {'casts' if count == 1 else 'cast'} {running[count - 1]:.0%} of the votes that "
        "decide between a patient's nearest prototype and its rival. The SVM itself leans most "
        f"on “{extracted.model.names[np.nanargmax(svm)]}”, judged by shuffling each attribute. "
        "Dots show the prototypes of each fold, at 0 where they lack the attribute."
    )


@memoised
def importance_chart(extracted: Extracted, svm: Model, cohort: Cohort) -> go.Figure:
    """Importance to the prototypes, to each fold's prototypes and to the SVM itself."""
    own, folds = svm_importance(extracted, svm, cohort), fold_importance(extracted, cohort)
    leading = np.argsort(-np.fmax(extracted.importance, own), kind="stable")[:MOST_BARS]
    shown = extracted.ranking[np.isin(extracted.ranking, leading)]
    lines = np.arange(len(shown))
    bars = [
        go.Bar(x=x[shown], y=lines + shift, name=name, marker_color=colour, orientation="h")
        for x, shift, name, colour in (
            (extracted.importance, -0.2, "Prototypes", translucent(ACCENT, 0.5)),
            (own, 0.2, "SVM", MUTED),
        )
    ]
    dots = go.Scatter(
        x=folds[:, shown].ravel(),
        y=np.tile(lines - 0.2, len(folds)),
        mode="markers",
        marker={"color": ACCENT, "size": 7},
        name="Prototypes of each fold",
        cliponaxis=False,
    )
    figure = go.Figure([*bars, dots]).update_traces(hovertemplate="%{x:.1%}")
    return styled(
        figure.update_traces(width=0.38, selector={"type": "bar"}),
        height=120 + 38 * len(shown),
        barmode="overlay",
        xaxis={"title": "Share of the importance", "tickformat": ".1~%", "rangemode": "tozero"},
        yaxis=lines_axis([brief(extracted.model.names[index]) for index in shown]),
    )
