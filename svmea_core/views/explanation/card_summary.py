"""A card as JSON, from which any program can add it up. docs/card.md gives the rule."""

from typing import Any

from svmea_core.evaluation.metrics import estimate
from svmea_core.prototypes.card.bands import named_categories, usual_range
from svmea_core.prototypes.card.model import Line
from svmea_core.prototypes.card.validation import Following
from svmea_core.study.steps.card import CARD, STAGE_CARDS
from svmea_core.study.steps.protocols import current_protocol
from svmea_core.study.study import Study
from svmea_core.views.explanation.sheets import (
    Sheet,
    cautions,
    panel_sheet,
    protocol_cautions,
    stage_sheets,
)


def summarise_card(study: Study, staged: bool = False) -> dict[str, Any]:
    """Give a study's points card as plain values. Any step that it lacks is run first.

    Parameters
    ----------
    study : Study
    staged : bool
        Give a card for each stage of the picked protocol, in place of the picked panel's.

    Returns
    -------
    dict
        What `svmea card --json` prints.
    """
    study = study.run(STAGE_CARDS if staged else CARD)
    if not staged:
        return sheet_summary(study, panel_sheet(study))
    stages = [sheet_summary(study, sheet) for sheet in stage_sheets(study)]
    return {
        "name": current_protocol(study).name,
        "stages": stages,
        **_figures(study[STAGE_CARDS]),
        "cautions": protocol_cautions(study),
    }


def sheet_summary(study: Study, sheet: Sheet) -> dict[str, Any]:
    card = sheet.card
    return {
        "name": sheet.title,
        "disease": sheet.disease,
        "lines": [_line(sheet, line) for line in card.lines],
        "cutoff": card.cutoff,
        **({"start": _points(sheet, card.start)} if card.cutoff is None else {}),
        "bands": [
            {
                "from": band.low,
                "to": band.high,
                "prediction": sheet.classes[band.label],
                "decides": band.decides,
                "patients": band.patients,
                "risk": band.risk,
            }
            for band in sheet.bands
        ],
        "attributes": [_attribute(study, sheet, index) for index in card.used],
        **_figures(sheet.record),
        "cautions": cautions(sheet),
    }


def _line(sheet: Sheet, line: Line) -> dict[str, Any]:
    attribute = sheet.card.attributes[line.attribute]
    met = {"is": attribute.show(line.level)} if attribute.categorical else {"from": line.level}
    points = {"points": _points(sheet, line.points), "if_missing": _points(sheet, line.if_missing)}
    return {"attribute": attribute.name, **met, **points}


def _points(sheet: Sheet, points: tuple[int, ...]) -> int | dict[str, int]:
    return dict(zip(sheet.columns, points, strict=True)) if sheet.card.cutoff is None else points[0]


def _attribute(study: Study, sheet: Sheet, index: int) -> dict[str, Any]:
    attribute, cohort = sheet.card.attributes[index], study.cohort
    return {
        "name": attribute.name,
        "unit": attribute.unit,
        "categories": named_categories(cohort, attribute.name) if attribute.categorical else None,
        "range": None if attribute.categorical else usual_range(cohort, attribute.name),
        "missing_codes": study.data.choices.missing_codes.get(attribute.name, ()),
    }


def _figures(record: Following) -> dict[str, Any]:
    figures = {
        "sensitivity": record.sensitivity,
        "specificity": record.specificity,
        "agreement": record.agreement,
        "auc": estimate(record.held_out, "auc"),
        "svm_auc": estimate(record.svm, "auc"),
    }
    return {name: figure.plain() for name, figure in figures.items()}
