"""The held-out predictions behind the figures, for checking them in other software."""

import numpy as np
import pandas as pd

from svmea_core.study.evidence.verdict import picked_verdict, records_of
from svmea_core.study.panels import picked
from svmea_core.study.study import Study


def held_out_predictions(study: Study) -> pd.DataFrame:
    """List what the picked panel and today's practice said of each row that they had not seen.

    Parameters
    ----------
    study : Study
        With the results that `picked_verdict` needs.

    Returns
    -------
    pandas.DataFrame
        One line for each row of the cohort in each repeat; docs/evidence.md lists the columns.
    """
    *nested, own = records_of(picked(study))
    cohort, verdict = study.cohort, picked_verdict(study)
    classes = np.array(cohort.classes, object)
    frame = pd.DataFrame(
        {
            "row": np.tile(cohort.rows + 1, own.repeats),
            "patient": own.groups + 1,
            "repeat": np.repeat(np.arange(own.repeats) + 1, own.n_rows),
            "fold": own.folds + 1,
            "diagnosis": classes[own.labels],
        }
    )
    for prefix, record in zip(("", "nested_"), (own, *nested), strict=False):
        frame[f"{prefix}prediction"] = classes[record.predictions]
        frame[[f"{prefix}probability_{name}" for name in classes]] = record.probabilities
    if verdict:
        today = verdict.today.held_out.first(own.repeats)
        lines = np.flatnonzero(np.tile(verdict.compared.rows, today.repeats))
        said = np.array(verdict.today.class_names(cohort), object)[today.predictions]
        frame["today_prediction"] = pd.Series(said, lines)
        frame["today_score"] = pd.Series(today.risks, lines)
    return frame
