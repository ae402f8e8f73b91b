"""A card for each stage of a protocol, with the totals at which the next stage is needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.cross_validation import Fold, Plan, cross_validate
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.operating import OperatingPoint, diagnose, reweighed
from svmea_core.prototypes.card.fitting import fit_card
from svmea_core.prototypes.card.model import Card, Sure
from svmea_core.prototypes.card.validation import Following, ValidatedCard, said_by
from svmea_core.prototypes.derived import Needs
from svmea_core.prototypes.extraction import extract
from svmea_core.prototypes.pruning import prune
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.svm.model import Model, Validated
from svmea_core.work import Work, portion

Said = tuple[np.ndarray, np.ndarray]  # probabilities and diagnoses


@dataclass(frozen=True, eq=False)
class StageCard:
    validated: ValidatedCard  # its record is that of the card alone, on every patient
    sure: Sure


@dataclass(frozen=True, eq=False)
class ProtocolCards(Following):
    """`held_out` is the record of going from card to card, and `svm` from SVM to SVM."""

    stages: tuple[StageCard, ...]
    held_out: HeldOut
    svm: HeldOut
    same_stage: float  # the share of held-out rows that both stop at the same stage


@dataclass(frozen=True, eq=False)
class Terms:
    """What every fold's cards are fitted with."""

    cutoffs: Sequence[np.ndarray]  # each stage's: the probability at which it decides each class
    settings: PrototypeSettings
    needs: Needs
    point: OperatingPoint
    seed: int


@dataclass(frozen=True, eq=False)
class _Tried:
    """One stage of one fold, and what its card and its SVM said of the unseen rows."""

    card: Card
    sure: Sure
    said: tuple[Said, Said]
    decided: tuple[np.ndarray, np.ndarray]


def validate_stage_cards(
    stages: Sequence[Validated], cohort: Cohort, terms: Terms
) -> Work[ProtocolCards]:
    """`stages` holds each stage's SVM with the same tests in every fold."""
    plan = Plan.of(stages[0].held_out.first(1))
    svms = list(zip(*(stage.models for stage in stages), strict=True))[: plan.count + 1]
    found = yield from cross_validate(partial(_try, terms), cohort, plan, "Fitting cards", svms)
    cards = []
    for final, *folds in zip(found.final, *found.folds, strict=True):
        records = (plan.record(cohort, [fold.said[by] for fold in folds]) for by in (0, 1))
        cards.append(StageCard(ValidatedCard(final.card, *records), final.sure))
    chains = (plan.record(cohort, [_chained(fold, by) for fold in found.folds]) for by in (0, 1))
    alike = plan.pool([_stops(fold, 0) == _stops(fold, 1) for fold in found.folds])
    return ProtocolCards(tuple(cards), next(chains), next(chains), float(alike.mean()))


def decides(card: Card, sure: Sure, totals: np.ndarray) -> np.ndarray:
    least = np.array([np.inf if lead is None else lead for lead in sure])
    return card.leads(totals) >= least[card.diagnose(totals)]


def _try(terms: Terms, fold: Fold, svms: Sequence[Model]) -> Work[list[_Tried]]:
    tried, reaching = [], fold.training
    for index, (svm, cutoffs) in enumerate(zip(svms, terms.cutoffs, strict=True)):
        extracting = extract(svm, fold.training, terms.settings, terms.seed, terms.needs)
        whole = yield from portion(extracting, index / len(svms), (index + 1) / len(svms))
        prototypes = prune(whole, terms.settings.pruning)
        card = fit_card(svm, prototypes, fold.training, terms.point, terms.seed, cutoffs)
        totals = card.totals(svm.values_of(reaching))
        (_, calls), decided = _stage(svm, cutoffs, reaching)
        sure = _sure(card, totals, np.where(decided, calls, -1), cutoffs)
        reaching = reaching.take(~decides(card, sure, totals))
        by_svm, decided = _stage(svm, cutoffs, fold.unseen)
        by_card = decides(card, sure, card.totals(svm.values_of(fold.unseen)))
        tried.append(
            _Tried(card, sure, (said_by(card, svm, fold.unseen), by_svm), (by_card, decided))
        )
    return tried


def _stage(svm: Model, cutoffs: np.ndarray, patients: Cohort) -> tuple[Said, np.ndarray]:
    """What the stage's SVM says of each patient, and whether it is sure enough to decide."""
    probabilities = svm.probabilities(svm.values_of(patients))
    calls = diagnose(probabilities, svm.thresholds)
    decided = probabilities[np.arange(len(calls)), calls] >= cutoffs[calls]
    return (reweighed(probabilities, svm.shares, svm.priors), calls), decided


def _sure(card: Card, totals: np.ndarray, decisions: np.ndarray, cutoffs: np.ndarray) -> Sure:
    """For each class, the lead that best tells the patients whom the SVM decides from the rest.

    Of equally good leads the largest is taken, which sends a patient on rather than home.
    """
    calls, leads = card.diagnose(totals), card.leads(totals)
    sure: list[int | None] = []
    for label, cutoff in enumerate(cutoffs):
        own = calls == label
        gains = np.bincount(leads[own], np.where(decisions[own] == label, 1, -1), minlength=1)
        gains = gains[::-1].cumsum()
        best = len(gains) - 1 - int(gains.argmax()) if gains.max() > 0 else None
        sure.append(best if cutoff else 0)
    return tuple(sure)


def _stops(stages: Sequence[_Tried], by: int) -> np.ndarray:
    """The first stage that decides each row; `by` is 0 for the cards and 1 for the SVMs."""
    return np.argmax([stage.decided[by] for stage in stages], axis=0)


def _chained(stages: Sequence[_Tried], by: int) -> Said:
    first = _stops(stages, by)
    probabilities, calls = map(np.array, zip(*(stage.said[by] for stage in stages), strict=True))
    rows = np.arange(len(first))
    return probabilities[first, rows], calls[first, rows]
