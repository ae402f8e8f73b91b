"""The verdict is never a false green, and ends in advice against a set of tests or a rule."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep

import svmea_core as svmea
from svmea_core.evaluation.held_out import EXTERNAL, HeldOut
from svmea_core.evaluation.probabilities import likelihood_ratios
from svmea_core.evidence.like_with_like import had_the_tests
from svmea_core.evidence.subgroups import failures, members
from svmea_core.views.blocks import Caution
from svmea_core.views.evidence.verdict import decision_view

PRICES = {"Sign": 1_00, "Marker": 40_00, "Noise": 5_00}


def patients(rows, seed, marker=2.5, prevalence=0.4):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < prevalence
    shifts = {"Sign": 1.2, "Marker": marker, "Noise": 0}
    table = pd.DataFrame({name: rng.normal(size=rows) + shifts[name] * ill for name in shifts})
    return table.round(3).assign(Diagnosis=np.where(ill, "ill", "well"))


def begin(table, **stated):
    tariff = svmea.Tariff({name: svmea.Price(cents) for name, cents in PRICES.items()})
    settings = svmea.Settings(effort="quick", **stated)
    return svmea.new_study(
        table, target="Diagnosis", positive="ill", costs=tariff, settings=settings
    )


def with_sign_alone(study):
    study = study.run(svmea.FRONT)
    return replace(study, pick=svmea.within_budget(study, 1_00).pick)


def saying(study, said):
    """A record of the study's rows with these calls."""
    record = svmea.all_tests(study).validated.held_out
    return replace(record, predictions=np.tile(said, record.repeats))


@pytest.fixture(scope="module")
def complete():
    return with_sign_alone(begin(patients(600, 0)))


def test_a_rarely_measured_test_is_judged_on_those_who_had_it():
    table = patients(1200, 1)
    table.loc[170:, "Marker"] = np.nan
    study = with_sign_alone(begin(table))
    verdict = svmea.picked_verdict(study)
    assert (verdict.test.patients, verdict.advice, verdict.saving) == (170, "keep", 45_00)
    assert verdict.test.difference.value < -0.12
    assert "170 of 1,200" in " ".join(svmea.evidence_summary(study)["sentences"])


def test_stray_gaps_in_many_tests_do_not_leave_nobody():
    rng = np.random.default_rng(0)
    gaps = {f"t{i}": rng.random(1000) < 0.05 for i in range(40)} | {"rare": np.arange(1000) >= 300}
    rows, asked = had_the_tests(gaps, np.ones(1000, bool))
    assert (rows.sum(), asked) == (300, ["rare"])
    rows, asked = had_the_tests({"t0": gaps["t0"]}, np.ones(1000, bool))
    assert (rows == ~gaps["t0"]).all()


def test_nobody_to_compare_is_unclear_and_still_reported():
    table = patients(300, 2)
    table.loc[:149, "Marker"] = table.loc[150:, "Noise"] = np.nan
    study = with_sign_alone(begin(table))
    verdict = svmea.picked_verdict(study)
    assert (verdict.test.patients, verdict.advice) == (0, "unclear")
    assert "No patient had" in svmea.report_html(study)


def test_blanking_todays_tests_in_a_second_table_hides_no_loss(complete):
    second = patients(900, 3)
    second.loc[300:, "Marker"] = np.nan
    verdict = svmea.validate_externally(svmea.with_external(complete, second)).verdict
    assert (verdict.test.patients, verdict.advice) == (300, "keep")


def test_a_second_table_that_lacks_a_test_of_the_panel_still_gets_a_report(complete):
    study = svmea.with_external(complete, patients(100, 3).drop(columns="Sign"))
    assert "could not be scored" in svmea.report_html(study)


def test_finding_none_of_the_ill_never_passes_on_accuracy():
    study = begin(patients(1500, 4, prevalence=0.04), metric="accuracy").run(svmea.SVM)
    nobody = saying(study, np.full(1500, study.cohort.classes.index("well")))
    verdict = svmea.judge(study, "Nobody", 0, nobody)
    assert verdict.test.outcome == "not worse"
    assert (verdict.outcome, verdict.advice) == ("worse", "keep")


def test_a_loss_on_another_class_never_passes():
    table = pd.concat(
        [patients(900, 5, marker=6), patients(150, 6).assign(Noise=9, Diagnosis="odd")]
    )
    study = begin(table, metric="accuracy").run(svmea.SVM)
    said = svmea.all_tests(study).validated.held_out.predictions[: len(table)].copy()
    said[-18:] = study.cohort.classes.index("well")
    verdict = svmea.judge(study, "Cheap", 0, saying(study, said))
    assert verdict.test.outcome == "not worse"
    assert verdict.advice != "switch"
    assert list(verdict.finding.losses) == [study.cohort.classes.index("odd")]


def test_a_missed_required_sensitivity_is_said_first(complete):
    settings = replace(
        complete.settings, required_sensitivity=0.95, operating=svmea.OperatingPoint("balanced")
    )
    first = next(decision_view(replace(complete, settings=settings)))
    assert isinstance(first, Caution)
    assert "missed the required sensitivity of 95%" in first.text


def test_a_rule_is_scored_as_it_stands_and_priced_by_its_tests():
    table = patients(600, 0)
    table.loc[:49, "Sign"] = np.nan
    study = svmea.with_evidence(begin(table), today_rule="sign > 0,6").run(svmea.SVM)
    summary, known = svmea.evidence_summary(study), table.dropna()
    ill, today = known["Diagnosis"] == "ill", summary["today"]
    assert (today["cost"], today["rule"], summary["verdict"]["patients"]) == (1, "Sign > 0.6", 550)
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(ill, known["Sign"] > 0.6),
        "auc": metrics.roc_auc_score(ill, known["Sign"]),
    }
    assert {name: today["metrics"][name]["value"] for name in expected} == pytest.approx(expected)
    verdict = summary["verdict"]
    found = -verdict["extra_missed_per_1000"]["value"] / 1000
    assert verdict["advice"] == "switch"
    assert verdict["price_per_extra_case"] == pytest.approx(-verdict["saving_per_patient"] / found)
    matched = summary["at_rules_sensitivity"]["sensitivity"]["value"]
    assert matched == pytest.approx(today["metrics"]["sensitivity"]["value"], abs=0.05)


def test_a_dearer_panel_that_shows_no_gain_means_keep():
    study = svmea.with_evidence(begin(patients(2000, 7, marker=4)), today_rule="Marker > 2")
    verdict = svmea.picked_verdict(study.run(svmea.SVM))
    assert (verdict.outcome, verdict.advice) == ("not worse", "keep")


def test_a_rule_sets_the_disease_against_all_other_classes(iris_study):
    study = svmea.with_evidence(iris_study, today_rule="Petal width > 1.7")
    assert svmea.picked_verdict(study).today.held_out.n_classes == 2
    assert "Sensitivity for Virginica" in svmea.report_html(study)


def test_a_rule_may_not_read_the_diagnosis(complete):
    with pytest.raises(svmea.InputError, match="holds the diagnosis"):
        svmea.picked_verdict(svmea.with_evidence(complete, today_rule="Diagnosis = ill"))


def test_the_least_cost_threshold_and_the_probabilities_follow_a_stated_prevalence(complete):
    point = svmea.OperatingPoint("cost", missed_case=10, false_alarm=1)
    usual = replace(complete, settings=replace(complete.settings, operating=point))
    new = patients(4000, 8, prevalence=0.02)
    ill = new["Diagnosis"] == "ill"

    def scored(study):
        result = svmea.predict(study, new)
        called = result["prediction"] == "ill"
        assert (called == (result["probability_ill"] > result["threshold_ill"])).all()
        return 10 * (ill & ~called).sum() + (called & ~ill).sum(), result["probability_ill"].mean()

    loss, risk = scored(svmea.with_evidence(usual, prevalence=0.02))
    assert loss < scored(usual)[0] / 2
    assert risk == pytest.approx(0.02, abs=0.005)


def record_of(ill, called):
    rows = np.arange(len(ill))
    return HeldOut(ill * 1, np.eye(2)[called * 1], called * 1, rows, 0 * rows + EXTERNAL, 1)


def test_a_subgroups_failure_is_fishers_exact_test_against_the_rest():
    rows = np.arange(400)
    young, ill = rows < 80, (rows < 15) | (rows >= 244)
    record = record_of(ill, ill & ((rows < 2) | (rows >= 260)))
    groups = members(pd.Series(np.where(young, "young", "old"), dtype="category"), rows)
    (failure,) = failures(record, groups, 0.05)
    assert (failure.group, failure.within, failure.elsewhere) == ("young", (2, 15), (140, 156))
    assert failure.p_value == pytest.approx(4 * fisher_exact([[2, 13], [140, 16]], "less").pvalue)


def test_chance_seldom_makes_a_failure_and_no_tiny_group_is_shown():
    rng, rows = np.random.default_rng(0), np.arange(300)
    site = pd.Series([*rng.choice(list("abcdef"), 298), "lone", None], dtype="category")
    groups, ill = members(site, rows), rows % 3 == 0
    assert list(groups) == list("abcdef")
    found = [failures(record_of(ill, ill ^ (rng.random(300) < 0.2)), groups, 0) for _ in range(300)]
    assert sum(map(bool, found)) <= 15


def test_likelihood_ratios_agree_with_independent_references():
    rows = np.arange(500)
    ill, called = rows < 200, (rows < 170) | (rows >= 455)
    positive, negative = likelihood_ratios(record_of(ill, called))
    assert (positive.value, negative.value) == pytest.approx(
        metrics.class_likelihood_ratios(ill, called)
    )
    for ours, counts in ((positive, (170, 200, 45, 300)), (negative, (30, 200, 255, 300))):
        limits = confint_proportions_2indep(*counts, compare="ratio", method="score")
        assert (ours.low, ours.high) == pytest.approx(limits, rel=0.02)


def test_the_file_of_held_out_predictions_gives_the_verdicts_figures(complete):
    lines, verdict = svmea.held_out_predictions(complete), svmea.picked_verdict(complete)
    scores = lines.filter(like="prediction").apply(
        lambda said: metrics.balanced_accuracy_score(lines["diagnosis"], said)
    )
    gaps = scores.drop("today_prediction") - scores["today_prediction"]
    assert np.isclose(gaps, verdict.test.difference.value).any()
    assert set(lines["row"]) == set(range(1, 601))
