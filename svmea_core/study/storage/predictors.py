"""The part of a study file that diagnoses new patients, read without the rest of it."""

from pathlib import Path

from svmea_core.study.predictors import PanelPredictor, ProtocolPredictor
from svmea_core.study.storage.archive import opened


def open_predictor(path: Path, staged: bool) -> PanelPredictor | ProtocolPredictor | None:
    """The picked panel or protocol; None if it had no current results when it was saved."""
    key = "protocol" if staged else "panel"
    with path.open("rb") as file, opened(file, path.name) as archive:
        if not (stored := (archive.part("predictors") or {}).get(key)):
            return None
        if staged:
            return archive.build(stored, ProtocolPredictor)
        return archive.build(stored, PanelPredictor)
