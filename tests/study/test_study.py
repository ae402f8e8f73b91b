import threading
from dataclasses import replace
from functools import partial

import pytest

import svmea_core as svmea
from svmea_core import FRONT, PROTOTYPES, SVM
from svmea_core.errors import InputError
from svmea_core.parallel import together
from svmea_core.study.settings import Settings
from svmea_core.study.steps.svm import effort
from svmea_core.work import Progress


def test_a_price_change_outdates_the_front_but_not_the_svm(heart_study):
    fees = dict.fromkeys(heart_study.tariff.fees, 1)
    edited = replace(heart_study, tariff=replace(heart_study.tariff, fees=fees))
    assert edited.get(SVM) is heart_study[SVM]
    assert edited.out_of_date(FRONT)


def test_a_new_seed_outdates_everything_until_it_is_changed_back(heart_study):
    edited = replace(heart_study, settings=replace(heart_study.settings, seed=5))
    assert all(edited.out_of_date(step) for step in (SVM, FRONT, PROTOTYPES))
    assert replace(edited, settings=heart_study.settings)[FRONT] is heart_study[FRONT]


def test_the_pick_is_what_gets_explained(heart_study):
    assert svmea.picked(heart_study).recommended
    cheapest = svmea.offered_panels(heart_study)[0]
    study = replace(heart_study, pick=cheapest.pick)
    assert svmea.picked(study).names == cheapest.names
    assert study.out_of_date(PROTOTYPES)


def test_a_budget_of_exactly_a_panels_cost_buys_it(heart_study):
    offered = svmea.offered_panels(heart_study)
    assert [svmea.within_budget(heart_study, p.cost).name for p in offered] == [
        p.name for p in offered
    ]
    with pytest.raises(svmea.InputError, match=r"cheapest is \$1\.00"):
        svmea.within_budget(heart_study, 99)


def test_closing_parallel_work_stops_its_tasks():
    stopped = threading.Semaphore(0)

    def endless(name):
        try:
            while True:
                yield Progress(0.5, snapshot=name)
        finally:
            stopped.release()

    work = together([partial(endless, "first")])
    assert next(progress.snapshot for progress in work if progress.snapshot) == "first"
    work.close()
    assert stopped.acquire(timeout=10)


def test_prices_outdate_the_substitutes_even_when_the_search_counts_tests(heart_study):
    counting = replace(heart_study, settings=replace(heart_study.settings, count_attributes=True))
    fees = dict.fromkeys(heart_study.tariff.fees, 1)
    edited = replace(counting, tariff=replace(counting.tariff, fees=fees))
    assert FRONT.stamp(edited) == FRONT.stamp(counting)
    assert svmea.CASES.stamp(edited) != svmea.CASES.stamp(counting)


def test_steps_that_explain_the_pick_wait_for_a_front_that_another_needs(iris_study):
    study = replace(iris_study, results=()).run(PROTOTYPES, svmea.STAGED)
    assert study[PROTOTYPES].model.names == svmea.picked(iris_study).names


def with_settings(study, **changes):
    return replace(study, settings=replace(study.settings, **changes))


def pretend(study, *steps):
    """The study with these steps' newest values as their results for its present inputs."""
    alone = {"companions": (), "needs": lambda _: ()}
    return study.run(*(replace(step, compute=partial(_reuse, step), **alone) for step in steps))


def _reuse(step, study):
    yield Progress(0.0)
    return study.latest(step)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: replace(s, tariff=svmea.Tariff()), None),
        (lambda s: with_settings(s, seed=1), "the seed"),
        (lambda s: with_settings(s, seed=1, effort="thorough"), "the seed and the effort"),
        (lambda s: with_settings(s, metric="accuracy"), "the measure to aim for"),
        (lambda s: with_settings(s, count_attributes=True), None),
        (
            lambda s: with_settings(s, operating=svmea.OperatingPoint("cost")),
            "the threshold or the prevalence",
        ),
        (lambda s: replace(s, pick=svmea.ALL_TESTS), "the picked panel"),
        (lambda s: replace(s, data=svmea.new_study("heart", ignore=["Age"]).data), "the data"),
        (lambda s: svmea.with_evidence(s, margin=0.1), None),
    ],
)
def test_the_cause_is_what_the_user_changed(heart_study, change, cause):
    assert change(heart_study).cause(PROTOTYPES) == cause


def test_a_result_records_the_effort_and_the_patients_behind_it(heart_study):
    for step in svmea.MAIN_STEPS:
        origin = heart_study.result(step).origin
        assert (origin.effort, origin.rows) == (effort(heart_study), 270)
        assert (origin.cohort, origin.earlier) == (heart_study.data.fingerprint, False)


def test_trying_other_settings_evicts_neither_the_full_result_nor_the_picks(heart_study):
    study = pretend(
        replace(heart_study, pick=svmea.offered_panels(heart_study)[0].pick), PROTOTYPES
    )
    mine = [study.result(step) for step in svmea.MAIN_STEPS]
    for number in range(1, 9):
        prototypes = svmea.PrototypeSettings(generations=number)
        study = pretend(with_settings(study, prototypes=prototypes), PROTOTYPES)
    for seed in range(1, 9):
        study = pretend(with_settings(study, seed=seed), FRONT, SVM, PROTOTYPES)
    study = replace(study, settings=heart_study.settings)
    assert [study.result(step) for step in svmea.MAIN_STEPS] == mine
    assert sum(result.step == FRONT.name for result in study.results) == 4


@pytest.mark.parametrize(
    "bad",
    [
        {"seed": -1},
        {"seed": 1.5},
        {"metric": "f1"},
        {"effort": "fast"},
        {"scaling": None},
        {"required_sensitivity": 90},
        {"operating": "balanced"},
        {"svm": "linear"},
        {"count_attributes": "no"},
    ],
)
def test_a_bad_setting_is_refused_when_it_is_made(bad):
    with pytest.raises(InputError, match=repr(*bad.values())):
        Settings(**bad)


def test_a_required_sensitivity_sets_the_threshold_under_any_metric():
    point = Settings(required_sensitivity=0.95).operating_point
    assert (point.aim, point.target) == ("sensitivity", 0.95)
