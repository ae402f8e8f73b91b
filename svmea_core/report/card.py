"""The points card as one small HTML file: a page to print, and a calculator."""

from datetime import date
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from svmea_core.data.names import without_unit
from svmea_core.study.steps.card import CARD, STAGE_CARDS
from svmea_core.study.steps.protocols import current_protocol
from svmea_core.study.study import Study
from svmea_core.views.explanation import card as words
from svmea_core.views.explanation.card_summary import sheet_summary
from svmea_core.views.explanation.sheets import (
    Sheet,
    cautions,
    cohort_sentence,
    panel_sheet,
    protocol_cautions,
    stage_sheets,
)

MARK = '<meta name="generator" content="svmea card">'


def card_html(study: Study, staged: bool = False) -> str:
    """Write a study's points card. Any step that it lacks is run first.

    Parameters
    ----------
    study : Study
    staged : bool
        Give a card for each stage of the picked protocol, in place of the picked panel's.

    Returns
    -------
    str
        One HTML page, which works offline and holds no patient's row.
    """
    study = study.run(STAGE_CARDS if staged else CARD)
    sheets = stage_sheets(study) if staged else (panel_sheet(study),)
    classes, folder = study.cohort.classes, files("svmea_core.report")
    template, script = (
        folder.joinpath(name).read_text("utf-8") for name in ("card.html", "card.js")
    )
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    # The order of the classes settles a tie.
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    return environment.from_string(template).render(
        mark=Markup(MARK),
        script=Markup(script),
        subject=sheets[0].disease if len(classes) == 2 else study.data.choices.target,
        name=current_protocol(study).name if staged else sheets[0].title,
        sheets=[_printed(study, sheet) for sheet in sheets],
        protocol=words.protocol_sentence(study) if staged else "",
        cautions=[each for each in study.data.warnings if each not in study.data.questions]
        + (protocol_cautions(study) if staged else []),
        cohort=cohort_sentence(study),
        made=date.today().isoformat(),
        release=version("svmea"),
    )


def _printed(study: Study, sheet: Sheet) -> dict[str, Any]:
    """The texts of one card, and the part of its JSON that the calculator adds up."""
    card, summary = sheet.card, sheet_summary(study, sheet)
    tests = []
    for index, about in zip(card.used, summary["attributes"], strict=True):
        attribute, own = card.attributes[index], [a for a in card.lines if a.attribute == index]
        ends = about["range"]
        usual = f"{words.number(ends[0])} to {words.amount(attribute, ends[1])}" if ends else ""
        lines = [(words.condition(sheet, a), words.points_cells(sheet, a)) for a in own]
        tests.append(
            {**about, "label": without_unit(attribute.name), "usual": usual, "lines": lines}
        )
    return {
        "title": sheet.title if sheet.stage else "",
        "rule": words.rule_sentence(sheet),
        "cautions": cautions(sheet),
        "headings": words.points_headings(sheet),
        "start": list(map(words.whole, card.start)) if card.cutoff is None else [],
        "tests": tests,
        "bands": words.bands_table(sheet),
        "notes": [
            *words.code_notes(study, sheet),
            words.record_sentence(sheet),
            words.risk_note(sheet),
        ],
        "data": {
            **{key: summary[key] for key in ("lines", "cutoff", "bands", "attributes")},
            "columns": sheet.columns,
            "start": card.start,
        },
    }
