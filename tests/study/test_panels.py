"""The tiers, their two records, the user's own panel, and what must change nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import svmea_core as svmea
from svmea_core.study.panels import pick_is_pending
from svmea_core.study.steps.cases import savings
from svmea_core.study.steps.front import pareto_panels, rare_tests

QUICK = svmea.Settings(effort="quick")


def own_score(panel):
    record = panel.own.held_out
    return balanced_accuracy_score(record.labels, record.predictions)


def patients(rows, shifts, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    columns = {name: rng.normal(size=rows) + shift * ill for name, shift in shifts.items()}
    return pd.DataFrame(columns).round(2).assign(diagnosis=np.where(ill, "ill", "well"))


def studied(frame, *steps, **more):
    study = svmea.new_study(frame, target="diagnosis", positive="ill", settings=QUICK, **more)
    return study.run(svmea.FRONT, *steps)


@pytest.fixture(scope="module")
def noisy():
    """One good test among many useless ones, so that selection flatters a great deal."""
    return studied(patients(90, {"good": 1.0} | {f"noise {i}": 0 for i in range(30)}))


@pytest.mark.parametrize("aim", ["balanced", "sensitivity"])
def test_the_front_is_short_never_falls_and_is_capped_by_each_panels_own_score(
    heart_study, iris_study, noisy, aim
):
    for study in (heart_study, iris_study, noisy):
        settings = replace(study.settings, operating=svmea.OperatingPoint(aim))
        panels = svmea.offered_panels(replace(study, settings=settings))
        costs, scores = [p.cost for p in panels], [p.score.value for p in panels]
        assert len(panels) <= 8
        assert costs == sorted(set(costs))
        assert scores == sorted(scores)
        assert sum(panel.recommended for panel in panels) == 1
        for panel in panels:
            assert panel.score.low <= panel.score.value <= own_score(panel) + 1e-12


def test_the_front_reaches_all_tests_when_each_adds_something():
    study = studied(patients(300, dict.fromkeys("abcdefghijkl", 0.5)))
    panels, whole = svmea.offered_panels(study), svmea.all_tests(study)
    assert len(panels) == 8
    assert len(panels[0].names) == 1
    assert (panels[-1].names, panels[-1].score) == (whole.names, whole.score)
    assert len(svmea.recommended_panel(study).names) >= 8


def test_useless_tests_are_not_recommended_and_do_not_drag_the_front_down():
    study = studied(patients(400, {"a": 1.5, "b": 1.5} | {f"noise {i}": 0 for i in range(40)}))
    panel = svmea.picked(study)
    assert panel.names == ("a", "b")
    assert panel.score.value == pytest.approx(0.856, abs=0.04)  # Φ(1.5 √2 / 2)


def test_the_order_of_rows_and_columns_changes_nothing():
    rng = np.random.default_rng(1)
    frame = patients(120, {"a": 1.2, "b": 0.8, "c": 0.5, "d": 0})
    frame["ward"] = rng.choice(["east", "north", "west"], 120)
    frame["patient"] = [f"P{number}" for number in rng.integers(0, 90, 120)]
    frame.loc[::9, "b"] = np.nan
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1].reset_index(drop=True)
    one, other = (
        svmea.summarise(studied(each, *svmea.EVIDENCE_STEPS, patient_id="patient"))
        for each in (frame, shuffled)
    )
    one, other = (
        pd.json_normalize(each).drop(columns="notices").to_json(double_precision=7)
        for each in (one, other)
    )
    assert one == other


def test_a_named_panel_has_just_those_tests_and_only_its_own_record(heart_study):
    study = svmea.with_panel(heart_study, ["resting ecg", "Age"])
    panel = svmea.picked(study)
    assert panel.names == ("Age (years)", "Resting ECG")
    assert (panel.nested, panel.flattered, panel.cost) == (None, False, 1650)
    assert panel.score.value == pytest.approx(own_score(panel))
    assert set(study.run(svmea.PROTOTYPES)[svmea.PROTOTYPES].model.names) <= set(panel.names)
    with pytest.raises(svmea.InputError, match="no test called “Luck”"):
        svmea.with_panel(heart_study, ["Luck"])
    with pytest.raises(svmea.InputError, match="at least one test"):
        svmea.with_panel(heart_study, [])


def test_a_changed_tier_or_a_pareto_point_keeps_the_allowance_for_its_selection(noisy):
    point = pareto_panels(noisy).within(800).names
    searched = svmea.picked(study := svmea.with_panel(noisy, point))
    extra = next(name for name in noisy.cohort.names if name not in point)
    changed = svmea.picked(svmea.with_panel(study, [*point, extra], changing=True))
    assert all(extra in model.names for model in changed.nested.fold_models)
    for panel in (searched, changed):
        assert panel.flattered
        assert panel.score.value < own_score(panel) - 0.03


def test_a_pick_outlasts_a_new_search_and_the_loss_of_a_test(heart_study, tmp_path):
    names = ("Age (years)", "Resting ECG", "ST slope")
    study = replace(heart_study, pick=(*names, "A test that has gone"))
    assert pick_is_pending(study)
    study = replace(study, settings=replace(study.settings, seed=1)).run(svmea.PROTOTYPES)
    svmea.save_study(study, tmp_path / "own.svmea")
    assert svmea.picked(svmea.open_study(tmp_path / "own.svmea")).names == names


def test_a_rarely_measured_test_is_not_recommended_for_who_had_it():
    frame = patients(300, {"pulse": 0.7, "pain": 0.7, "troponin": 0})
    frame.loc[(frame["diagnosis"] == "well") | (frame.index % 4 == 0), "troponin"] = np.nan
    study = studied(frame)
    assert rare_tests(study) == {"troponin": frame["troponin"].count()}
    assert all("troponin" not in panel.names for panel in svmea.offered_panels(study))
    assert svmea.picked(study).score.value < 0.76


def test_the_case_for_a_bundle_is_made_for_the_whole_order():
    count = svmea.Price(600, "draw", bundle="Blood count")
    tariff = svmea.Tariff(
        {"Hb": count, "WBC": count, "CRP": svmea.Price(900, "draw")}, {"draw": 500}
    )
    study = studied(patients(200, {"Hb": 1.2, "WBC": 1.2, "CRP": 1}), svmea.CASES, costs=tariff)
    cases = {case.name: case for case in study[svmea.CASES].cases}
    assert set(cases) == {"Blood count", "CRP"}
    assert savings(study, cases["Blood count"])[0] == 600
    assert cases["Blood count"].dropped["auc"].value < -0.08
