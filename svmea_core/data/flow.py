"""The flow from the file to the cohort: the rows and patients left after each reason."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from svmea_core.data.names import listed
from svmea_core.data.shape.sheet import count_patients
from svmea_core.data.shape.steps import FlowStage

if TYPE_CHECKING:
    from svmea_core.data.dataset import Dataset


def stages(data: Dataset, ids: np.ndarray) -> tuple[FlowStage, ...]:
    """`ids` number each row's patient, or are -1. The last stage is the cohort, if there is one."""

    def left(reason: str, rows: np.ndarray) -> FlowStage:
        kept = ids[rows]
        return FlowStage(reason, len(kept), count_patients(np.where(kept < 0, np.nan, kept)))

    choices, flow = data.choices, [left("The file", np.arange(len(ids)))]
    if data.shaping and len(data.shaping.flow) > 1:
        flow = list(data.shaping.flow)
    dropped = [label for label, into in choices.merged.items() if not into]
    later = [
        left(f"With a diagnosis in “{choices.target}”", pd.notna(data.column(choices.target))),
        left(f"Without the diagnosis {listed(dropped)}", data.diagnoses.codes >= 0),
    ]
    if not data.refusal:
        later.append(left("Without duplicate rows", data.cohort.rows))
    for stage in later:
        if stage.rows < flow[-1].rows:
            flow.append(stage)
    if not data.refusal and data.patients != flow[-1].patients:
        reason = "Rows that are equal or share an id count as one patient"
        flow.append(FlowStage(reason, flow[-1].rows, data.patients))
    return tuple(flow)
