"""Reasons not to take the figures of a panel or a protocol at face value."""

from collections.abc import Sequence

from svmea_core.data.names import listed
from svmea_core.data.profile import telling_gaps
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import beats_guessing
from svmea_core.study.evidence.verdict import Candidate
from svmea_core.study.panels import Panel
from svmea_core.study.steps.front import rare_tests
from svmea_core.study.study import Study


def record_of(candidate: Candidate) -> HeldOut:
    return candidate.validated.held_out if isinstance(candidate, Panel) else candidate.held_out


def tests_of(candidate: Candidate) -> tuple[str, ...]:
    """Every test that a patient may need."""
    if isinstance(candidate, Panel):
        return candidate.names
    return candidate.protocol.stages[-1].model.names


def cautions(study: Study, candidate: Candidate) -> list[str]:
    found = leak_warning(study), missingness_warning(study, candidate), chance_warning(candidate)
    return [*study.data.questions, *filter(None, found), *rarity_notes(study, tests_of(candidate))]


def rarity_notes(study: Study, tests: Sequence[str] = ()) -> list[str]:
    """How many patients had each rarely measured test, and what follows for a panel of `tests`."""
    rare, notes = rare_tests(study), []
    consequences = {
        True: "For the others the value is filled in, so this score says little about the test.",
        False: "That is too few to recommend it or to rule it out. You can add it to a panel.",
    }
    for taken, consequence in consequences.items():
        if names := [name for name in rare if (name in tests) == taken]:
            more = f" Under half had {listed(names[1:], 3)} too." if names[1:] else ""
            had = (
                f"Only {rare[names[0]]:,} of {study.cohort.n_patients:,} patients had “{names[0]}”."
            )
            notes.append(f"{had} {consequence}{more}")
    return notes


def leak_warning(study: Study) -> str | None:
    """A warning while a column that may give the diagnosis away is in use, unconfirmed."""
    choices = study.data.choices
    if not (suspects := [name for name in choices.suspects if name in choices.predictors]):
        return None
    return (
        f"{listed(suspects)} may give the diagnosis away and is still in use. If it is only known "
        "after the diagnosis, these figures are false. Decide on the Data page."
    )


def missingness_warning(study: Study, candidate: Candidate) -> str | None:
    """Every gap is filled with one value, so a model can learn who was not tested."""
    gaps, tests = telling_gaps(study.data), set(tests_of(candidate))
    if not (names := [name for name in gaps if name in tests]):
        return None
    label, own, rest = gaps[names[0]]
    more = f" The gaps are uneven in {listed(names[1:], 3)} too." if names[1:] else ""
    return (
        f"“{names[0]}” is missing for {own:.0%} of the patients with “{label}” and {rest:.0%} of "
        f"the others.{more} Part of the score may come from who was tested, which need not hold "
        "elsewhere. To check, ignore such a test and search again."
    )


def chance_warning(candidate: Candidate) -> str | None:
    """A warning when the held-out record cannot be told from guessing."""
    if beats_guessing(record_of(candidate)):
        return None
    return (
        "On held-out patients this model cannot be told from guessing: neither its AUC nor its "
        "balanced accuracy is clearly above chance. These tests may say nothing about the "
        "diagnosis, or there are too few patients to show it."
    )
