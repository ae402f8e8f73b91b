"""svmea predict"""

import atexit
import gc
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from svmea_core.cli import groups, options
from svmea_core.cli.idle_options import check_reading
from svmea_core.cli.output import note, watch
from svmea_core.errors import InputError

if TYPE_CHECKING:
    from svmea_core.data.table import ReadOptions
    from svmea_core.study.predictors import PanelPredictor, ProtocolPredictor


@options.takes(read=groups.reading)
def predict(
    *,
    study_file: options.StudyFile,
    file: Annotated[
        Path, Argument(metavar="FILE", help="New patients; only the panel's columns are needed.")
    ],
    budget: Annotated[
        float | None,
        Option(min=0, max=10**10, metavar="COST", help="Use the best panel within this cost."),
    ] = None,
    all_attributes: Annotated[bool, Option("--all-attributes", help="Use every test.")] = False,
    staged: Annotated[
        bool, Option("--staged", help="Test in stages; the budget is then the mean cost.")
    ] = False,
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

    from svmea_core.data.tariff.prices import to_cents
    from svmea_core.study import scored_file
    from svmea_core.study.start import load_tables
    from svmea_core.study.storage.predictors import open_predictor

    if all_attributes and (budget is not None or staged):
        raise InputError(
            f"Give {'--staged' if staged else '--budget'} or --all-attributes, not both."
        )
    if out:
        scored_file.check_destination(out, file)
    cents = None if budget is None else to_cents(budget)
    if study_file.suffix.lower() == ".json":
        if budget is not None or all_attributes or staged:
            raise InputError("Shared prototypes are one model, with no other panel to choose.")
        from svmea_core.study.storage.prototypes_file import open_prototypes

        scorer, name = open_prototypes(study_file).scorer(), "the shared prototypes"
    else:
        as_saved = budget is None and not all_attributes
        predictor = open_predictor(study_file, staged) if as_saved else None
        predictor = predictor or _from_study(study_file, cents, all_attributes, staged)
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
    path: Path, budget: int | None, everything: bool, staged: bool
) -> "PanelPredictor | ProtocolPredictor":
    """Open the whole study, for a model that it did not have picked and ready when it was saved."""
    from svmea_core.study.panels import ALL_TESTS, within_budget
    from svmea_core.study.predicting import panel_predictor, protocol_predictor
    from svmea_core.study.steps.card import CARD
    from svmea_core.study.steps.front import FRONT
    from svmea_core.study.steps.protocols import STAGED, protocol_within
    from svmea_core.study.storage.file import open_study

    study = open_study(path)
    if staged:
        study = watch(study.work(STAGED))
        return protocol_predictor(study if budget is None else protocol_within(study, budget))
    if everything:
        study = replace(study, pick=ALL_TESTS)
    elif budget is not None:
        study = watch(study.work(FRONT))
        study = replace(study, pick=within_budget(study, budget).pick)
    return panel_predictor(watch(study.work(CARD)))
