"""How can a clinician reach the model's diagnosis by hand? The points card."""

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.names import counted, without_unit
from svmea_core.prototypes.card.bands import FEWEST_FOR_A_RISK, Band
from svmea_core.prototypes.card.model import Line
from svmea_core.prototypes.card.validation import Following
from svmea_core.study.steps.card import STAGE_CARDS
from svmea_core.study.study import Study
from svmea_core.views.blocks import Block, Caution, Heading, Headline, Note, Row, Table, View
from svmea_core.views.explanation.sheets import (
    Sheet,
    cautions,
    panel_sheet,
    protocol_cautions,
    stage_sheets,
)

STAGES_FLATTERED = (
    "The stages' tests and cut-offs were chosen on these same patients, which flatters these "
    "figures."
)


def card_view(study: Study) -> View:
    """The picked panel's card, for a study whose `CARD` has been run."""
    sheet = panel_sheet(study)
    yield Headline(f"{sheet.title} as a card of {counted(len(sheet.card.lines), 'line')}")
    yield from _sheet_view(study, sheet)


def stage_cards_view(study: Study) -> View:
    yield protocol_sentence(study)
    yield from map(Caution, protocol_cautions(study))
    for sheet in stage_sheets(study):
        yield Heading(sheet.title)
        yield from _sheet_view(study, sheet)


def _sheet_view(study: Study, sheet: Sheet) -> View:
    yield rule_sentence(sheet)
    yield from map(Caution, cautions(sheet))
    lines: list[Block] = [Table(lines_table(sheet), f"{sheet.title} points")]
    lines += map(Note, code_notes(study, sheet))
    risks: list[Block] = [Table(bands_table(sheet), f"{sheet.title} risks")]
    risks += [record_sentence(sheet), Note(risk_note(sheet))]
    if sheet.card.cutoff is None:
        yield from (*lines, *risks)
    else:
        yield Row([lines, risks])


def rule_sentence(sheet: Sheet) -> str:
    card = sheet.card
    if card.cutoff is None:
        rule = "In each column, add every line that applies to the start. The highest total"
        ending = "is the diagnosis" if all(band.decides for band in sheet.bands) else "leads"
        return f"{rule} {ending}; in a tie, the first."
    if all(band.decides for band in sheet.bands):
        return (
            f"Add up every line that applies: {whole(card.cutoff)} or more means “{sheet.disease}”."
        )
    return "Add up every line that applies, and look up the total."


def record_sentence(sheet: Sheet) -> str:
    subject = "On unseen patients" if sheet.stage is None else "By itself, on unseen patients"
    return f"{subject}: {_figures(sheet.record, sheet)}."


def protocol_sentence(study: Study) -> str:
    figures = _figures(study[STAGE_CARDS], stage_sheets(study)[0])
    return f"From card to card, on unseen patients: {figures}. {STAGES_FLATTERED}"


def _figures(record: Following, sheet: Sheet) -> str:
    about = "" if sheet.card.cutoff is not None else f" for “{sheet.disease}”"
    return (
        f"sensitivity{about} {record.sensitivity:.0%}, specificity {record.specificity:.0%}, "
        f"agreement with the SVM {record.agreement:.0%}"
    )


def risk_note(sheet: Sheet) -> str:
    who = "who reach this stage" if (sheet.stage or 1) > 1 else "that made the card"
    note = f"Risks are as observed in the patients {who}"
    if sheet.prevalence is not None:
        note += f", reweighted to a prevalence of {100 * sheet.prevalence:g}%"
    return f"{note}. Brackets hold 95% intervals."


def code_notes(study: Study, sheet: Sheet) -> list[str]:
    """The numbers that the study takes for a missing value."""
    codes, names = study.data.choices.missing_codes, [sheet.card.names[j] for j in sheet.card.used]
    said = [
        f"{' or '.join(map(number, codes[name]))} for {without_unit(name)}"
        for name in names
        if codes.get(name)
    ]
    return [f"Counted as missing: {'; '.join(said)}."] if said else []


def lines_table(sheet: Sheet) -> pd.DataFrame:
    card = sheet.card
    rows = [[finding(sheet, line), *points_cells(sheet, line)] for line in card.lines]
    if card.cutoff is None:
        rows.insert(0, ["Start with", *map(whole, card.start), ""])
    return pd.DataFrame(rows, columns=["Finding", *points_headings(sheet)])


def points_headings(sheet: Sheet) -> list[str]:
    return [*(sheet.columns if sheet.card.cutoff is None else ["Points"]), "If missing"]


def points_cells(sheet: Sheet, line: Line) -> list[str]:
    """A missing value scores a line's points or none."""
    if sheet.card.cutoff is None:
        return [*map(whole, line.points), "Add" if any(line.if_missing) else "Skip"]
    return [whole(line.points[0]), whole(line.if_missing[0])]


def finding(sheet: Sheet, line: Line) -> str:
    return f"{without_unit(sheet.card.names[line.attribute])}: {condition(sheet, line)}"


def condition(sheet: Sheet, line: Line) -> str:
    """Such as "6 mU/L or more"."""
    attribute = sheet.card.attributes[line.attribute]
    if attribute.categorical:
        return attribute.show(line.level)
    return f"{amount(attribute, line.level)} or more"


def amount(attribute: Attribute, value: float) -> str:
    return f"{number(value)} {attribute.unit}".rstrip()


def number(value: float) -> str:
    """With every digit that it has, and no other."""
    return np.format_float_positional(value, trim="-").replace("-", "−")


def whole(points: int) -> str:
    return str(points).replace("-", "−")


def bands_table(sheet: Sheet) -> pd.DataFrame:
    rows = [band_cells(sheet, band) for band in sheet.bands]
    if sheet.card.cutoff is None:
        return pd.DataFrame(
            rows, columns=["Lead over the next total", "Answer", "Had that diagnosis"]
        )
    return pd.DataFrame(rows, columns=["Total", "Answer", f"Risk of “{sheet.disease}”"])


def band_cells(sheet: Sheet, band: Band) -> tuple[str, str, str]:
    low, high = (None if end is None else whole(end) for end in (band.low, band.high))
    if low is None or high is None:
        span = f"{high} or less" if low is None else f"{low} or more"
    else:
        span = low if low == high else f"{low} to {high}"
    answer, onwards = sheet.classes[band.label], f"Go on to stage {(sheet.stage or 0) + 1}"
    if not band.decides:
        answer = f"{answer}? {onwards}" if sheet.card.cutoff is None else onwards
    if band.risk is None:
        return span, answer, f"under {FEWEST_FOR_A_RISK} patients"
    return span, answer, f"{_risk(band.risk)} of {band.patients:,}"


def _risk(share: float) -> str:
    """Rounding never makes it none or all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
