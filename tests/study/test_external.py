import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import svmea_core as svmea
from svmea_core.data.dataset import Dataset
from svmea_core.data.roles import with_merged
from svmea_core.evaluation.operating import diagnose
from svmea_core.study.evidence.external import validate_externally, with_external
from svmea_core.study.storage.file import read_study, study_bytes
from svmea_core.views.evidence.summary import evidence_summary


def patients(seed, n):
    rng = np.random.default_rng(seed)
    ill = rng.random(n) < 0.4
    return pd.DataFrame(
        {
            "Patient ID": [f"P{seed}-{i}" for i in range(n)],
            "Glucose": (rng.normal(5, 1, n) + 2 * ill).round(3),
            "Age": rng.normal(60, 10, n).round(1),
            "Sex": rng.choice(["female", "male"], n),
            "Diagnosis": np.where(ill, "ill", "healthy"),
        }
    )


@pytest.fixture(scope="module")
def study():
    settings = svmea.Settings(effort="quick")
    study = svmea.new_study(patients(0, 200), patient_id="Patient ID", settings=settings)
    return study.run(svmea.FRONT)


def validate(study, frame):
    return validate_externally(with_external(study, frame))


def test_the_frozen_model_is_scored_whatever_the_layout(study):
    frame = patients(1, 600)
    model = svmea.picked(study).validated.model
    values = frame.assign(Sex=frame["Sex"] == "male")[list(model.names)].to_numpy(float)
    right = diagnose(model.probabilities(values), model.thresholds) == (frame["Diagnosis"] == "ill")
    retyped = frame.assign(Diagnosis=frame["Diagnosis"].str.upper()).rename(columns=str.lower)
    external = validate(study, retyped.iloc[:, ::-1])
    figure = svmea.estimate(external.held_out, "accuracy")
    wilson = binomtest(int(right.sum()), 600).proportion_ci(method="wilson")
    assert (figure.value, figure.low, figure.high) == pytest.approx((right.mean(), *wilson))
    assert external.rows_in_both == ()
    assert external.verdict.test.patients == 600


def test_a_change_of_unit_leads_the_shifts(study):
    frame = patients(1, 300)
    frame = frame.assign(Glucose=18 * frame["Glucose"], Age=frame["Age"].mask(frame.index < 30))
    shifts = {each.attribute: each for each in validate(study, frame).shifts}
    old, new = patients(0, 200)["Glucose"].to_numpy(), frame["Glucose"].to_numpy()
    expected = (new.mean() - old.mean()) / np.sqrt((old.var() + new.var()) / 2)
    assert next(iter(shifts)) == "Glucose"
    assert shifts["Glucose"].standardised == pytest.approx(expected)
    assert (shifts["Glucose"].out_of_range, shifts["Age"].missing) == (1, (0, 0.1))


def test_patients_in_both_tables_are_reported_and_not_scored(study):
    frame, known = patients(1, 100), patients(0, 200)
    frame.loc[2, "Patient ID"] = "P0-7"  # another visit
    frame.iloc[5, 1:] = known.iloc[9, 1:]  # the same results under a new id
    frame.loc[8, "Diagnosis"] = None
    external = validate(study, frame)
    assert external.rows_in_both == (3, 6)
    assert len(external.held_out.labels) == 97
    assert "2 rows of patients who are in both tables" in " ".join(external.notices)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (patients(0, 200), "no new patient"),
        (patients(1, 50).drop(columns="Diagnosis"), "true diagnosis"),
        (patients(1, 50).drop(columns="Glucose"), "“Glucose”, which the picked panel needs"),
        (patients(1, 50).replace("ill", "sick"), "“sick”"),
    ],
)
def test_a_table_that_cannot_validate_is_refused(study, frame, message):
    with pytest.raises(svmea.InputError, match=message):
        validate(study, frame)


def test_a_table_of_one_class_and_only_the_panels_tests_is_saved_and_summarised(study):
    frame = patients(1, 80).query("Diagnosis == 'ill'")[[*svmea.picked(study).names, "Diagnosis"]]
    reopened = read_study(io.BytesIO(study_bytes(with_external(study, frame))), "study")
    summary = evidence_summary(reopened)["external"]
    assert summary["rows"] + len(summary["rows_in_both"]) == len(frame)
    assert summary["verdict"] is None
    assert np.isnan(summary["metrics"]["specificity"]["value"])
    assert np.isnan(summary["metrics"]["balanced_accuracy"]["value"])


def test_merged_classes_and_ids_without_their_zeros_carry_over():
    def three_classes(seed, ids):
        frame = patients(seed, 120).assign(**{"Patient ID": ids})
        frame.loc[:9, "Diagnosis"], frame.loc[10:14, "Diagnosis"] = "very ill", "unsure"
        return frame

    study = svmea.new_study(
        three_classes(0, [f"{i:04}" for i in range(120)]),
        patient_id="Patient ID",
        merge=["very ill=ill", "unsure="],
        settings=svmea.Settings(effort="quick"),
    )
    external = validate(study.run(svmea.SVM), three_classes(1, np.arange(238, 118, -1)))
    assert external.rows_in_both == (120,)
    assert len(external.held_out.labels) == 114
    assert (external.held_out.labels[:10] == study.cohort.classes.index("ill")).all()


def test_named_classes_keep_their_places_and_a_second_table_may_keep_the_old_names(study):
    table, choices = study.data.table, study.data.choices
    for names in ({"ill": "Case"}, {"Case": "Diabetes", "healthy": "Well"}):
        choices = with_merged(table, choices, names)
    named = replace(study, data=Dataset(table, choices)).run(svmea.FRONT)
    assert (named.cohort.classes, choices.positive) == (("Well", "Diabetes"), "Diabetes")
    assert choices.merged == {"ill": "Diabetes", "healthy": "Well"}
    before, after = (validate_externally(with_external(s, patients(1, 50))) for s in (study, named))
    np.testing.assert_array_equal(after.held_out.labels, before.held_out.labels)
    np.testing.assert_array_equal(after.held_out.probabilities, before.held_out.probabilities)


def test_unique_ids_of_the_study_are_no_new_patients_and_new_categories_get_a_notice():
    def table(seed, first):
        rng, rows = np.random.default_rng(seed), np.arange(80)
        sexes = ["F", "M", "X"] if seed else ["F", "M"]
        columns = {"Code": [f"A-{first + row:04}" for row in rows], "Sex": rng.choice(sexes, 80)}
        return pd.DataFrame(columns | {"CRP": rng.normal(rows % 2), "Diagnosis": rows % 2})

    study = svmea.new_study(table(0, 1), settings=svmea.Settings(effort="quick")).run(svmea.SVM)
    external = validate_externally(with_external(study, table(1, 51)))
    assert external.rows_in_both == tuple(range(1, 31))
    assert any("“Sex” holds a category that the study never saw" in n for n in external.notices)


def test_percentages_are_read_as_the_studys_fractions():
    def with_ejection(frame):
        return frame.assign(EF=(0.8 - frame.pop("Glucose") / 20).round(2))

    settings, other = svmea.Settings(effort="quick"), with_ejection(patients(1, 100))
    study = svmea.new_study(with_ejection(patients(0, 200)), settings=settings).run(svmea.SVM)
    typed = other.assign(EF=other["EF"].map("{:.0%}".format))
    plain, percent = (validate(study, frame).held_out for frame in (other, typed))
    assert percent.probabilities == pytest.approx(plain.probabilities)
