import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from svmea_core import InputError, Tariff, all_tests, open_study, picked, save_study, workers
from svmea_core.evaluation.metrics import estimate
from svmea_core.methods.catalogue import METHODS
from svmea_core.methods.learners import Learnt, Terms
from svmea_core.methods.trial import run_trial
from svmea_core.panels.settings import EFFORTS
from svmea_core.study.steps import comparison
from svmea_core.svm.recipe import Recipe
from svmea_core.views.methods.comparison import comparison_summary
from svmea_core.work import Progress, finish

TERMS = Terms(Tariff(), Recipe(), EFFORTS["quick"])


@pytest.fixture(scope="module")
def compared(heart_study):
    study = comparison.with_methods(heart_study, "rbf", "cc", "nsga2")
    return study.run(*comparison.comparison_steps(study))


@pytest.mark.parametrize("key", METHODS)
def test_every_method_learns_three_classes(key, iris_study):
    train, test = (iris_study.cohort.take(np.arange(side, 150, 2)) for side in (0, 1))
    learnt = finish(METHODS[key].learn(train, TERMS))
    called = learnt.diagnoses(learnt.scores(test.select(learnt.reads).values))
    assert (called == test.labels).mean() > 0.85


def test_methods_share_the_studys_folds_and_agree_with_its_other_pages(compared):
    entries = {entry.key: entry for entry in comparison.entries(compared)}
    assert list(entries) == ["default", "rbf", "cc", "nsga2"]
    for key, panel in (("default", picked(compared)), ("rbf", all_tests(compared))):
        first = (panel.nested or panel.own).held_out.first(1)
        assert entries[key].score == estimate(first, "balanced_accuracy")
        assert entries[key].cost == panel.cost
    for entry in entries.values():
        np.testing.assert_array_equal(entry.trial.held_out.folds, first.folds)
        assert set(entry.trial.attributes) <= set(compared.cohort.names)
        assert entry.lead.value == pytest.approx(entry.score.value - entries["default"].score.value)


def test_a_comparison_survives_saving_and_new_prices_keep_the_published_results(compared, tmp_path):
    save_study(compared, tmp_path / "study.svmea")
    opened = open_study(tmp_path / "study.svmea")
    assert comparison_summary(opened) == comparison_summary(compared)
    repriced = replace(compared, tariff=Tariff())
    assert repriced.get(comparison.TRIALS["nsga2"])
    assert repriced.out_of_date(comparison.TRIALS["default"])


def test_a_method_that_does_not_suit_the_table_is_refused(heart_study):
    with pytest.raises(InputError, match=r"“dag”.*Choose from: rbf"):
        comparison.with_methods(heart_study, "dag")


def test_scores_on_a_different_scale_in_each_fold_pool_to_the_folds_mean_auc(make_cohort):
    rng = np.random.default_rng(0)
    labels = np.arange(500) % 2
    cohort = make_cohort(rng.normal(size=(500, 1)) + labels[:, None], labels)

    def learn(train, terms):
        yield Progress(0)
        return Learnt(train.names, train.names, lambda x: (x + train.rows.sum()) * [-1, 1])

    held_out = finish(run_trial(learn, cohort, TERMS, "")).held_out
    areas = [roc_auc_score(labels[f], cohort.values[f]) for f in held_out.folds == np.c_[:5]]
    assert estimate(held_out, "auc").value == pytest.approx(np.mean(areas), abs=1e-3)


def test_selection_from_wide_noise_scores_as_chance_on_any_number_of_workers(make_cohort):
    cohort = make_cohort(np.random.default_rng(0).normal(size=(80, 600)), np.arange(80) % 2)
    trial = finish(run_trial(METHODS["nsga2"].learn, cohort, TERMS, ""))
    assert estimate(trial.held_out, "auc").value < 0.68
    assert len(trial.attributes) < 100
    with workers(1):
        alone = finish(run_trial(METHODS["nsga2"].learn, cohort, TERMS, ""))
    np.testing.assert_array_equal(alone.held_out.probabilities, trial.held_out.probabilities)


def test_closing_a_trial_stops_it(iris_study):
    ended = threading.Event()

    def endless(train, terms):
        try:
            while True:
                yield from METHODS["esvm"].learn(train, terms)
        finally:
            ended.set()

    work = run_trial(endless, iris_study.cohort, TERMS, "")
    next(work)
    work.close()
    assert ended.wait(30)
