"""What does each test add, what does it really cost, and what could replace it?"""

from functools import partial

import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.evaluation.metrics import in_sentence
from svmea_core.memo import memoised
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.steps.cases import CASES, savings
from svmea_core.study.steps.svm import order_values
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, Heading, Note, Table, View
from svmea_core.views.intervals import forest
from svmea_core.views.words import points


def each_test_view(study: Study) -> View:
    yield Note("What does each test add, what does it really cost, and what could replace it?")
    yield Chart(partial(cases_chart, study), cases_sentence(study), "each test")
    yield Heading("In the panel")
    yield (
        "“Folds” counts the repeats of the search that chose the test, and “Front” the panels on "
        "offer that hold it."
    )
    yield Table(cases_table(study, True), "tests in the panel")
    if not all(case.in_panel for case in study[CASES].cases):
        yield Heading("Left out")
        yield Table(cases_table(study, False), "tests left out")
    yield Note(cases_note(study))


def cases_sentence(study: Study) -> str:
    metric, margin = judged_metric(study), study.settings.evidence.margin
    held = [case for case in study[CASES].cases if case.in_panel]
    most = min(held, key=lambda case: case.dropped[metric].value)
    sentence = (
        f"“{most.name}” would be missed most: without it, the {in_sentence(metric)} changes by "
        f"{points(most.dropped[metric])} points."
    )
    if most.dropped[metric].value >= 0:
        sentence = f"Dropping any one test left the {in_sentence(metric)} no lower."
    spare = [case for case in held if case.dropped[metric].low > -margin]
    if not spare:
        return f"{sentence} No test is shown to add less than the loss you accept."
    dearest = max(spare, key=lambda case: (savings(study, case)[0], case.dropped[metric].value))
    return (
        f"{sentence} “{dearest.name}” adds less than the loss you accept, and dropping it saves "
        f"{study.tariff.show(savings(study, dearest)[0])}."
    )


def cases_note(study: Study) -> str:
    found, total = study[CASES], len(order_values(study))
    note = (
        "Each fold's own panel was fitted with and without the test, and with the substitute that "
        "its training rows favoured. Where a fold had chosen a stand-in, the test took its place. "
        "Tests that can stand in for each other each look dispensable, so drop one at a time. "
        "Savings allow for shared fees."
    )
    if len(found.cases) < total:
        note += f" Shown are the {len(found.cases)} most chosen of the {total:,} tests."
    if found.rows < len(study.cohort):
        note += f" The changes were measured on a sample of {found.rows:,} rows."
    return note


@memoised
def cases_table(study: Study, in_panel: bool) -> pd.DataFrame:
    """The picked panel's tests as candidates to drop, or the other tests as candidates to add."""
    found, metric, show, rows = study[CASES], judged_metric(study), study.tariff.show, []
    for case in (each for each in found.cases if each.in_panel == in_panel):
        saved, swapped = savings(study, case)
        row = {
            "Test": case.name,
            "Folds": f"{case.folds} of {found.folds}",
            "Front": f"{case.panels} of {found.panels}",
        }
        if not in_panel:
            gain = points(case.dropped[metric].times(-1))
            rows.append(row | {"Adding costs": show(saved), "Change in points": gain})
            continue
        row |= {"Dropping saves": show(saved), "Change in points": points(case.dropped[metric])}
        if case.substitute and swapped is not None:
            row |= {
                "Best substitute": case.substitute,
                "Swapping saves": show(swapped),
                "Change if swapped": points(case.substituted[metric]),
            }
        rows.append(row)
    priced = ["Adding costs", "Dropping saves", "Swapping saves"]
    return pd.DataFrame(rows).drop(columns=[] if study.tariff.is_money else priced, errors="ignore")


@memoised
def cases_chart(study: Study) -> go.Figure:
    metric = judged_metric(study)
    held = [case for case in study[CASES].cases if case.in_panel]
    held.sort(key=lambda case: case.dropped[metric].value)
    rows = [(case.name, case.dropped[metric].times(100), True) for case in held]
    return forest(rows, f"Change in {in_sentence(metric)} without the test, in points", "+z.1f", 0)
