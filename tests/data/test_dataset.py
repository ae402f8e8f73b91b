import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svmea_core.data.dataset import Dataset, describe
from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.groups import copies, patient_groups
from svmea_core.data.new_patients import patient_values
from svmea_core.data.profile import distribution, most_different
from svmea_core.data.read.reading import read_table
from svmea_core.data.roles import guess_choices, with_roles, with_target
from svmea_core.errors import InputError


def table_of(columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), "test.csv")


def dataset_of(columns, **given):
    table = table_of(columns)
    return Dataset(table, guess_choices(table, **given))


@pytest.fixture
def clinic():
    rng = np.random.default_rng(0)
    return {
        "seq": rng.permutation(60) + 100,
        "PatientID": np.repeat(rng.choice(10**6, 30, replace=False), 2),
        "seen": pd.date_range("2020-01-01", periods=30).repeat(2),
        "remark": [f"remark {n % 55}" for n in range(60)],
        "site": "A",
        "Outcome": ["well", "well", "dead"] * 20,
        "Body mass index (kg/m²)": rng.normal(25, 3, 60).round(1),
        "platelets": rng.choice(np.arange(100_000, 400_000), 60, replace=False),
        "smoker": rng.integers(0, 2, 60),
    }


def test_only_measurements_predict_by_default(clinic):
    data = dataset_of(clinic)
    assert data.choices.predictors == ("Body mass index (kg/m²)", "platelets", "smoker")
    assert (data.choices.target, data.choices.positive) == ("Outcome", "dead")
    bmi, _, smoker = data.cohort.attributes
    assert (bmi.unit, bmi.decimals, smoker.categories) == ("kg/m²", 1, ("0", "1"))
    np.testing.assert_array_equal(pd.factorize(data.cohort.groups)[0], np.repeat(np.arange(30), 2))


def test_serial_numbers_do_not_predict_but_large_counts_do():
    rng = np.random.default_rng(0)
    data = dataset_of(
        {
            "Episode": 9_230_001 + 13 * rng.permutation(60),
            "Lab No": 7 * rng.permutation(60),
            "Platelets": 150_000 + 4_000 * rng.permutation(60),
            "class": ["pending", *["sepsis"] * 19, *["control"] * 40],
        }
    )
    assert (list(data.choices.predictors), data.choices.positive) == (["Platelets"], "sepsis")


def test_given_choices_are_matched_loosely_or_refused_by_name(clinic):
    choices = dataset_of(clinic, target="Smoker ", positive="0", ignore=["outcome"]).choices
    assert (choices.target, choices.positive, choices.roles["Outcome"]) == (
        "smoker",
        "0",
        "ignored",
    )
    for given in ({"target": "xyz"}, {"positive": "xyz"}, {"ignore": ["xyz"]}):
        with pytest.raises(InputError, match="xyz"):
            dataset_of(clinic, **given)


def test_a_measurement_named_after_the_diagnosis_is_not_the_diagnosis():
    columns = {"age at diagnosis": [*range(40, 60)] * 2, "relapse": ["yes", "no"] * 20}
    assert dataset_of(columns).choices.target == "relapse"


def test_changing_choices(clinic):
    data = dataset_of(clinic)
    assert with_target(data.table, data.choices, "smoker").roles["Outcome"] == "categorical"
    changed = with_roles(data.table, data.choices, {"seq": "numeric", "platelets": "ignored"})
    assert changed.predictors == ("seq", "Body mass index (kg/m²)", "smoker")


@pytest.mark.parametrize(
    ("common", "rare", "disease"),
    [
        ("1", "0", "1"),
        ("1", "-1", "1"),
        ("2", "1", "1"),
        ("+", "-", "+"),
        ("ckd", "notckd", "ckd"),
        ("Malignant", "Benign", "Malignant"),
        ("B", "M", "M"),
    ],
)
def test_the_disease_is_guessed(common, rare, disease):
    assert dataset_of({"class": [common] * 8 + [rare] * 4}).choices.positive == disease


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["a"] * 60, "only “a”"), (["a", "b"] * 29 + ["c"] * 2, "“c”"), (range(60), "60 values")],
)
def test_a_table_that_cannot_be_validated_is_still_described(labels, cause):
    data = dataset_of({"x": np.linspace(0, 1, 60), "class": labels})
    with pytest.raises(InputError, match=cause):
        _ = data.cohort
    assert cause in json.loads(json.dumps(describe(data)))["notices"][-1]


def test_rows_without_a_diagnosis_are_left_out():
    data = dataset_of({"x": np.linspace(0, 1, 8), "class": [None, 0, 1, 0, 1, None, 0, 1]})
    assert list(data.cohort.rows) == [1, 2, 3, 4, 6, 7]
    assert data.cohort.classes == ("0", "1")
    assert "Left out 2 rows without a diagnosis." in data.notices


def test_copies_are_grouped_but_coincidences_are_not():
    rng = np.random.default_rng(0)
    measured = rng.normal(size=(50, 4)).round(2)
    measured[0, 0] = np.nan
    assert list(copies(np.vstack([measured, measured]))) == [*range(50), *range(50)]
    assert list(copies(rng.integers(0, 2, (200, 4)).astype(float))) == list(range(200))


def test_copies_join_rows_without_an_id_but_never_two_ids():
    originals, ids = np.array([0, 0, 0, 3, 3, 5, 6]), np.array([-1, 7, 8, -1, -1, 8, -1])
    assert list(patient_groups(originals, ids)) == [0, 0, 1, 2, 2, 1, 3]


def test_the_fingerprint_follows_the_cohort_only(clinic):
    data = dataset_of(clinic)
    assert dataset_of(clinic | {"site": "B"}).fingerprint == data.fingerprint
    assert dataset_of(clinic | {"smoker": 1 - clinic["smoker"]}).fingerprint != data.fingerprint
    for change in ({"positive": "well"}, {"patient_id": None}):
        assert Dataset(data.table, replace(data.choices, **change)).fingerprint != data.fingerprint


@pytest.mark.parametrize(
    ("key", "attributes", "ill", "rows", "missing"),
    [
        ("heart", 13, 120, 270, 0),
        ("pima", 8, 268, 768, 652),
        ("breast_cancer", 9, 241, 699, 16),
        ("hepatitis", 19, 32, 155, 167),
        ("hypothyroid", 19, 151, 3163, 5329),
        ("iris", 4, 50, 150, 0),
    ],
)
def test_examples_match_their_published_counts(key, attributes, ill, rows, missing):
    data, tariff = load_example(key)
    cohort = data.cohort
    assert cohort.values.shape == (rows, attributes)
    assert (cohort.counts[cohort.positive], np.isnan(cohort.values).sum()) == (ill, missing)
    assert tariff.is_money == EXAMPLES[key].priced
    for name, column in zip(cohort.names, cohort.values.T, strict=True):
        assert distribution(cohort, name).counts.sum() == np.isfinite(column).sum()


def test_a_typing_error_does_not_flatten_a_distribution():
    pressures = [*np.linspace(90, 180, 99).round(), 12_000]
    spread = distribution(dataset_of({"bp": pressures, "class": [0, 1] * 50}).cohort, "bp")
    assert (spread.edges[0], spread.edges[-1], spread.outliers) == (90, 185, 1)


def test_glucose_differs_most_in_pima():
    assert most_different(load_example("pima")[0])[0] == "Glucose (mg/dL)"


def test_new_patients_in_any_column_order():
    data, _ = load_example("heart")
    new = table_of(data.table.frame.iloc[:5, -2::-1])
    values = patient_values(new, data.cohort.attributes, data.choices)
    np.testing.assert_array_equal(values, data.cohort.values[:5])


def test_new_patients_as_they_are_typed():
    data, _ = load_example("heart")
    attributes = data.cohort.select(["Age (years)", "Sex"]).attributes
    new = table_of({"sex": ["MALE", "other", "female"], "age": [50, 60, None]})
    values = patient_values(new, attributes, data.choices)
    np.testing.assert_array_equal(values, [[50, 1], [60, np.nan], [np.nan, 0]])
    with pytest.raises(InputError, match=r"no column “Age \(years\)”"):
        patient_values(table_of({"Sex": ["Male"], "Age (days)": [9]}), attributes, data.choices)
    with pytest.raises(InputError, match="“old”"):
        patient_values(table_of({"Sex": ["Male"], "Age": ["old"]}), attributes, data.choices)


def test_codes_for_missing_apply_to_new_patients():
    data, _ = load_example("pima")
    attributes = data.cohort.attributes[:2]
    values = patient_values(
        table_of({"Pregnancies": [0], "Glucose": [0]}), attributes, data.choices
    )
    np.testing.assert_array_equal(values, [[0, np.nan]])
