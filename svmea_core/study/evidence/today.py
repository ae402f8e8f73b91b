"""A study's side of the comparison: today's practice, at its best on the compared patients."""

from dataclasses import replace

import numpy as np

from svmea_core.data.cohort import Cohort
from svmea_core.data.dataset import FEW_PATIENTS
from svmea_core.data.roles import chosen_column
from svmea_core.evaluation.metrics import Metric, estimate
from svmea_core.evidence.like_with_like import NEARLY_ALL
from svmea_core.evidence.practice import Practice, rule_record
from svmea_core.memo import memoised
from svmea_core.panels.nested import validate_svm
from svmea_core.panels.settings import Effort
from svmea_core.study.steps.svm import SVM, effort
from svmea_core.study.steps.today import TODAY, today_needs_svm, todays_rule, todays_tests
from svmea_core.study.study import Study
from svmea_core.svm.model import Validated
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish


def judged_metric(study: Study) -> Metric:
    """A rule is judged by its calls, and so never by AUC."""
    metric = study.settings.evidence.metric or study.settings.metric
    return "balanced_accuracy" if metric == "auc" and study.settings.evidence.today_rule else metric


def _todays_svm(study: Study) -> Validated:
    return study[TODAY if today_needs_svm(study) else SVM]


@memoised
def todays_practice(study: Study) -> Practice:
    """A column that the rule reads and the tariff does not price is free, which favours today."""
    tests, data, svm = todays_tests(study), study.data, _todays_svm(study)
    cost = study.tariff.cost(study.tariff.offered(tests))
    if rule := todays_rule(study):
        columns = {
            name: chosen_column(data.table, data.choices, name)[study.cohort.rows]
            for name in rule.columns
        }
        record, scored = rule_record(rule, columns, svm.held_out)
        return Practice("Today's rule", cost, tests, record, scored, rule=rule)
    svm, everyone = svm.at(study.settings.operating_point), np.ones(len(study.cohort), bool)
    name = "Today's panel" if today_needs_svm(study) else "All tests"
    return Practice(name, cost, svm.model.names, svm.held_out, everyone, svm.model)


def todays_best(study: Study, rows: np.ndarray) -> Practice:
    """Today's practice on these rows alone. Filled gaps blunt its SVM, so another is fitted on
    just these patients, and the better of the two stands for today."""
    today, cohort, settings = todays_practice(study), study.cohort, study.settings
    usual = today.on(rows)
    enough = np.count_nonzero(np.bincount(cohort.labels[rows]) >= FEW_PATIENTS) >= 2
    if today.rule or rows.mean() > NEARLY_ALL or not enough:
        return usual
    own = _refit(_todays_svm(study), cohort, rows.tobytes(), settings.recipe, effort(study))
    own = own.at(settings.operating_point)
    refitted = replace(usual, held_out=own.held_out, model=own.model)
    metric = judged_metric(study)
    return max(usual, refitted, key=lambda each: estimate(each.held_out, metric).value)


@memoised
def _refit(
    svm: Validated, cohort: Cohort, rows: bytes, recipe: Recipe, effort: Effort
) -> Validated:
    compared = cohort.take(np.frombuffer(rows, bool)).select(svm.model.names)
    return finish(validate_svm(compared, recipe, effort))
