"""svmea run"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from svmea_core.cli import groups, options
from svmea_core.cli.output import announce, note, print_json, print_table, warn, watch

if TYPE_CHECKING:
    from svmea_core import EvidenceSettings, OperatingPoint, Settings, Study


@options.takes(
    study=groups.table, settings=groups.model, point=groups.operating_point, stated=groups.evidence
)
def run(
    study: "Study",
    settings: "Settings",
    point: "OperatingPoint | None",
    stated: "EvidenceSettings",
    external: Annotated[
        Path | None, Option(metavar="FILE", help="Validate the panel on a second table.")
    ] = None,
    new_visits: Annotated[
        bool, Option("--new-visits", help="Charge shared fees again at every stage of testing.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path | None, Option(metavar="STUDY", help="Save the study, patients included.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Find the best panel of tests for every budget.

    It also extracts prototypes and designs staged protocols. Every score comes from held-out
    patients. Try: svmea run heart
    """
    from svmea_core.study.evidence.external import with_external
    from svmea_core.study.evidence.summary import EVIDENCE_STEPS, check_evidence
    from svmea_core.study.steps.plans import MAIN_STEPS
    from svmea_core.study.storage.file import check_destination, save_study
    from svmea_core.study.summary import summarise

    if out:
        check_destination(out)
    staging = replace(settings.staging, new_visits=new_visits)
    study = replace(
        study, settings=replace(settings, operating=point, evidence=stated, staging=staging)
    )
    check_evidence(study)
    if external:
        study = with_external(study, external)
    announce(study)
    study = watch(study.work(*MAIN_STEPS, *(EVIDENCE_STEPS if json else ())), jobs, scheduler)
    if out:
        save_study(study, out)
        note(f"Saved {out}. It holds patient rows.")
    if json:
        print_json(summarise(study))
    else:
        _print_results(study)
    warn(study)


def _print_results(study: "Study") -> None:
    from svmea_core.study import cautions, staged_wording, tables, wording
    from svmea_core.study.evidence import tables as evidence_tables
    from svmea_core.study.evidence import wording as evidence
    from svmea_core.study.evidence.external import validate_externally
    from svmea_core.study.evidence.subgroups import subgroup_column
    from svmea_core.study.panels import picked

    print_table(tables.front_table(study))
    panel = picked(study)
    doubts = cautions.missingness_warning(study, panel), cautions.chance_warning(panel)
    paragraphs: list[Sequence[str | None]] = [
        [f"Recommended: {wording.headline(study, panel)}", *doubts],
        evidence.verdict_sentences(study),
        [staged_wording.gain_sentence(study)],
        [wording.validation_note(study, panel), *wording.scale_notes(study)],
    ]
    if external := validate_externally(study):
        paragraphs.append([evidence.external_sentence(study, external), *external.notices])
    for sentences in paragraphs:
        print("", " ".join(filter(None, sentences)), sep="\n")
    if column := study.settings.evidence.subgroups:
        print()
        print_table(evidence_tables.subgroups_table(study, subgroup_column(study, column)))
