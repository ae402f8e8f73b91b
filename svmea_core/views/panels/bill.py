"""What does the picked panel cost, and what does it give for that?"""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from svmea_core.data.names import counted
from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.study.panels import Panel, all_tests, picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Table, View, side_by_side
from svmea_core.views.words import metric_title

NEARLY_EVERYONE = 0.9  # of the patients; the bill says how many had a test that fewer had


def bill_view(study: Study) -> View:
    panel = picked(study)
    bill = bill_table(study, panel)
    if panel.offer and panel.nested:
        shares, folds = fold_shares(study, panel), len(panel.nested.fold_models)
        items = [line.item if line.values else None for line in study.tariff.bill(panel.names)]
        said = [f"{round(folds * shares[item])} of {folds}" if item else "" for item in items]
        bill["Folds that chose it"] = pd.Series(said).reindex(bill.index, fill_value="")
    yield side_by_side(Table(bill, "bill"), Table(comparison_table(study, panel), "comparison"))


def order_labels(study: Study, names: Sequence[str]) -> list[str]:
    """These attributes as they are ordered: "CRP", "Blood count (3 values)"."""
    wanted, labels = set(names), []
    for line in study.tariff.items(names):
        if read := wanted.intersection(line.values):
            labels.append(line.item + f" ({counted(len(read), 'value')})" * (line.item not in read))
    return labels


def fold_shares(study: Study, panel: Panel) -> dict[str, float]:
    """For each of the panel's orders, the share of the folds whose own panel had it."""
    models, items = (panel.nested or panel.own).fold_models, study.tariff.items
    panels, chosen = Counter(model.names for model in models), Counter[str]()
    for names, folds in panels.items():
        chosen.update({line.item: folds for line in items(names)})
    return {line.item: chosen[line.item] / len(models) for line in items(panel.names)}


def bill_table(study: Study, panel: Panel) -> pd.DataFrame:
    """Every order and fee. A line says so if many patients lacked its values."""
    tariff, patients = study.tariff, study.cohort.n_patients
    had, lines = dict(zip(panel.names, study.cohort.select(panel.names).measured, strict=True)), []
    for line in tariff.bill(panel.names):
        # A shared fee's note lists the tests that share it, which are on the bill already.
        notes = [line.note] if line.values and line.note else []
        most = max((had[name] for name in line.values if name in had), default=patients)
        if most < NEARLY_EVERYONE * patients:
            notes.append(f"{most:,} of {patients:,} patients had it")
        lines.append((line.item + f" ({'; '.join(notes)})" * bool(notes), tariff.show(line.cents)))
    if not tariff.is_money:
        return pd.DataFrame({"Tests": [item for item, _ in lines]})
    total = (f"Total, {tariff.size(panel.names)}", tariff.show(panel.cost))
    return pd.DataFrame([*lines, total], columns=["The bill", "Price"])


def comparison_table(study: Study, panel: Panel) -> pd.DataFrame:
    """Every metric, for the panel and for all tests."""
    columns = {
        each.name: [str(each.figure(metric)) for metric in METRIC_NAMES]
        for each in (panel, all_tests(study))
    }
    return pd.DataFrame({"Held out": [metric_title(study, m) for m in METRIC_NAMES], **columns})
