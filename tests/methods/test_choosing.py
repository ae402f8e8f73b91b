from dataclasses import replace

import numpy as np
import pytest

from svmea_core import FRONT
from svmea_core.methods.front_choices import information_gains, weighted_choice
from svmea_core.methods.settings import MethodSettings
from svmea_core.study.steps.frequent_tests import FREQUENT, frequency_table, frequent_tests


@pytest.mark.parametrize(("weight", "choice"), [(0, 0), (0.5, 1), (0.95, 2), (1, 2)])
def test_the_weighted_sum_runs_from_cheapest_to_best(weight, choice):
    assert weighted_choice(np.array([1, 20, 300]), np.array([0.6, 0.8, 0.82]), weight) == choice


def test_information_gain_matches_quinlans_weather_example(make_cohort):
    outlook = np.array([0, 0, 1, 2, 2, 2, 1, 0, 0, 2, 0, 1, 1, 2], float)
    play = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0])
    cohort = make_cohort(np.column_stack([outlook, np.where(play, 1, np.nan)]), play)
    np.testing.assert_allclose(information_gains(cohort, cohort.names), [0.2467, 0], atol=1e-4)


def test_each_fold_takes_the_most_frequent_tests_of_its_own_front(heart_study):
    settings = replace(heart_study.settings, methods=MethodSettings(frequent=4))
    study = replace(heart_study, settings=settings).run(FREQUENT)
    assert study[FREQUENT].model.names == frequent_tests(study)
    assert list(frequent_tests(study)) == frequency_table(study)["Test"][:4].tolist()
    for model, front in zip(study[FREQUENT].fold_models, study[FRONT].fold_fronts, strict=True):
        counts = {n: sum(n in p.model.names for p in front.panels) for n in study.cohort.names}
        assert [counts[name] for name in model.names] == sorted(counts.values())[::-1][:4]
