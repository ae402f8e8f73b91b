"""A rough guess at how long a search will take, to help choose the effort."""

from joblib import cpu_count

from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.panels.settings import EFFORTS, EffortName
from svmea_core.study.study import Study
from svmea_core.svm.fitting import fitted_rows


def seconds(study: Study, name: EffortName) -> float:
    """The constants come from the benchmarks' machine; how far the classes overlap matters too."""
    cohort = study.cohort
    classes, width = len(cohort.classes), min(len(cohort.attributes), MOST_ATTRIBUTES)
    effort = EFFORTS[name].for_table(len(cohort), classes, len(cohort.attributes))
    training = len(cohort) * (1 - 1 / effort.outer_folds)
    rows, pairs = min(training, effort.rows), classes * (classes - 1) / 2
    candidate = 2e-4 + 2.2e-9 * rows**2 * (1 + width / 60) + 5e-8 * rows * pairs
    search = min(effort.candidates, 60 + 2**width) * candidate
    fitting = 1.2e-8 * min(training, fitted_rows(width)) ** 2 + 5e-7 * cohort.values.size
    return (effort.outer_folds + 1) * (search + fitting) / min(cpu_count(), effort.outer_folds + 1)


def duration(study: Study, name: EffortName) -> str:
    guess = seconds(study, name)
    if guess < 5:
        return "a few seconds"
    return (
        f"about {5 * round(guess / 5)} seconds" if guess < 90 else f"about {guess / 60:.0f} minutes"
    )
