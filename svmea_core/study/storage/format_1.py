"""Studies of release 0.1.0, whose format stored neither the cohort nor what made each result.

The rules and figures here are that release's own. They must not follow the present code.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.dataset import Dataset
from svmea_core.data.read.cells import parse_results
from svmea_core.data.table import Column, as_categories, without_codes
from svmea_core.errors import InputError
from svmea_core.panels.settings import Effort
from svmea_core.study.results import Origin, Result
from svmea_core.study.steps.plans import STEPS
from svmea_core.study.storage.archive import Archive
from svmea_core.study.storage.saved_cohort import adopt
from svmea_core.study.study import Study

RELEASE = "0.1.0"
EFFORTS = {"quick": (300, 600, 5), "standard": (1000, 1200, 5), "thorough": (3000, 2400, 10)}


def study_from_1(archive: Archive) -> Study:
    """That format held only current results, so their inputs are the study's."""
    content = archive.part("study")
    study, results = archive.build(content["inputs"], Study), content["results"]
    if not results:
        return study
    adopt(study.data, _cohort(study.data, results, archive))
    study, cohort = replace(study, saved_data=study.data), study.cohort
    candidates, rows, folds = EFFORTS[content["inputs"]["settings"]["effort"]]
    candidates = round(candidates * min(1, 8 / len(cohort.classes)))
    effort = Effort(candidates=candidates, rows=rows, outer_folds=folds, repeats=1)
    origin = Origin(RELEASE, effort, study.data.fingerprint, len(cohort), cohort.n_patients)
    for step in STEPS:
        if step.name in results:
            value = archive.build(results[step.name], step.result_type)
            study = study.with_results(Result(step.name, step.values(study), origin, value))
    return study


def _cohort(data: Dataset, results: dict[str, Any], archive: Archive) -> Cohort:
    """The patients and classes of a held-out record, with the attributes that the models know."""
    choices = data.choices
    record = next(_found(results, "held_out"))
    labels = record["labels"]
    diagnoses = as_categories(_column(data, choices.target))
    names = [choices.merged.get(name, name) for name in diagnoses.categories]
    named = np.array([*names, ""], object)[diagnoses.codes]
    rows = np.flatnonzero(named != "")
    attributes = _attributes(data, results, archive)
    values = np.empty((len(rows), len(attributes)))
    for column, attribute in zip(values.T, attributes, strict=True):
        column[:] = _values(data, attribute)[rows]
    if choices.drop_copies:
        first = ~pd.DataFrame({"copy": _copies(values), "class": named[rows]}).duplicated()
        rows, values = rows[first], values[first]
    classes = named[rows[np.unique(labels, return_index=True)[1]]]
    if not np.array_equal(classes[labels], named[rows]):
        raise ValueError("The held-out record is not that of the table.")
    groups, positive = record["groups"], record["positive"]
    return Cohort(attributes, values, tuple(classes), labels, positive, groups, rows)


def _found(stored: Any, key: str) -> Any:
    """Every value under this key, at any depth."""
    if isinstance(stored, dict):
        if key in stored:
            yield stored[key]
        stored = list(stored.values())
    if isinstance(stored, list):
        for each in stored:
            yield from _found(each, key)


def _attributes(data: Dataset, results: dict[str, Any], archive: Archive) -> tuple[Attribute, ...]:
    """No result depends on an attribute that no model has, so the present code describes those."""
    stored = {each["name"]: each for each in _found_attributes(results)}
    known = {name: archive.build(each, Attribute) for name, each in stored.items()}
    names = data.choices.predictors
    if known.keys() < set(names):
        with suppress(InputError):
            known = {each.name: each for each in replace(data).cohort.attributes} | known
    return tuple(known.get(name) or _described(data, name) for name in names)


def _found_attributes(results: dict[str, Any]) -> list[dict[str, Any]]:
    models = (model for model in _found(results, "model") if "attributes" in model)
    return [attribute for model in models for attribute in model["attributes"]]


def _described(data: Dataset, name: str) -> Attribute:
    if data.choices.roles[name] == "numeric":
        return Attribute(name)
    return Attribute(name, tuple(as_categories(_column(data, name)).categories))


def _column(data: Dataset, name: str) -> Column:
    return without_codes(data.table.columns[name], data.choices.missing_codes.get(name, ()))


def _values(data: Dataset, attribute: Attribute) -> np.ndarray:
    column = _column(data, attribute.name)
    if isinstance(column, np.ndarray) and not attribute.categorical:
        return column
    labels = as_categories(column)
    if attribute.categorical:
        numbers = np.array([attribute.categories.index(each) for each in labels.categories], float)
    else:
        numbers = parse_results(list(labels.categories), data.table.options.decimal or ".").numbers
    return np.append(np.where(np.isinf(numbers), np.nan, numbers), np.nan)[labels.codes]


def _copies(values: np.ndarray) -> np.ndarray:
    """For each row, the first that is equal to it, unless 0.05 such rows are expected by chance."""
    cells = pd.util.hash_array(values.ravel() + 0.0, categorize=False).reshape(values.shape)
    weights = pd.util.hash_array(np.arange(values.shape[1])) | np.uint64(1)
    _, first, kinds = np.unique(cells @ weights, return_index=True, return_inverse=True)
    log_expected = np.full(len(values), np.log(len(values)))
    for column in cells.T:
        codes = pd.factorize(column)[0]
        log_expected += np.log(np.bincount(codes)[codes] / len(values))
    return np.where(log_expected < np.log(0.05), first[kinds], np.arange(len(values)))
