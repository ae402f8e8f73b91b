import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import svmea_core as svmea
from svmea_core.evaluation.probabilities import calibration
from svmea_core.study.evidence.subgroups import subgroups
from svmea_core.study.evidence.verdict import picked_verdict, with_evidence
from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.cases import CASES, savings
from svmea_core.study.steps.today import TODAY
from svmea_core.views.evidence.advice import change_sentence, difference_sentence, money_sentence
from svmea_core.views.evidence.baselines import baseline_records, baselines_sentence
from svmea_core.views.evidence.probabilities import calibration_sentence
from svmea_core.views.evidence.subgroups import subgroups_sentence
from svmea_core.views.evidence.summary import check_evidence, evidence_summary
from svmea_core.views.evidence.threshold import predictive_sentence, total_cost
from svmea_core.views.panels.cautions import cautions, chance_warning, missingness_warning
from svmea_core.views.panels.performance import threshold_sentence

QUICK = svmea.Settings(effort="quick")


@pytest.fixture(scope="module")
def planted():
    """“a” and “b” matter and share a fee, “twin” repeats “a” at a higher price, one patient in
    six is ill, and at site “south” the diagnosis has nothing to do with the tests."""
    rng, n = np.random.default_rng(0), 900
    ill, south = rng.random(n) < 1 / 6, np.arange(n) % 6 == 0
    a, b = rng.normal(size=(2, n)) + 2 * (ill & ~south) + 2 * (south & (rng.random(n) < 1 / 6))
    frame = pd.DataFrame(
        {"a": a, "b": b, "twin": a + rng.normal(0, 0.05, n), "noise": rng.normal(size=n)}
    ).assign(unpriced=rng.normal(size=n), site=np.where(south, "south", "north"), diagnosis=ill * 1)
    prices = {"a": svmea.Price(300, "draw"), "b": svmea.Price(200, "draw")}
    prices |= {"twin": svmea.Price(5000), "noise": svmea.Price(900)}
    tariff = svmea.Tariff(prices, {"draw": 1000}, "$")
    study = svmea.new_study(frame, costs=tariff, ignore=["site"], settings=QUICK)
    study = study.run(svmea.FRONT, BASELINES, CASES)
    assert svmea.picked(study).names == ("a", "b")
    return study


def operating(study, *point, **prices):
    settings = replace(study.settings, operating=svmea.OperatingPoint(*point, **prices))
    return replace(study, settings=settings)


def test_the_verdict_counts_money_and_errors(planted):
    study = with_evidence(planted, margin=0.08, patients_per_year=250)
    verdict = picked_verdict(study)
    assert verdict.outcome == "not worse"
    assert "saves $14,750 a year" in money_sentence(study, verdict)
    (_, alarms, missed, _), (_, alarms_today, missed_today, _) = (
        metrics.confusion_matrix(record.labels, record.predictions).ravel() / record.repeats
        for record in (svmea.picked(study).validated.held_out, study[svmea.SVM].held_out)
    )
    assert verdict.extra_missed.value == pytest.approx((missed - missed_today) / 0.9)
    assert verdict.extra_false_alarms.value == pytest.approx((alarms - alarms_today) / 0.9)
    rare = picked_verdict(with_evidence(study, prevalence=verdict.terms.prevalence / 10))
    assert rare.extra_missed.high == pytest.approx(verdict.extra_missed.high / 10)


def test_a_useless_panel_is_worse(planted):
    verdict = picked_verdict(svmea.with_panel(planted, ["noise"]))
    assert (verdict.outcome, verdict.test.patients_needed) == ("worse", None)


def test_todays_panel_is_validated_on_the_same_folds_and_priced(planted):
    study = with_evidence(planted, today=("Twin ", "noise")).run(TODAY)
    today = study[TODAY]
    assert today.model.names == ("noise", "twin")
    assert (today.held_out.folds == svmea.picked(study).validated.held_out.folds).all()
    assert picked_verdict(study).saving == 5900 - 1500
    assert "drops “noise” and “twin”, and adds “a” and “b”" in change_sentence(
        study, svmea.picked(study), picked_verdict(study)
    )
    assert with_evidence(study, today=("twin",)).get(TODAY) is None
    assert picked_verdict(with_evidence(planted, today=("b", "a"))) is None


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"today": ("a", "unpriced")}, "Give it a price"),
        ({"today": ("ferritin",)}, "no attribute"),
        ({"subgroups": "diagnosis"}, "Choose from"),
        ({"margin": 5}, "fraction such as 0.05"),
        ({"prevalence": 10}, "fraction"),
    ],
)
def test_bad_statements_are_refused(planted, stated, message):
    with pytest.raises(svmea.InputError, match=message):
        check_evidence(with_evidence(planted, **stated))


def test_class_weights_do_not_distort_the_probabilities(planted):
    fit = calibration(svmea.picked(planted).validated.held_out)
    assert abs(fit.intercept.value) < 0.1  # weighted probabilities would give about log(1 / 5)
    assert fit.slope.low < 1 < fit.slope.high


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_every_model_meets_a_target_on_held_out_patients(planted, aim):
    records = baseline_records(operating(planted, aim, 0.9).run(BASELINES))
    for name in ("SVM", "Logistic regression", "Gradient boosting"):
        assert svmea.estimate(records[name], aim).value == pytest.approx(0.9, abs=0.04)


def test_prices_set_the_threshold_and_the_label_follows_it(planted):
    study = operating(planted, "cost", missed_case=900, false_alarm=100)
    record = svmea.picked(study).validated.held_out
    assert (record.predictions == (record.risks > 0.1)).all()
    _, alarms, missed, _ = metrics.confusion_matrix(record.labels, record.predictions).ravel()
    expected = 1500 + 100 * (900 * missed + 100 * alarms) / len(record.labels)
    assert total_cost(study, 1500, record) == pytest.approx(expected)


def test_on_a_linear_problem_the_svm_is_said_to_be_no_better(planted):
    said = baselines_sentence(planted)
    assert "no better than logistic regression" in said
    assert "beats always naming the commonest class" in said


def test_nothing_learns_from_noise():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(120, 130))).add_prefix("x")
    study = svmea.new_study(frame.assign(diagnosis=np.arange(120) % 2), settings=QUICK)
    study = study.run(BASELINES)
    assert all(svmea.estimate(r, "auc").low < 0.5 for r in study[BASELINES].records.values())
    assert "beats" not in baselines_sentence(study)
    assert "guessing" in " ".join(evidence_summary(study)["sentences"])


def test_each_test_has_its_real_saving_its_loss_and_its_substitute(planted):
    cases = {case.name: case for case in planted[CASES].cases}
    assert set(cases) == {"a", "b", "twin", "noise"}
    assert (cases["a"].folds, cases["noise"].folds) == (10, 0)
    assert cases["a"].substitute == "twin"
    assert savings(planted, cases["a"]) == (300, 300 - 5000)  # “b” still needs the blood draw
    assert cases["a"].dropped["auc"].value < -0.01
    assert abs(cases["a"].substituted["auc"].value) < 0.005
    assert cases["noise"].dropped["auc"].low < 0 < cases["noise"].dropped["auc"].high


def test_a_panel_of_one_test_falls_to_guessing_without_it(planted):
    single = next(p for p in reversed(svmea.offered_panels(planted)) if len(p.names) == 1)
    case = replace(planted, pick=single.names).run(CASES)[CASES].cases[0]
    score = svmea.estimate(single.validated.held_out, "balanced_accuracy").value
    assert case.dropped["balanced_accuracy"].value == pytest.approx(0.5 - score, abs=0.02)


def test_subgroups_find_the_site_where_it_fails(planted):
    north, south = subgroups(planted, "site")
    record = svmea.picked(planted).validated.held_out.take(np.arange(900) % 6 == 0)
    expected = metrics.balanced_accuracy_score(record.labels, record.predictions)
    assert south.figures["balanced_accuracy"].value == pytest.approx(expected)
    assert (north.rows, south.rows) == (750, 150)
    assert "Where “site” is south" in subgroups_sentence(planted, "site")
    bands = subgroups(planted, "noise")
    assert [band.rows for band in bands] == pytest.approx([225] * 4, abs=5)
    cut = float(bands[0].name.removeprefix("up to "))
    assert (cut, bands[0].rows) == (round(cut, 2), (planted.data.column("noise") <= cut).sum())


def test_subgroups_never_name_a_single_patient(iris_study):
    frame = iris_study.data.table.frame.assign(
        bed=[f"room {i % 70} east" for i in range(149)] + [None]
    )
    frame["bed"] = frame["bed"].mask(frame.index < 60, "ward")
    study = svmea.new_study(frame, target="Species", ignore=["bed"], settings=QUICK)
    groups = subgroups(study.run(svmea.SVM), "bed")
    assert [(group.name, group.rows) for group in groups] == [("ward", 60), ("Smaller groups", 89)]


def test_the_summary_gives_each_class_against_the_rest(iris_study):
    study = with_evidence(iris_study, subgroups=iris_study.cohort.names[0])
    summary = json.loads(json.dumps(evidence_summary(study)))
    record = svmea.picked(study).validated.held_out
    for label, name in enumerate(study.cohort.classes):
        truly, risks = record.labels == label, record.probabilities[:, label]
        own = summary["classes"][name]
        assert own["auc"]["value"] == pytest.approx(metrics.roc_auc_score(truly, risks))
        expected = metrics.recall_score(truly, record.predictions == label)
        assert own["sensitivity"]["value"] == pytest.approx(expected)
    assert sum(group["rows"] for group in summary["subgroups"]["groups"]) == 150
    assert (len(summary["baselines"]), len(summary["tests"])) == (3, 4)


def test_a_stand_in_chosen_by_other_folds_does_not_make_the_only_test_dispensable():
    rng, ill = np.random.default_rng(0), np.arange(200) % 2
    twins = rng.normal(12 * ill, 1, (3, 200))
    frame = pd.DataFrame(dict(zip("abc", twins, strict=True))).assign(diagnosis=ill)
    study = svmea.new_study(frame, keep=list("abc"), settings=QUICK).run(svmea.FRONT, CASES)
    case = study[CASES].cases[0]
    assert svmea.picked(study).names == (case.name,)
    assert case.folds < 5
    assert case.dropped["balanced_accuracy"].value == pytest.approx(-0.5)
    assert case.substituted["balanced_accuracy"].value == 0
    assert "is the same (" in difference_sentence(picked_verdict(study))
    assert "No slope" in calibration_sentence(svmea.picked(study).validated.held_out)


def test_the_commonest_class_is_no_rival_in_specificity(planted):
    assert "commonest" not in baselines_sentence(with_evidence(planted, metric="specificity"))


def test_an_extreme_threshold_is_stated_and_leaves_no_gap_in_a_sentence(planted):
    study = operating(planted, "cost", missed_case=5000)
    assert "above 0.020%" in threshold_sentence(study, svmea.picked(study))
    study = operating(planted, "cost", missed_case=1e9)
    assert predictive_sentence(study) == "No held-out patient got a negative result."


def test_a_model_is_likened_to_guessing_only_if_it_neither_ranks_nor_diagnoses(planted):
    panel = svmea.picked(planted)

    def warning(**changes):
        record = replace(panel.validated.held_out, **changes)
        return chance_warning(replace(panel, validated=replace(panel.validated, held_out=record)))

    flat, same = np.full((1800, 2), 0.5), np.zeros(1800, int)
    assert warning(probabilities=flat) is None
    assert warning(predictions=same) is None
    assert "guessing" in warning(probabilities=flat, predictions=same)


def test_a_test_that_one_class_mostly_lacks_is_named():
    rng, ill = np.random.default_rng(0), np.arange(200) % 2
    values = rng.normal(ill, 1, (2, 200))
    values[0, (ill == 0) & (np.arange(200) < 120)] = values[1, :100] = np.nan
    frame = pd.DataFrame({"uneven": values[0], "even": values[1], "diagnosis": ill})
    study = svmea.new_study(frame, settings=QUICK).run(svmea.SVM)
    said = missingness_warning(study, svmea.picked(study))
    assert said in cautions(study, svmea.picked(study))
    assert said.startswith("“uneven” is missing for 60% of the patients with “0” and 0% of the")
    assert "“even”" not in said
