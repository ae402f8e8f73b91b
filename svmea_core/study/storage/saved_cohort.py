"""The cohort in a study file, so that a study keeps its patients whatever a later release derives.

Most of its columns repeat the table's, and only the others are stored.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.dataset import Dataset
from svmea_core.data.table import as_numbers
from svmea_core.study.storage.archive import Archive


def stored_cohort(data: Dataset) -> dict[str, Any]:
    cohort, columns = data.cohort, data.table.columns
    own = {
        name: values
        for name, values in zip(cohort.names, cohort.values.T, strict=True)
        if name not in columns
        or not np.array_equal(values, as_numbers(columns[name])[cohort.rows], equal_nan=True)
    }
    bare = replace(cohort, values=np.empty((len(cohort), 0)))
    return {"sha256": data.fingerprint, "patients": bare, "columns": own}


def restore_cohort(data: Dataset, stored: dict[str, Any], archive: Archive) -> None:
    bare, own = archive.build(stored["patients"], Cohort), stored["columns"]
    values = np.empty((len(bare), len(bare.attributes)))
    for column, name in zip(values.T, bare.names, strict=True):
        column[:] = own[name] if name in own else as_numbers(data.table.columns[name])[bare.rows]
    adopt(data, replace(bare, values=values))
    vars(data)["fingerprint"] = stored["sha256"]


def adopt(data: Dataset, cohort: Cohort) -> None:
    """Fill the cached property of a dataset that has just been built. A copy derives its own."""
    vars(data)["cohort"] = cohort
