"""svmea run"""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from svmea_core.cli import groups, options
from svmea_core.cli.idle_options import check_settings
from svmea_core.cli.output import announce, note, print_json, warn, watch
from svmea_core.errors import InputError
lazy from svmea_core import EvidenceSettings, OperatingPoint, Settings, Study
lazy from svmea_core.cli.blocks import print_blocks
lazy from svmea_core.data.export import csv_bytes
lazy from svmea_core.data.tariff.prices import to_cents
lazy from svmea_core.study.evidence.external import with_external
lazy from svmea_core.study.evidence.predictions import held_out_predictions
lazy from svmea_core.study.evidence.subgroups import stated_columns
lazy from svmea_core.study.panels import naming, picked, within_budget
lazy from svmea_core.study.steps.front import FRONT
lazy from svmea_core.study.steps.plans import MAIN_STEPS
lazy from svmea_core.study.storage import writing
lazy from svmea_core.study.storage.file import check_destination, save_study
lazy from svmea_core.views.blocks import Table
lazy from svmea_core.views.evidence.second_table import second_table_view
lazy from svmea_core.views.evidence.subgroups import subgroups_view
lazy from svmea_core.views.evidence.summary import EVIDENCE_STEPS, check_evidence
lazy from svmea_core.views.evidence.threshold import threshold_view
lazy from svmea_core.views.evidence.verdict import decision_view, differences_view
lazy from svmea_core.views.panels.every_panel import front_table
lazy from svmea_core.views.panels.performance import method_note
lazy from svmea_core.views.panels.protocols import staging_view
lazy from svmea_core.views.panels.summary import summarise


@options.takes(
    study=groups.table, settings=groups.model, point=groups.operating_point, stated=groups.evidence
)
def run(
    study: "Study",
    settings: "Settings",
    point: "OperatingPoint | None",
    stated: "EvidenceSettings",
    budget: Annotated[
        float | None,
        Option(min=0, max=10**10, metavar="COST", help="Pick the best panel within this cost."),
    ] = None,
    panel: Annotated[
        list[str] | None, Option(metavar="COL", help="Pick your own panel; repeat for each test.")
    ] = None,
    external: Annotated[
        Path | None, Option(metavar="FILE", help="Validate the panel on a second table.")
    ] = None,
    external_join: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Join this file to the second table.")
    ] = None,
    new_visits: Annotated[
        bool, Option("--new-visits", help="Charge shared fees again at every stage of testing.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path | None, Option(metavar="STUDY", help="Save the study, patients included.")
    ] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Save the held-out predictions.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Find the best panel of tests for every budget.

    It also extracts prototypes and designs staged protocols. Every score comes from held-out
    patients. Try: svmea run heart
    """
    if panel and budget is not None:
        raise InputError("Give --panel or --budget, not both.")
    if out:
        check_destination(out)
    if predictions:
        is_earlier = writing.begins_with('"row","patient","repeat"')
        writing.check_destination(predictions, "file of held-out predictions", is_earlier)
    staging = replace(settings.staging, new_visits=new_visits)
    if not (stated.today or stated.today_rule):  # an example may have a rule of its own
        stated = replace(stated, today_rule=study.settings.evidence.today_rule)
    study = replace(
        study, settings=replace(settings, operating=point, evidence=stated, staging=staging)
    )
    check_evidence(study)
    if panel:
        study = naming(study, panel)
    if external:
        study = with_external(study, external, external_join or ())
    elif external_join:
        raise InputError("--external-join needs the second table: give --external too.")
    announce(study)
    check_settings(study)
    if budget is not None:
        if math.isnan(budget):
            raise InputError("--budget must be a number.")
        study = watch(study.work(FRONT), jobs, scheduler)
        study = replace(study, pick=within_budget(study, to_cents(budget)).pick)
    study = watch(study.work(*MAIN_STEPS, *(EVIDENCE_STEPS if json else ())), jobs, scheduler)
    if out:
        save_study(study, out)
        note(f"Saved {out}. It holds patient rows.")
    if predictions:
        writing.write_atomically(predictions, [csv_bytes(held_out_predictions(study))])
        note(f"Saved {predictions}. It holds each patient's diagnosis.")
    if json:
        print_json(summarise(study))
    else:
        _print_results(study)
    warn(study)


def _print_results(study: Study) -> None:
    print_blocks(
        decision_view(study),
        [Table(front_table(study), "front")],
        differences_view(study, picked(study)),
        [method_note(study, picked(study))],
        threshold_view(study),
        staging_view(study),
        second_table_view(study),
        subgroups_view(study, *stated_columns(study)),
    )
