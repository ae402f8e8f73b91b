"""Leaks, codes for missing, merged classes, duplicates and Table 1."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve
from typer.testing import CliRunner

from svmea_core.cli.main import app
from svmea_core.data.codes import suspected_codes
from svmea_core.data.cohort_table import table_one
from svmea_core.data.dataset import Dataset
from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.leaks import lone_accuracy
from svmea_core.data.read.reading import read_table
from svmea_core.data.roles import guess_choices, with_roles, with_target
from svmea_core.errors import InputError
from svmea_core.study.start import new_study

ROWS = 400


@pytest.fixture
def births():
    rng = np.random.default_rng(0)
    low = rng.random(ROWS) < 0.3
    marker = (rng.normal(size=ROWS) + 3.2 * low).round(2)
    return pd.DataFrame({"marker": marker, "age": rng.integers(18, 45, ROWS), "class": low * 1})


@pytest.mark.parametrize("seed", range(5))
def test_lone_accuracy_is_the_best_point_of_the_roc_curve(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, 200)
    values = (rng.normal(size=200) + labels * (-1) ** seed * 2).round(1)
    false, true, _ = roc_curve(labels, values)
    best = (1 + np.abs(true - false).max()) / 2
    assert lone_accuracy(values, labels, ordered=True) == pytest.approx(best)


@pytest.mark.parametrize(
    "leak",
    [
        lambda low, noise: 2500 + np.where(low, -1, 1) * (1 + 900 * noise),
        lambda low, noise: np.where(low, "incubator", "home"),
        lambda low, noise: np.where(low, noise, np.nan),
    ],
)
def test_a_flawless_column_is_left_out_until_it_is_kept(births, leak):
    births["after"] = leak(births["class"], np.random.default_rng(1).random(ROWS))
    data = new_study(births).data
    assert data.cohort.names == ("marker", "age")
    assert "“after” may give the diagnosis away" in data.warnings[0] == data.notices[0]
    kept = new_study(births, keep=["after"]).data
    assert ("after" in kept.cohort.names, kept.warnings) == (True, ())
    assert with_target(data.table, data.choices, "after").suspects.keys() <= {"class"}


def test_a_nearly_flawless_column_stays_and_is_asked_about(births):
    births["treated"] = births["class"] ^ (np.arange(ROWS) % 40 == 0)
    choices = new_study(births).data.choices
    assert (list(choices.suspects), choices.undecided) == (["treated"], True)


def test_an_id_put_to_use_is_checked(births):
    data = new_study(births.sort_values("class").assign(id=range(ROWS))).data
    assert list(with_roles(data.table, data.choices, {"id": "numeric"}).suspects) == ["id"]


@pytest.mark.parametrize("key", EXAMPLES)
def test_honest_tests_raise_no_question(key):
    data, _ = load_example(key)
    assert (data.warnings, suspected_codes(data.table, data.choices)) == ((), [])


def test_luck_among_many_columns_is_no_leak():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2000)))
    assert not new_study(frame.assign(outcome=[0, 1] * 6)).data.choices.suspects


def test_zeros_are_suspected_in_pimas_five_measurements_and_not_in_pregnancies():
    pima = load_example("pima")[0]
    data = new_study(pima.table.frame.fillna(dict.fromkeys(pima.cohort.names, 0))).data
    found = {code.column: (code.value,) for code in suspected_codes(data.table, data.choices)}
    assert found == pima.choices.missing_codes
    treated = new_study(data.table.frame, missing=[f"{name}=0" for name in found])
    np.testing.assert_array_equal(treated.cohort.values, pima.cohort.values)


def test_classes_are_merged_or_left_out(births):
    births["class"] = ["0=Donor", "0s=Suspect", "1=Mild", "2=Severe"] * 100
    study = new_study(births, merge=["0s=suspect=0=donor", "2=Severe="])
    assert (study.cohort.classes, list(study.cohort.counts)) == (("0=Donor", "1=Mild"), [200, 100])
    with pytest.raises(InputError, match="names no classes"):
        new_study(births, merge=["Mild=Other"])


def test_duplicates_are_one_patient_or_left_out(births):
    births["weight"] = np.random.default_rng(2).normal(size=ROWS)
    data = new_study(pd.concat([births, births[:50]])).data
    assert (len(data.cohort), data.cohort.groups.max() + 1) == (ROWS + 50, ROWS)
    dropped = Dataset(data.table, replace(data.choices, drop_copies=True))
    np.testing.assert_array_equal(dropped.cohort.rows, range(ROWS))


@pytest.mark.parametrize("first", [True, False])
def test_without_a_header_the_diagnosis_is_the_end_that_the_rest_explain(births, first):
    frame = births[["class", "marker", "age"]].assign(sex=np.arange(ROWS) % 2)
    raw = frame.iloc[:, :: 1 if first else -1].to_csv(index=False, header=False).encode()
    assert guess_choices(read_table(raw, "uci.data")).target == f"column_{1 if first else 4}"


@pytest.mark.parametrize(
    "cells",
    [
        [20240101 + n % 28 for n in range(ROWS)],
        [f"Mar {n % 9 + 1}, 2024" for n in range(ROWS)],
        [f"{n % 9 + 10}:30" for n in range(ROWS)],
    ],
)
def test_dates_and_times_do_not_predict(births, cells):
    assert new_study(births.assign(seen=cells)).cohort.names == ("marker", "age")


def test_table_one_agrees_with_pandas():
    data = load_example("hepatitis")[0]
    table, frame = table_one(data).set_index("Attribute"), data.table.frame
    died, cells = frame[frame["Outcome"] == "Died"], table["Died (n = 32)"]
    quartiles = died["Age (years)"].quantile([0.5, 0.25, 0.75])
    assert cells["Age (years)"] == "{:.1f} ({:.1f} to {:.1f})".format(*quartiles)
    gaps = died["Prothrombin time"].isna()
    assert cells["Prothrombin time: missing"] == f"{gaps.sum()} ({gaps.mean():.1%})"
    ((label, count), *_) = died["Ascites"].value_counts().items()
    assert cells[f"Ascites: {label}"] == f"{count} ({count / died['Ascites'].count():.1%})"


def test_inspect_names_a_leak_on_the_chosen_sheet(births, tmp_path):
    path = tmp_path / "births.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        births.to_excel(book, sheet_name="All", index=False)
        births.assign(ward=births["class"])[:99].to_excel(book, sheet_name="Some", index=False)
    result = CliRunner().invoke(app, ["inspect", str(path), "--sheet", "some"])
    assert "99 rows" in result.output
    assert "WARNING: “ward” may give the diagnosis away" in result.output
