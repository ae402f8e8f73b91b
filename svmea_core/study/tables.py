"""Tables about a study's models, shared by the pages, the command line and the report."""

import pandas as pd

from svmea_core.data.tariff.prices import BillLine
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate
from svmea_core.memo import memoised
from svmea_core.panels.repricing import Repriced
from svmea_core.study.panels import Panel, all_tests, offered_panels
from svmea_core.study.study import Study
from svmea_core.study.wording import percent


def comparison_table(study: Study, panel: Panel, reference: Panel | None = None) -> pd.DataFrame:
    """Every metric, for the panel and for the reference, by default all tests."""
    columns = {
        each.name: [str(estimate(each.validated.held_out, metric)) for metric in METRIC_NAMES]
        for each in (panel, reference or all_tests(study))
    }
    return pd.DataFrame({"Held out": list(METRIC_NAMES.values()), **columns})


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


@memoised
def front_table(study: Study) -> pd.DataFrame:
    metric = study.settings.metric
    return pd.DataFrame(
        {
            "Panel": panel.name + " (recommended)" * panel.recommended,
            "Cost": study.tariff.show(panel.cost),
            f"{METRIC_NAMES[metric]}, held out": str(estimate(panel.validated.held_out, metric)),
            "The search's own score": f"{panel.offer.search_score:.1%}" if panel.offer else "",
            "Tests": ", ".join(panel.names) if panel.offer else f"all {len(panel.names):,}",
        }
        for panel in (*offered_panels(study), all_tests(study))
    )


def provisional_table(study: Study, repriced: Repriced) -> pd.DataFrame:
    scores = repriced.snapshot.scores[repriced.snapshot.front]
    return pd.DataFrame(
        {
            "Cost": study.tariff.show(study.tariff.cost(names)),
            "The search's own score": f"{score:.1%}",
            "Tests": ", ".join(names),
        }
        for names, score in zip(repriced.panels, scores, strict=True)
    )


def class_table(study: Study, panel: Panel) -> pd.DataFrame:
    """Each class against the rest."""
    held_out, rows = panel.validated.held_out, []
    for label, name in enumerate(study.cohort.classes):
        about = held_out.about(label)
        rows.append(
            {
                "Class": name,
                "Rows": int(study.cohort.counts[label]),
                "Sensitivity": str(estimate(about, "sensitivity")),
                "Specificity": str(estimate(about, "specificity")),
                "Threshold": percent(panel.validated.model.thresholds[label]),
            }
        )
    return pd.DataFrame(rows)
