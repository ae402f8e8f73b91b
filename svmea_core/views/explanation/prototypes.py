"""What does each class look like, and how faithful is that picture to the SVM?"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.names import counted, listed, without_unit
from svmea_core.evaluation.intervals import Estimate
from svmea_core.memo import memoised
from svmea_core.prototypes.extraction import MOST_ROWS, Trace
from svmea_core.prototypes.model import PrototypeModel
from svmea_core.prototypes.stability import records
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.views.blocks import (
    Block,
    Caution,
    Chart,
    Figures,
    Heading,
    Note,
    Row,
    Table,
    Values,
    View,
)
from svmea_core.views.theme import ACCENT, MUTED, styled

POOR_FIDELITY = 0.9  # below this, more than one explanation in ten is of another diagnosis
POOR_CLASS_FIDELITY = 0.8
MOST_PORTRAITS = 6
PORTRAIT_VALUES = 5


def prototypes_view(study: Study, shown: Sequence[int] | None = None) -> View:
    """The prototypes in brief: these ones, or by default the commonest."""
    extracted = study[PROTOTYPES]
    pruned = f", pruned at {extracted.level:g}%" if extracted.level else ""
    yield Heading(f"The {counted(len(extracted.model.labels), 'prototype')} behind it{pruned}")
    yield (
        "Textbook patients, neither real nor average. The nearest one gives the SVM's diagnosis "
        f"for {extracted.fidelity.value:.1%} of unseen patients."
    )
    yield from map(Caution, cautions(extracted, study.cohort.classes))
    yield from _portraits(study, commonest(extracted) if shown is None else shown)


def fidelity_view(study: Study) -> View:
    extracted = study[PROTOTYPES]
    same = "The share of patients to whom the prototypes and the SVM give the same diagnosis."
    right = "The share of patients whom the prototypes diagnose correctly."
    svm = "The share of the same patients whom the SVM diagnoses correctly."
    yield Figures(
        [
            ("Fidelity to the SVM", extracted.fidelity, same),
            ("Prototypes' accuracy", extracted.accuracy, right),
            ("SVM's accuracy", extracted.svm_accuracy, svm),
        ]
    )
    yield Note(validation_note(extracted))


def _portraits(study: Study, shown: Sequence[int]) -> View:
    extracted, classes = study[PROTOTYPES], study.cohort.classes
    model, boxes = extracted.model, list[list[Block]]()
    for k in shown:
        values = [
            (without_unit(model.names[j]), model.attributes[j].show(model.values[k, j]))
            for j in [j for j in extracted.ranking if model.cares[k, j]][:PORTRAIT_VALUES]
        ]
        boxes.append([Heading(prototype_names(model, classes)[k]), Values(values)])
        if model.labels[k] in model.labels[:k]:
            boxes[-1].append(difference(model, k, classes))
    across = 2 if len(boxes) in (2, 4) else 3
    for first in range(0, len(boxes), across):
        yield Row(boxes[first : first + across], boxed=True)


def values_view(study: Study) -> View:
    """Every value of every prototype, and each one's record."""
    extracted, cohort = study[PROTOTYPES], study.cohort
    yield Table(prototype_table(extracted, cohort.classes), "prototypes")
    names = prototype_names(extracted.model, cohort.classes)
    yield [
        f"{name}: {record_sentence(extracted, k, record)}"
        for k, (name, record) in enumerate(zip(names, records(extracted, cohort), strict=True))
    ]


def details_view(study: Study) -> View:
    extracted = study[PROTOTYPES]
    yield from fidelity_view(study)
    yield Table(fidelity_table(extracted, study.cohort.classes), "fidelity")
    yield Heading("How the search went")
    yield Chart(partial(search_chart, extracted), progress_sentence(extracted.trace), "search")


def progress_view(trace: Trace) -> View:
    yield Chart(partial(progress_chart, trace), progress_sentence(trace), "progress")


def commonest(extracted: Extracted) -> list[int]:
    """The prototypes to show at first: each class's commonest, then the commonest of the rest."""
    ranked = np.argsort(-extracted.covered, kind="stable")
    leaders = ranked[np.sort(np.unique(extracted.model.labels[ranked], return_index=True)[1])]
    return sorted(np.r_[leaders, ranked[~np.isin(ranked, leaders)]][:MOST_PORTRAITS].tolist())


def prototype_names(model: PrototypeModel, classes: Sequence[str]) -> list[str]:
    """Each prototype's class, numbered where the class has several."""
    labels = model.labels.tolist()
    return [
        f"{classes[label]} (type {labels[: k + 1].count(label)})"
        if labels.count(label) > 1
        else classes[label]
        for k, label in enumerate(labels)
    ]


def difference(model: PrototypeModel, prototype: int, classes: Sequence[str]) -> str:
    """What sets a further prototype apart from the first of its class."""
    own, first = model.values[prototype], int((model.labels == model.labels[prototype]).argmax())
    shares = model.shares_between(own[None], prototype, first)[0] * model.cares[prototype]
    traits = [
        f"{without_unit(model.names[j])} ({model.attributes[j].show(own[j])} against "
        f"{_held(model, first, j)})"
        for j in np.argsort(-shares, kind="stable")[:2]
        if shares[j] > 0
    ]
    name = prototype_names(model, classes)[first]
    if not traits:
        return f"Pruning has left none of the values in which it differs from “{name}”."
    return f"It differs from “{name}” most in {' and '.join(traits)}."


def _held(model: PrototypeModel, prototype: int, index: int) -> str:
    value = model.values[prototype, index]
    return model.attributes[index].show(value) if model.cares[prototype, index] else "any"


def record_sentence(extracted: Extracted, prototype: int, record: Estimate | None) -> str:
    covered = extracted.covered[prototype]
    said = f"nearest to {counted(covered, 'patient')} ({covered / len(extracted.nearest):.0%})."
    if record is None:
        return f"{said} It diagnosed no unseen patient."
    return (
        f"{said} Right for {record.value:.0%} of the unseen patients it diagnosed "
        f"(95% interval {record.low:.0%} to {record.high:.0%})."
    )


def validation_note(extracted: Extracted) -> str:
    note = (
        f"Measured on unseen patients: the SVM and its prototypes were rebuilt "
        f"{len(extracted.fold_models)} times, each time without the patients they were tested on. "
        "The prototypes on show belong to the SVM trained on everyone."
    )
    if extracted.svm.n_rows > MOST_ROWS:
        note += f" They were learnt from about {MOST_ROWS:,} rows, with rare classes kept."
    if (used := extracted.model.used).sum() < len(used):
        note += f" They use {used.sum():,} of the SVM's {len(used):,} attributes."
    return note


def cautions(extracted: Extracted, classes: Sequence[str]) -> list[str]:
    """Where the prototypes should not be read as the SVM's reasons."""
    said = []
    absent = [name for label, name in enumerate(classes) if label not in extracted.model.labels]
    if absent:
        said.append(f"No prototype stands for {listed(absent)}: the SVM gave it to no patient.")
    poor = [
        name
        for name, fidelity in zip(classes, extracted.class_fidelity, strict=True)
        if fidelity.value < POOR_CLASS_FIDELITY
    ]
    if extracted.fidelity.value < POOR_FIDELITY:
        said.append(
            f"The prototypes and the SVM disagree on {1 - extracted.fidelity.value:.0%} of "
            "patients, so read them as a rough sketch of it."
        )
    elif poor:
        said.append(
            f"Where the SVM says {listed(poor)}, the prototypes agree less than "
            f"{POOR_CLASS_FIDELITY:.0%} of the time, so read those as a rough sketch."
        )
    return said


@memoised
def prototype_table(extracted: Extracted, classes: tuple[str, ...]) -> pd.DataFrame:
    """One row per attribute, most important first, and one column per prototype."""
    model = extracted.model
    columns = {
        f"Prototype: {name}": [_held(model, k, j) for j in range(len(model.names))]
        for k, name in enumerate(prototype_names(model, classes))
    }
    importance = (100 * extracted.importance).round(1)
    table = pd.DataFrame({"Attribute": model.names, "Importance (%)": importance, **columns})
    return table.iloc[extracted.ranking]


def fidelity_table(extracted: Extracted, classes: Sequence[str]) -> pd.DataFrame:
    svm = extracted.svm
    return pd.DataFrame(
        {
            "The SVM's diagnosis": classes,
            "Rows": [svm.count(svm.predictions == label) for label in range(len(classes))],
            "Prototypes agree (95% interval)": [str(each) for each in extracted.class_fidelity],
        }
    )


def progress_chart(trace: Trace) -> go.Figure:
    """The best team's agreement with the SVM, step by step."""
    steps = np.arange(1, len(trace) + 1)
    agreement = np.array([point.agreement for point in trace])
    refining = np.array([point.refining for point in trace])
    figure = go.Figure(
        go.Scatter(x=steps, y=agreement, mode="lines", line_color=MUTED, showlegend=False)
    )
    figure.update_traces(hoverinfo="skip")
    for name, shown, marker in (
        ("Coevolution", ~refining, {"color": ACCENT}),
        ("Refinement", refining, {"color": MUTED, "symbol": "square"}),
    ):
        figure.add_scatter(
            x=steps[shown], y=agreement[shown], mode="markers", name=name, marker=marker
        )
    sizes, firsts = np.unique([point.per_class for point in trace], return_index=True)
    for size, first in zip(sizes, firsts, strict=True):
        figure.add_vline(
            first + 0.5,
            line={"color": MUTED, "dash": "dot", "width": 1},
            annotation={"text": f"Trying {size} per class"},
            annotation_position="bottom right",
        )
    return styled(
        figure,
        height=320,
        xaxis_title="Step",
        yaxis={"title": "Agreement with the SVM", "tickformat": ".1~%"},
    )


@memoised
def search_chart(extracted: Extracted) -> go.Figure:
    return progress_chart(extracted.trace)


def progress_sentence(trace: Trace) -> str:
    return (
        f"Agreement with the SVM went from {trace[0].agreement:.1%} to {trace[-1].agreement:.1%} "
        "on the real and synthetic patients being learnt from. This is the search's own score, "
        "not held-out fidelity."
    )
