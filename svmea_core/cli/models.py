"""The options by which `predict` and `card` use another of a study's models."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from svmea_core.cli.output import watch
from svmea_core.errors import InputError
lazy from svmea_core.data.tariff.prices import to_cents
lazy from svmea_core.study.panels import ALL_TESTS, within_budget
lazy from svmea_core.study.steps.card import CARD
lazy from svmea_core.study.steps.front import FRONT
lazy from svmea_core.study.steps.protocols import STAGED, protocol_within
lazy from svmea_core.study.storage.file import open_study
lazy from svmea_core.study.study import Study

Budget = Annotated[
    float | None,
    Option(min=0, max=10**10, metavar="COST", help="Use the best panel within this cost."),
]
AllAttributes = Annotated[bool, Option("--all-attributes", help="Use every test.")]
Staged = Annotated[
    bool, Option("--staged", help="Test in stages; the budget is then the mean cost.")
]


def check_one_model(budget: float | None, everything: bool, staged: bool) -> None:
    if everything and (budget is not None or staged):
        raise InputError(
            f"Give {'--staged' if staged else '--budget'} or --all-attributes, not both."
        )


def open_with_model(path: Path, budget: float | None, everything: bool, staged: bool) -> Study:
    """The saved study, with the panel or protocol that was asked for picked and ready."""
    study = open_study(path)
    if staged:
        study = watch(study.work(STAGED))
        return study if budget is None else protocol_within(study, to_cents(budget))
    if everything:
        study = replace(study, pick=ALL_TESTS)
    elif budget is not None:
        study = watch(study.work(FRONT))
        study = replace(study, pick=within_budget(study, to_cents(budget)).pick)
    return watch(study.work(CARD))
