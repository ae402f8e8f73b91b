"""Diagnose a table of new patients, block by block."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from svmea_core.data.new_patients import patient_columns, patient_values
from svmea_core.data.table import ReadOptions, Table, as_numbers, holds_numbers, without_codes
from svmea_core.evaluation.operating import diagnose
from svmea_core.explain.flags import flag, shifted_columns, training_ranges
from svmea_core.explain.notes import flag_texts, reason_texts
from svmea_core.parallel import together
from svmea_core.study.panels import picked
from svmea_core.study.patient import explainer, id_columns, identifier_names
from svmea_core.study.start import Source, load_table
from svmea_core.study.steps.protocols import STAGED, current_protocol, predict_staged
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study
from svmea_core.work import Progress, Work, finish

BLOCK_CELLS = 400_000  # a block's rows times its attributes and classes
BLOCKS_AT_ONCE = 4


def reading_options(study: Study, given: ReadOptions | None = None) -> ReadOptions:
    """For a file of new patients: every row keeps its place, and identifiers stay as typed."""
    return replace(given or ReadOptions(), keep_empty_rows=True, as_typed=identifier_names(study))


def predict(study: Study, patients: Table | Source) -> pd.DataFrame:
    """One row per patient, in order. Only the panel's columns are needed."""
    if not isinstance(patients, Table):
        patients = load_table(patients, reading_options(study))
    return pd.concat(scored_blocks(study, patients), ignore_index=True)


def scored_blocks(study: Study, table: Table) -> Iterator[pd.DataFrame]:
    """The rows of `predict`, a bounded number at a time. A refusal comes before the first."""
    study = study.run(PROTOTYPES)
    size = _block_rows(study)
    if len(table.frame) > size:  # so that a bad cell in a late block leaves no half-written file
        _check(study, table)
    starts = range(0, len(table.frame), size)
    for first in range(0, len(starts), BLOCKS_AT_ONCE):
        blocks = [
            table.take(slice(start, start + size))
            for start in starts[first : first + BLOCKS_AT_ONCE]
        ]
        yield from finish(together([partial(_score, study, block) for block in blocks]))


def staged_blocks(study: Study, table: Table) -> Iterator[pd.DataFrame]:
    """The same by the picked protocol. `flags` covers the values that gave a diagnosis."""
    study = study.run(STAGED)
    cohort, choices = study.cohort, study.data.choices
    protocol = current_protocol(study).protocol
    ranges = [training_ranges(cohort.select(stage.model.names)) for stage in protocol.stages]
    size = max(BLOCK_CELLS // (len(ranges[-1].attributes) + len(cohort.classes)), 1)
    for start in range(0, len(table.frame), size):
        block = table.take(slice(start, start + size))
        scored = predict_staged(study, block).assign(flags="")
        for stage, known in enumerate(ranges, 1):
            rows = np.flatnonzero((scored["stage"] == stage) & scored["prediction"].notna())
            if len(rows):
                decided = block.take(rows)
                flags = flag(known, patient_values(decided, known.attributes, choices))
                none = np.zeros(len(rows), bool)
                scored.loc[rows, "flags"] = flag_texts(
                    known.attributes, flags, none, none
                ).to_pylist()
        yield with_ids(study, block, scored)


def with_ids(study: Study, table: Table, scored: pd.DataFrame) -> pd.DataFrame:
    """The table's identifiers in front of its results."""
    ids = {
        f"input_{name}" if name in scored else name: _plain(table.frame[name])
        for name in id_columns(study, table)
    }
    return pd.concat([pd.DataFrame(ids, index=scored.index), scored], axis="columns")


def file_notices(study: Study, table: Table) -> list[str]:
    """What reading the file changed, and the columns that it probably gives in other units."""
    ranges, step = explainer(study).ranges, -(-len(table.frame) // _block_rows(study))
    sample = table.take(slice(None, None, step))
    values = patient_values(sample, ranges.attributes, study.data.choices)
    return [
        *(
            f"“{ranges.attributes[index].name}” is probably in other units: its median is "
            f"{median:.4g} in this file and {ranges.median[index]:.4g} in the study."
            for index, median in shifted_columns(ranges, values).items()
        ),
        *table.notices,
    ]


def _check(study: Study, table: Table) -> None:
    """Only text can be refused in one block and not in another."""
    choices, svm = study.data.choices, picked(study).validated.model
    columns = patient_columns(table, svm.names, choices)
    for attribute in svm.attributes:
        if not attribute.categorical and not holds_numbers(table.columns[columns[attribute.name]]):
            patient_values(table, [attribute], choices)


def _block_rows(study: Study) -> int:
    return max(BLOCK_CELLS // (len(picked(study).names) + len(study.cohort.classes)), 1)


def _score(study: Study, table: Table) -> Work[pd.DataFrame]:
    yield Progress(0.0)
    source, classes = explainer(study), study.cohort.classes
    svm = source.svm
    values = patient_values(table, svm.attributes, study.data.choices)
    # A patient with none of the panel's values would only get the diagnosis of the median patient.
    empty = np.isnan(values).all(axis=1)
    probabilities = svm.probabilities(values)
    labels = diagnose(probabilities, svm.thresholds)
    probabilities[empty] = np.nan
    nearest, shares = source.prototypes.argue(values, labels)
    shares[~np.isin(labels, source.prototypes.labels)] = 0  # no prototype speaks for that class
    flags = flag(source.ranges, values, _unknown_categories(study, table, values))

    def named(codes: np.ndarray) -> pd.Series:
        return pd.Series(
            pd.Categorical.from_codes(np.where(empty, -1, codes), classes), dtype="str"
        )

    deciding = [svm.positive] if len(classes) == 2 else range(len(classes))
    scored = {
        "prediction": named(labels),
        **{f"probability_{name}": p for name, p in zip(classes, probabilities.T, strict=True)},
        "prototype_prediction": named(nearest),
        "cost": picked(study).cost / 100,
        **{f"threshold_{classes[label]}": svm.thresholds[label] for label in deciding},
        "reasons": reason_texts(svm.attributes, values, shares).to_pandas(),
        "flags": flag_texts(svm.attributes, flags, empty, nearest != labels).to_pandas(),
    }
    return with_ids(study, table, pd.DataFrame(scored))


def _unknown_categories(study: Study, table: Table, values: np.ndarray) -> np.ndarray:
    """Where a cell holds a category, but none that the study has."""
    choices, svm = study.data.choices, picked(study).validated.model
    columns, unknown = patient_columns(table, svm.names, choices), np.zeros(values.shape, bool)
    for index, attribute in enumerate(svm.attributes):
        if attribute.categorical:
            codes = choices.missing_codes.get(attribute.name, ())
            cells = as_numbers(without_codes(table.columns[columns[attribute.name]], codes))
            unknown[:, index] = np.isnan(values[:, index]) & ~np.isnan(cells)
    return unknown


def _plain(column: pd.Series) -> pd.Series:
    """Identifiers as they were typed: whole numbers have no decimal point or exponent."""
    if not holds_numbers(column):
        return column.astype("str")
    whole = ((column % 1 == 0) & (column.abs() < 2**53)) | column.isna()
    return column.astype("Int64") if whole.all() else column
