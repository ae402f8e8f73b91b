"""How did the file become the cohort?"""

from html import escape
from itertools import pairwise

import pandas as pd

from svmea_core.data.dataset import Dataset
from svmea_core.data.names import counted
from svmea_core.data.shape.steps import FlowStage
from svmea_core.data.shape.wording import WHY_FIRST
from svmea_core.views.blocks import Html, Note, View
from svmea_core.views.theme import ACCENT, MUTED, translucent

_BOX = "border:1.5px solid {};border-radius:8px;padding:6px 12px;text-align:center;background:{}"
_LINE = f"border-left:2px solid {MUTED};margin-left:9.5em;padding:8px 0 4px 14px"
_ARROW = (
    f"width:0;margin-left:calc(9.5em - 5px);border:6px solid transparent;border-bottom:0;"
    f"border-top:8px solid {MUTED}"
)


def flow_view(data: Dataset) -> View:
    yield Html(flow_html(data))


def shaping_view(data: Dataset) -> View:
    """The flow with the reason for its default, which the report has among its exclusions."""
    yield from flow_view(data)
    if (visits := data.steps.visits) and visits.which == "first":
        yield Note(WHY_FIRST)


def flow_table(data: Dataset) -> pd.DataFrame:
    rows = [(stage.reason, f"{stage.rows:,}", f"{stage.patients:,}") for stage in data.flow]
    return pd.DataFrame(rows, columns=["Step", "Rows", "Patients"])


def flow_html(data: Dataset) -> str:
    """A box for each stage, with the reason and the losses beside the arrow that leads to it."""
    flow = data.flow
    last = "" if data.refusal else _classes(data)
    parts = [_box(flow[0], escape(data.table.name) if len(flow) > 1 else last, len(flow) == 1)]
    for before, stage in pairwise(flow):
        lost = before.patients - stage.patients
        change = f": <b>{counted(lost, 'patient')} fewer</b>" if lost > 0 else ""
        reason = f'<span style="font-size:.9em">{escape(stage.reason)}{change}</span>'
        parts.append(f'<div style="{_LINE}">{reason}</div><div style="{_ARROW}"></div>')
        parts.append(_box(stage, last if stage is flow[-1] else "", stage is flow[-1]))
    label = 'role="group" aria-label="Flow of patients"'
    return f'<div {label} style="break-inside:avoid">{"".join(parts)}</div>'


def _box(stage: FlowStage, note: str, final: bool) -> str:
    style = _BOX.format(*((ACCENT, translucent(ACCENT, 0.1)) if final else (MUTED, "none")))
    rows = f" in {counted(stage.rows, 'row')}" if stage.rows != stage.patients else ""
    small = f'<div style="font-size:.85em;overflow-wrap:anywhere">{note}</div>' if note else ""
    size = f"<b>{counted(stage.patients, 'patient')}</b>{rows}"
    return f'<div style="{style};box-sizing:border-box;width:19em">{size}{small}</div>'


def _classes(data: Dataset) -> str:
    counts = data.class_patients
    shown = counts if len(counts) <= 4 else {data.choices.positive: counts[data.choices.positive]}
    return escape(", ".join(f"“{label}”: {count:,}" for label, count in shown.items()))
