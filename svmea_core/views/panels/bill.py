"""What does the picked panel cost, and what does it give for that?"""

import pandas as pd

from svmea_core.data.tariff.prices import BillLine
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.study.panels import Panel, all_tests, picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Row, Table, View, side_by_side
from svmea_core.views.panels.performance import method_note


def bill_view(study: Study) -> View:
    yield bill_block(study)
    yield method_note(study, picked(study))


def bill_block(study: Study, reference: Panel | None = None, most: int | None = None) -> Row:
    """At most `most` lines of the bill, and the scores beside the reference's or all tests'."""
    panel = picked(study)
    return side_by_side(
        Table(bill_table(study, panel, most), "bill"),
        Table(comparison_table(study, panel, reference), "comparison"),
    )


def bill_table(study: Study, panel: Panel, most: int | None = None) -> pd.DataFrame:
    """With `most`, the lines past that many are summed into one."""
    show, bill = study.tariff.show, study.tariff.bill(panel.names)
    if most and len(bill) > most:
        rest = bill[most - 1 :]
        bill = (
            *bill[: most - 1],
            BillLine(f"and {len(rest):,} more", sum(each.cents for each in rest)),
        )
    if not study.tariff.is_money:
        return pd.DataFrame({"Tests": [line.item for line in bill]})
    # A shared fee's note lists the tests that share it, which are on the bill already.
    notes = [f" ({line.note})" * bool(line.values and line.note) for line in bill]
    lines = [(line.item + note, show(line.cents)) for line, note in zip(bill, notes, strict=True)]
    return pd.DataFrame([*lines, ("Total", show(panel.cost))], columns=["The bill", "Price"])


def comparison_table(study: Study, panel: Panel, reference: Panel | None = None) -> pd.DataFrame:
    """Every metric, for the panel and for the reference, by default all tests."""
    columns = {
        each.name: [str(estimate(each.validated.held_out, metric)) for metric in METRIC_NAMES]
        for each in (panel, reference or all_tests(study))
    }
    return pd.DataFrame({"Held out": list(METRIC_NAMES.values()), **columns})
