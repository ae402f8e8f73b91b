"""What the user is told, and asked, about a table and the choices made for it."""

from typing import TYPE_CHECKING

from svmea_core.data.groups import copies
from svmea_core.data.guessing import only_rises
from svmea_core.data.names import counted, listed, names_diagnosis
from svmea_core.data.patients import written_once
from svmea_core.data.shape import wording

if TYPE_CHECKING:
    from svmea_core.data.dataset import Dataset


def questions(data: Dataset) -> tuple[str, ...]:
    choices, asked = data.choices, []
    if data.shaping and data.shaping.obstacle:  # the diagnosis may be yet to join
        return ()
    if choices.other_targets:
        asked.append(
            f"The diagnosis is taken to be “{choices.target}”, but that is a guess. It could be "
            f"{listed(choices.other_targets, word='or')} instead."
        )
    if choices.unsure_positive:
        others = [label for label in data.diagnoses.categories if label != choices.positive]
        asked.append(
            f"The disease is taken to be “{choices.positive}”, but that is a guess. It could be "
            f"{listed(others, word='or')} instead."
        )
    return tuple(asked)


def about_export(data: Dataset) -> tuple[str, ...]:
    """Open questions of the steps, and what in them may make a score false."""
    said = [question.text for question in data.shaping.questions] if data.shaping else []
    visits, target = data.steps.visits, data.choices.target
    if visits and visits.which != "first" and visits.dated and visits.within is None:
        used = "last results" if visits.which == "last" else "results of all visits"
        said.append(f"The {used} are used, so the scores may be too high. {wording.WHY_FIRST}")
    if data.shaping and visits and (patients := data.shaping.changing.get(target)):
        said.append(
            f"“{target}” changes between the rows of {counted(patients, 'patient')}. The "
            f"{'last' if visits.which == 'last' else 'first'} value is used."
        )
    if data.shaping and data.shaping.ties > data.patients / 2:
        said.append(f"{wording.ties_sentence(data.shaping.ties)} Check the steps on the Data page.")
    if data.gaps and data.gaps.widespread:
        said.append(data.gaps.offer)
    return tuple(said)


def with_ids(data: Dataset) -> tuple[str, ...]:
    """All notices, with the ids that a join did not match. They are for the user's eyes only."""
    named = dict(zip(_unmatched(data, False), _unmatched(data, True), strict=True))
    return tuple(named.get(notice, notice) for notice in data.notices)


def suspicion(name: str, reason: str) -> str:
    return f"“{name}” may give the diagnosis away (a leak): {reason}."


def leaks(data: Dataset) -> tuple[str, ...]:
    return tuple(
        f"{suspicion(name, reason)} "
        + (
            "It is still in use. If it is only known after the diagnosis, the accuracy is "
            "false: leave it out. If it is an honest test, say so."
            if name in data.choices.predictors
            else "It is left out, unless you say that it is an honest test."
        )
        for name, reason in data.choices.suspects.items()
    )


def reading(data: Dataset) -> tuple[str, ...]:
    """The reader's notices, which quote cells, without the cells that identify people."""
    ids = [name for name, role in data.choices.roles.items() if role == "identifier"]
    starts = [f"“{name}”: " for name in (*data.private, *ids)]
    withheld = (
        next((f"{s}some cells were tidied." for s in starts if notice.startswith(s)), notice)
        for notice in data.table.notices
    )
    return tuple(dict.fromkeys(withheld))


def findings(data: Dataset) -> tuple[str, ...]:
    ties = data.shaping.ties if data.shaping else 0
    return (
        *wording.sentences(data.steps),
        *([wording.ties_sentence(ties)] if 0 < ties <= data.patients / 2 else []),
        *_unmatched(data, False),
        *_about_columns(data),
        *_about_rows(data),
        *([] if data.refusal else _repeats(data)),
        *([data.gaps.offer] if data.gaps and not data.gaps.widespread else []),
    )


def _unmatched(data: Dataset, with_ids: bool) -> list[str]:
    joins = data.shaping.unmatched if data.shaping else ()
    return [said for join in joins for said in wording.unmatched_sentences(join, with_ids)]


def _about_columns(data: Dataset) -> list[str]:
    choices, columns, notices = data.choices, data.table.columns, []
    if choices.guessed and not choices.other_targets and not names_diagnosis(choices.target):
        notices.append(
            f"No name marks the diagnosis, so “{choices.target}” was a guess. If another "
            "column is an outcome too, have it ignored."
        )
    for role, sentence in [
        ("identifier", "Not used to predict, being identifiers: {}."),
        ("ignored", "Not used to predict (constant, dates, free text or set aside): {}."),
    ]:
        names = [name for name, given in choices.roles.items() if given == role]
        if names := [name for name in names if name not in choices.suspects]:
            notices.append(sentence.format(listed(names)))
    if rising := [name for name in choices.predictors if only_rises(columns[name])]:
        notices.append(
            f"The table is sorted by {listed(rising)}, which is read as a measurement. If it "
            "numbers the patients, have it ignored."
        )
    return notices


def _about_rows(data: Dataset) -> list[str]:
    notices = []
    if undiagnosed := int(data.column(data.choices.target).isna().sum()):
        notices.append(f"Left out {counted(undiagnosed, 'row')} without a diagnosis.")
    return notices + [
        f"The class “{label}” is " + (f"counted as “{into}”." if into else "left out.")
        for label, into in data.choices.merged.items()
    ]


def _repeats(data: Dataset) -> list[str]:
    cohort, patient_id, notices = data.cohort, data.choices.patient_id, []
    if dropped := int((data.diagnoses.codes >= 0).sum()) - len(cohort):
        notices.append(f"Left out {counted(dropped, 'duplicate row')}.")
    if repeats := len(cohort) - cohort.n_patients:
        found = (
            f"“{patient_id}” is taken as the patient id. Rows that share it"
            if patient_id
            else f"Found {counted(repeats, 'row')} repeating an earlier row in every attribute. "
            "Such rows"
        )
        notices.append(
            f"{found} count as one patient, so no model is tested on a patient it learnt from."
        )
    if patient_id and (blank := int(data.column(patient_id).iloc[cohort.rows].isna().sum())):
        counted_as = (
            "each counted with the id above it."
            if written_once(data.table, patient_id)
            else "each counted as another patient. If they are further visits, fill it in, or the "
            "scores will be too high."
        )
        notices.append(f"“{patient_id}” is blank in {counted(blank, 'row')}, {counted_as}")
    if data.has_ids and (twins := (cohort.groups != cohort.groups[copies(cohort.values)]).sum()):
        notices.append(
            f"Found {counted(twins, 'row')} equal in every attribute to a row with another "
            "patient id. If a patient was entered twice, leave out duplicate rows."
        )
    return notices
