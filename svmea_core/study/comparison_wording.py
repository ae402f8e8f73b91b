"""The comparison of methods in words, shared by the page, the command line and the report."""

import pandas as pd

from svmea_core.data.names import counted
from svmea_core.evaluation.metrics import METRIC_NAMES
from svmea_core.memo import memoised
from svmea_core.methods.learners import MOST_PAIRED_CLASSES
from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.study.steps.comparison import DEFAULT, DEFAULT_NAME, Entry, compared_metric, entries
from svmea_core.study.steps.svm import effort, orderable
from svmea_core.study.study import Study
from svmea_core.study.wording import list_tests, points


@memoised
def methods_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Method": entry.name,
            f"{METRIC_NAMES[compared_metric(study)]}, held out": str(entry.score),
            "Points over svmea's": "" if entry.key == DEFAULT else points(entry.lead),
            "Tests": len(entry.trial.attributes),
            **({"Cost": study.tariff.show(entry.cost)} if study.tariff.is_money else {}),
            "Time per fit": f"{max(entry.trial.seconds, 0.01):.2f} s",
        }
        for entry in entries(study)
    )


def attributes_sentence(study: Study, entry: Entry) -> str:
    """The tests that a method uses, and what the folds' own choices cost if they differed."""
    names, show = entry.trial.attributes, study.tariff.show
    if len(names) == len(orderable(study)):
        sentence = f"Uses all {counted(len(names), 'test')}."
    else:
        sentence = f"Uses {', '.join(list_tests(names, 12))}."
    if set(entry.fold_costs) != {entry.cost}:
        ends = dict.fromkeys([show(min(entry.fold_costs)), show(max(entry.fold_costs))])
        sentence += f" The folds' own choices came to {' to '.join(ends)}."
    return sentence


def comparison_headline(study: Study) -> str:
    default, *others = entries(study)
    ours = f"{DEFAULT_NAME} ({default.score.value:.1%}, {study.tariff.show(default.cost)})"
    if not others:
        return f"So far there is only {ours}."
    best = max(others, key=lambda entry: (entry.lead.low > 0, entry.score.value))
    if best.lead.value <= 0:
        return f"No method here scores higher than {ours}."
    rival = f"{best.name} ({best.score.value:.1%}, {study.tariff.show(best.cost)})"
    if best.lead.low <= 0:
        return f"{rival} leads, but not clearly, over {ours}."
    return f"{rival} scores clearly higher than {ours}."


def comparison_notes(study: Study) -> list[str]:
    """How the comparison was made, and the short cuts that this table called for."""
    cohort, limits, width = study.cohort, effort(study), len(orderable(study))
    notes = [
        f"Every method was fitted in the same {limits.outer_folds} folds, preprocessing and "
        "selection included, and scored on the patients left out. Brackets give 95% intervals, "
        "with no allowance for comparing many methods. Tests and cost are those of a fit on all "
        "rows; time is on one core."
    ]
    if study.settings.metric != "accuracy":
        notes.append("Every class counts equally in training; the sources count every row equally.")
    if study.settings.metric == "specificity":
        notes.append("Most methods cannot aim for a sensitivity, so balanced accuracy is compared.")
    if len(cohort) > limits.rows:
        notes.append(
            f"The evolutionary methods and the grid search learnt from a sample of at most about "
            f"{limits.rows:,} of the {len(cohort):,} rows, and the other SVMs were tuned on one. "
            "Every row was held out once."
        )
    if width > MOST_ATTRIBUTES:
        notes.append(
            f"Except for the SVMs on all tests, each fit first narrowed the {width:,} attributes "
            f"to the {MOST_ATTRIBUTES} most promising, using its own training rows only."
        )
    if len(cohort.classes) > MOST_PAIRED_CLASSES:
        notes.append("With this many classes the evolutionary SVM sets one against all.")
    return notes
