"""A card with all that is printed on it: its bands, its record and its cautions."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.metrics import estimate
from svmea_core.memo import memoised
from svmea_core.prototypes.card.bands import Band, bands
from svmea_core.prototypes.card.model import Card
from svmea_core.prototypes.card.stages import decides
from svmea_core.prototypes.card.validation import Following, ValidatedCard
from svmea_core.study.panels import picked
from svmea_core.study.steps.card import CARD, STAGE_CARDS
from svmea_core.study.study import Study

POOR_AGREEMENT = 0.9
POOR_CLASS_AGREEMENT = 0.8
POOR_AUC_LOSS = 0.03


@dataclass(frozen=True, eq=False)
class Sheet:
    title: str
    classes: tuple[str, ...]
    positive: int
    record: ValidatedCard
    bands: tuple[Band, ...]
    prevalence: float | None  # that the risks hold for; None: the study's own
    stage: int | None = None  # counted from 1

    @property
    def card(self) -> Card:
        return self.record.card

    @property
    def disease(self) -> str:
        return self.classes[self.positive]

    @property
    def columns(self) -> list[str]:
        return [self.classes[label] for label in self.card.labels]


@memoised
def panel_sheet(study: Study) -> Sheet:
    record, cohort = study[CARD], study.cohort
    prevalence = study.settings.operating_point.prevalence
    found = bands(record.card, cohort, prevalence)
    return Sheet(picked(study).name, cohort.classes, cohort.positive, record, found, prevalence)


@memoised
def stage_sheets(study: Study) -> tuple[Sheet, ...]:
    """Each stage's risks are those of the patients whom the earlier cards send on to it."""
    cohort, prevalence = study.cohort, study.settings.operating_point.prevalence
    reaching, sheets = np.ones(len(cohort), bool), []
    for number, stage in enumerate(study[STAGE_CARDS].stages, 1):
        card, classes = stage.validated.card, (cohort.classes, cohort.positive)
        found = bands(card, cohort, prevalence, reaching, stage.sure)
        sheets.append(
            Sheet(f"Stage {number}", *classes, stage.validated, found, prevalence, number)
        )
        reaching &= ~decides(card, stage.sure, card.totals(cohort.select(card.names).values))
    return tuple(sheets)


def cautions(sheet: Sheet) -> list[str]:
    """Where the card cannot follow its SVM."""
    if not sheet.card.lines:
        return ["This card gives everyone the same answer: no line of it would follow the SVM."]
    absent = [name for name in sheet.classes if name not in sheet.columns]
    lacking = f"The card never says {listed(absent)}, which the SVM gave to no patient."
    said = [lacking] if absent and sheet.card.cutoff is None else []
    return said + _shortfalls(sheet.record, sheet.classes, "This card")


def protocol_cautions(study: Study) -> list[str]:
    """Where the stages' cards together cannot follow the protocol."""
    cards = study[STAGE_CARDS]
    said = _shortfalls(cards, study.cohort.classes, "Going from card to card")
    if cards.same_stage < POOR_CLASS_AGREEMENT:
        said.append(
            f"The cards stop {1 - cards.same_stage:.0%} of unseen patients at another stage than "
            "the protocol does, so its mean cost does not hold for them."
        )
    return said


def _shortfalls(record: Following, classes: tuple[str, ...], subject: str) -> list[str]:
    own, svm = (estimate(each, "auc").value for each in (record.held_out, record.svm))
    shares = zip(classes, record.class_agreement, strict=True)
    if record.agreement.value < POOR_AGREEMENT:
        why = f"they disagree on {1 - record.agreement.value:.0%} of unseen patients"
    elif poor := [name for name, share in shares if share.value < POOR_CLASS_AGREEMENT]:
        why = f"where the SVM says {listed(poor)}, under {POOR_CLASS_AGREEMENT:.0%} agree"
    elif svm - own > POOR_AUC_LOSS:
        why = f"the AUC falls from {svm:.2f} to {own:.2f}"
    else:
        return []
    return [f"{subject} cannot follow the SVM closely: {why}."]


def cohort_sentence(study: Study) -> str:
    cohort = study.cohort
    ill = len(np.unique(cohort.groups[cohort.labels == cohort.positive]))
    return (
        f"Made from {counted(cohort.n_patients, 'patient')} in “{study.data.table.name}”, "
        f"{ill:,} of them with “{cohort.classes[cohort.positive]}”."
    )
