"""Each step in a sentence, for the pages, the report and the command line."""

from svmea_core.data.names import counted, listed, names_identifier
from svmea_core.data.shape.condition_text import parse_condition
from svmea_core.data.shape.conditions import Condition
from svmea_core.data.shape.steps import Age, Join, Kind, Pivot, Steps, Unmatched, Visits

WHY_FIRST = "Results taken after the diagnosis, or just before death, give the diagnosis away."
IDS_NAMED = 10


def layout_sentences(steps: Steps) -> dict[Kind, str]:
    """The recognised steps that can be skipped."""
    sentences: dict[Kind, str | None] = {
        "turn": "The patients were in columns, so the table was turned." * bool(steps.turn),
        "fill": f"Filled in below each patient's first row: {listed(steps.fill, 4)}."
        * bool(steps.fill),
        "redcap": "Read as a REDCap export: each group of checkboxes is one test." * steps.redcap,
        "pivot": _pivot(steps.pivot, steps.patient_id) if steps.pivot else None,
        "pressure": f"Split into systolic and diastolic, as one test: {listed(steps.pressures)}."
        * bool(steps.pressures),
        "age": _age(steps.age) if steps.age else None,
    }
    return {kind: sentence for kind, sentence in sentences.items() if sentence}


def sentences(steps: Steps) -> list[str]:
    return [
        *layout_sentences(steps).values(),
        *([visits_sentence(steps.visits)] if steps.visits and _chooses(steps.visits) else []),
        *(join_sentence(join, steps.patient_id) for join in steps.joins),
        *(
            f"The study is limited to: {discreet(parse_condition(text), steps.patient_id)}."
            for text in steps.conditions
        ),
    ]


def visits_sentence(visits: Visits) -> str:
    limit = "" if visits.within is None else f" {window(visits)}"
    if visits.which == "all":
        return f"All of a patient's visits{limit} are used."
    order = f"by “{visits.date}”" if visits.date else "in the order of the file"
    used = f"Each patient's {visits.which} result of each test{limit} is used, {order}."
    return f"{used} {WHY_FIRST}"


def window(visits: Visits) -> str:
    start = f"“{visits.index}”" if visits.index else "the patient's first date"
    return f"within {counted(visits.within or 0, 'day')} of {start}"


def join_sentence(join: Join, patient_id: str | None) -> str:
    key = f"“{join.key}”" + f", which is “{patient_id}” here" * (join.key != patient_id)
    return f"Joined {listed(join.columns, 4)} from “{join.name}” by {key}."


def unmatched_sentences(unmatched: Unmatched, with_ids: bool) -> list[str]:
    sides = [
        (unmatched.here, f"Not in “{unmatched.table}”, so left blank in its columns"),
        (unmatched.there, f"Only in “{unmatched.table}”, so left out"),
    ]
    return [
        f"{side}: {counted(len(ids), 'id')}" + f" ({listed(ids, IDS_NAMED)})" * with_ids + "."
        for ids, side in sides
        if ids
    ]


def ties_sentence(ties: int) -> str:
    return (
        f"In {counted(ties, 'case')} a patient has two values of one test at the same time. "
        "The lower is used."
    )


def names_people(condition: Condition, patient_id: str | None) -> bool:
    return any(name == patient_id or names_identifier(name) for name in condition.columns)


def discreet(condition: Condition, patient_id: str | None) -> str:
    """The condition, unless it may quote a patient's id or name."""
    private = names_people(condition, patient_id)
    return f"some values of {listed(condition.columns)}" if private else str(condition)


def _chooses(visits: Visits) -> bool:
    return visits.which != "all" or visits.dated


def _pivot(pivot: Pivot, patient_id: str | None) -> str:
    return (
        f"Each row held one result, so the {counted(len(pivot.units), 'test')} in “{pivot.test}” "
        f"became columns, with the values of “{pivot.value}” for each “{patient_id}”."
    )


def _age(age: Age) -> str:
    return f"“{age.name}” was worked out from “{age.birth}” and “{age.date}”."
