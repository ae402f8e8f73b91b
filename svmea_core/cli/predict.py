"""svmea predict"""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from svmea_core.cli import groups, models, options
from svmea_core.cli.idle_options import check_reading
from svmea_core.cli.output import note
from svmea_core.errors import InputError
lazy from svmea_core.data.table import ReadOptions
lazy from svmea_core.study import scored_file
lazy from svmea_core.study.predicting import panel_predictor, protocol_predictor
lazy from svmea_core.study.predictors import PanelPredictor, ProtocolPredictor
lazy from svmea_core.study.start import load_tables
lazy from svmea_core.study.storage.predictors import open_predictor
lazy from svmea_core.study.storage.prototypes_file import open_prototypes


@options.takes(read=groups.reading)
def predict(
    *,
    study_file: options.StudyFile,
    file: Annotated[
        Path, Argument(metavar="FILE", help="New patients; only the panel's columns are needed.")
    ],
    budget: models.Budget = None,
    all_attributes: models.AllAttributes = False,
    staged: models.Staged = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .csv or .xlsx file instead of printing.")
    ] = None,
    join: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Add a second file's columns by patient id. Repeatable."),
    ] = None,
    read: "ReadOptions",
) -> None:
    """Diagnose new patients with a saved study.

    It prints one CSV row per patient, by the study's picked panel. STUDY may also be a file
    written by `svmea share`.
    """
    # Imports are most of this command's time, and searching their objects for cycles a sixth of it.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

    models.check_one_model(budget, all_attributes, staged)
    if out:
        scored_file.check_destination(out, file)
    if study_file.suffix.lower() == ".json":
        if budget is not None or all_attributes or staged:
            raise InputError("Shared prototypes are one model, with no other panel to choose.")
        scorer, name = open_prototypes(study_file).scorer(), "the shared prototypes"
    else:
        as_saved = budget is None and not all_attributes
        predictor = open_predictor(study_file, staged) if as_saved else None
        predictor = predictor or _from_study(study_file, budget, all_attributes, staged)
        scorer, name = predictor.scorer(), predictor.name

    patients, tally = scorer.read(file, read, load_tables(join or ())), scored_file.Tally()
    check_reading(read, patients)
    scored = tally.watching(scorer.blocks(patients))
    if out:
        scored_file.save(scored, len(patients.frame), out)
    else:
        sys.stdout.buffer.writelines(scored_file.csv_chunks(scored))
        sys.stdout.buffer.flush()
    note("\n".join([f"Used {name}.", *patients.notices, str(tally)]))


def _from_study(
    path: Path, budget: float | None, everything: bool, staged: bool
) -> PanelPredictor | ProtocolPredictor:
    """Open the whole study, for a model that it did not have picked and ready when it was saved."""
    study = models.open_with_model(path, budget, everything, staged)
    return protocol_predictor(study) if staged else panel_predictor(study)
