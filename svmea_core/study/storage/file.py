"""The study file: a versioned ZIP archive of data only. docs/study-file.md describes it."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from svmea_core.study.inputs import INPUTS
from svmea_core.study.predicting import panel_predictor, protocol_predictor
from svmea_core.study.results import Origin, Result, worth_keeping
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.plans import STEPS
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.storage import writing
from svmea_core.study.storage.archive import Archive, archive_chunks, opened, version_of
from svmea_core.study.storage.format_1 import study_from_1
from svmea_core.study.storage.saved_cohort import restore_cohort, stored_cohort
from svmea_core.study.study import Study


def save_study(study: Study, path: str | Path) -> None:
    """Save a study with its results, those that are out of date included.

    Parameters
    ----------
    study : Study
    path : str or Path
        A new file, or a study file to replace. It will hold patients' rows.
    """
    check_destination(path)
    writing.write_atomically(Path(path), _chunks(study))


def open_study(path: str | Path) -> Study:
    """Open a study that this or an earlier release saved.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Study
        With the cohort and the results that it was saved with.
    """
    with open(path, "rb") as file:
        return read_study(file, Path(path).name)


def check_destination(path: str | Path) -> None:
    writing.check_destination(Path(path), "study", lambda path: version_of(path) is not None)


def study_bytes(study: Study) -> bytes:
    buffer = BytesIO()
    buffer.writelines(_chunks(study))
    return buffer.getvalue()


def read_study(file: IO[bytes], name: str) -> Study:
    with opened(file, name) as archive:
        return study_from_1(archive) if archive.version == 1 else _study(archive)


def _chunks(study: Study) -> Iterator[bytes]:
    results = worth_keeping(study.results, study.is_current, recent=1)
    in_use = not study.data.refusal and any(
        result.origin.cohort == study.data.fingerprint for result in results
    )
    content = {
        "study": study,
        "cohort": stored_cohort(study.data) if in_use else None,
        "results": [
            {
                "step": result.step,
                "origin": result.origin,
                "inputs": {each.key: value for each, value in result.inputs.items()},
                "value": result.value,
            }
            for result in results
        ],
    }
    predictors = {
        "panel": panel_predictor(study) if study.get(CARD) else None,
        "protocol": protocol_predictor(study) if study.get(STAGED) else None,
    }
    return archive_chunks({"predictors": predictors, "study": content})


def _study(archive: Archive) -> Study:
    content = archive.part("study")
    study = archive.build(content["study"], Study)
    if content["cohort"]:
        restore_cohort(study.data, content["cohort"], archive)
    results = tuple(_result(stored, archive) for stored in content["results"])
    earlier = content["cohort"] and any(result.origin.earlier for result in results)
    return replace(study, results=results, saved_data=study.data if earlier else None)


def _result(stored: dict[str, Any], archive: Archive) -> Result:
    step = {step.name: step for step in STEPS}[stored["step"]]
    inputs = {
        INPUTS[key]: archive.build(value, INPUTS[key].kind)
        for key, value in stored["inputs"].items()
    }
    origin = archive.build(stored["origin"], Origin)
    return Result(step.name, inputs, origin, archive.build(stored["value"], step.result_type))
