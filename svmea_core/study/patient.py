"""Explain one patient with the study's picked panel."""

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.new_patients import patient_values
from svmea_core.data.table import as_categories
from svmea_core.errors import InputError
from svmea_core.explain.explanation import Explainer
from svmea_core.memo import memoised
from svmea_core.prototypes.derived import find_formulas
from svmea_core.prototypes.validation import Extracted
from svmea_core.study.panels import picked
from svmea_core.study.steps.prototypes import PROTOTYPES, derived_values
from svmea_core.study.study import Study
from svmea_core.svm.model import Model


def explainer(study: Study) -> Explainer:
    """Explains the picked panel's diagnoses, one patient at a time.

    Parameters
    ----------
    study : Study
        With a result for `PROTOTYPES`.

    Returns
    -------
    Explainer
        Its `examine` takes a patient's values.
    """
    needs = tuple(derived_values(study).items())
    return _explainer(study[PROTOTYPES], picked(study).validated.model, study.cohort, needs)


@memoised
def _explainer(
    extracted: Extracted, svm: Model, cohort: Cohort, needs: tuple[tuple[str, tuple[str, ...]], ...]
) -> Explainer:
    formulas = find_formulas(cohort, dict(needs))
    return Explainer(svm, extracted.model, cohort.select(svm.names), extracted.ranking, formulas)


def identifier_names(study: Study) -> tuple[str, ...]:
    choices = study.data.choices
    return tuple(
        name
        for name, role in choices.roles.items()
        if role == "identifier" or name == choices.patient_id
    )


@memoised
def find_row(study: Study, typed: str) -> int:
    """The position in the study's table of the first row with this identifier."""
    table = study.data.table
    for column in identifier_names(study):
        ids = as_categories(table.frame[column]).astype("str")
        if len(rows := np.flatnonzero(ids == typed.strip())):
            return int(rows[0])
    raise InputError(f"No patient has the identifier “{typed}”. Check it, or give a row number.")


@memoised
def row_sentence(study: Study, row: int) -> str:
    """Who a row of the study's table is, and why the model's answer for it proves nothing."""
    cohort, table = study.cohort, study.data.table
    ids = [
        f"{column} {as_categories(table.frame[column].iloc[[row]])[0]}"
        for column in identifier_names(study)[:1]
        if table.frame[column].notna().iloc[row]
    ]
    who = f"Row {row + 1:,}" + "".join(f" ({each})" for each in ids)
    place = np.searchsorted(cohort.rows, row)
    if place == len(cohort) or cohort.rows[place] != row:
        return f"{who} was left out of the study, as a copy or for lack of a diagnosis."
    unseen = picked(study).validated.held_out.predictions[place]
    return (
        f"{who} is recorded as “{cohort.classes[cohort.labels[place]]}”. A model that never saw "
        f"this patient said “{cohort.classes[unseen]}”."
    )


@memoised
def row_values(study: Study, row: int) -> np.ndarray:
    """A row of the study's table as values of the picked panel."""
    attributes = picked(study).validated.model.attributes
    return patient_values(study.data.table.take(np.array([row])), attributes, study.data.choices)[0]
