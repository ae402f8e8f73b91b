"""svmea card"""

from pathlib import Path
from typing import Annotated

from typer import Option

from svmea_core.cli import models, options
from svmea_core.cli.output import note, print_json, watch
lazy from svmea_core.cli.blocks import print_blocks
lazy from svmea_core.report.card import MARK, card_html
lazy from svmea_core.study.steps.card import STAGE_CARDS
lazy from svmea_core.study.storage.writing import begins_with, check_destination, write_atomically
lazy from svmea_core.views.explanation.card import card_view, stage_cards_view
lazy from svmea_core.views.explanation.card_summary import summarise_card


def card(
    study_file: options.StudyFile,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page to print, with a calculator.")
    ] = None,
    json: options.Json = False,
    budget: models.Budget = None,
    all_attributes: models.AllAttributes = False,
    staged: models.Staged = False,
) -> None:
    """Give the picked panel as a points card, to add up by hand.

    The file works offline and holds no patient rows.
    """
    models.check_one_model(budget, all_attributes, staged)
    if out:
        check_destination(out, "card", begins_with(MARK))
    study = models.open_with_model(study_file, budget, all_attributes, staged)
    if staged:
        study = watch(study.work(STAGE_CARDS))
    if out:
        write_atomically(out, [card_html(study, staged).encode()])
        note(f"Wrote {out}.")
    if json:
        print_json(summarise_card(study, staged))
    elif not out:
        print_blocks(stage_cards_view(study) if staged else card_view(study))
