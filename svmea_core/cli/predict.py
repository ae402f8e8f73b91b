"""svmea predict"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from svmea_core.cli import groups, options
from svmea_core.cli.output import note, watch
from svmea_core.errors import InputError

if TYPE_CHECKING:
    from svmea_core.data.table import ReadOptions
    from svmea_core.study.study import Study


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
    read: "ReadOptions",
) -> None:
    """Diagnose new patients with a saved study.

    It prints one CSV row per patient, by the study's picked panel. STUDY may also be a file
    written by `svmea share`.
    """
    from svmea_core.data.tariff.prices import to_cents
    from svmea_core.study import predicting, scored_file
    from svmea_core.study.storage.file import open_study
    from svmea_core.study.storage.prototypes_file import open_prototypes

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
        scorer, name = open_prototypes(study_file).scorer(), "the shared prototypes"
    elif staged:
        study, name = _with_protocol(open_study(study_file), cents)
        scorer = predicting.protocol_scorer(study)
    else:
        study, name = _with_panel(open_study(study_file), cents, all_attributes)
        scorer = predicting.panel_scorer(study)

    patients, tally = scorer.read(file, read), scored_file.Tally()
    scored = tally.watching(scorer.blocks(patients))
    if out:
        scored_file.save(scored, len(patients.frame), out)
    else:
        sys.stdout.buffer.writelines(scored_file.csv_chunks(scored))
        sys.stdout.buffer.flush()
    note("\n".join([f"Used {name}.", *patients.notices, str(tally)]))


def _with_panel(study: "Study", budget: int | None, everything: bool) -> tuple["Study", str]:
    from svmea_core.study.panels import ALL_TESTS, within_budget
    from svmea_core.study.steps.card import CARD
    from svmea_core.study.steps.front import FRONT
    from svmea_core.views.pick import pick_name

    if everything:
        study = replace(study, pick=ALL_TESTS)
    elif budget is not None:
        study = watch(study.work(FRONT))
        study = replace(study, pick=within_budget(study, budget).pick)
    study = watch(study.work(CARD))
    return study, str(pick_name(study))


def _with_protocol(study: "Study", budget: int | None) -> tuple["Study", str]:
    from svmea_core.study.steps.protocols import STAGED, current_protocol, protocol_within
    from svmea_core.views.panels.protocols import protocol_label

    study = watch(study.work(STAGED))
    study = study if budget is None else protocol_within(study, budget)
    return study, protocol_label(study, current_protocol(study))
