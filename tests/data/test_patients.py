"""Who the patient is, on generated tables."""

import json

import numpy as np
import pandas as pd
import pytest

from svmea_core.data.cohort_table import table_one
from svmea_core.data.dataset import describe
from svmea_core.data.patients import find_patient_id
from svmea_core.data.read.reading import frame_table
from svmea_core.data.resemblance import resemblance
from svmea_core.study.start import new_study

PATIENTS = 40


def word(rng):
    return "".join(rng.choice(list("abcdefghiklmnoprstu"), 6))


IDS = {
    "counted": lambda rng: np.arange(PATIENTS),
    "numbers": lambda rng: rng.choice(9000, PATIENTS, replace=False),
    "codes": lambda rng: np.array([f"S1-{n}" for n in rng.choice(9000, PATIENTS, replace=False)]),
    "words": lambda rng: np.array([word(rng) for _ in range(PATIENTS)]),
    "names": lambda rng: np.array([f"{word(rng)} {word(rng)}".title() for _ in range(PATIENTS)]),
}


def visits(kind="codes", each=4, alike=0.8, columns=4, seed=0):
    """`alike` is the share of each measurement's variance that lies between patients."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(PATIENTS), each)
    own, noise = rng.normal(size=(PATIENTS, columns))[who], rng.normal(size=(len(who), columns))
    values = 50 + 10 * (np.sqrt(alike) * own + np.sqrt(1 - alike) * noise)
    frame = pd.DataFrame(values.round(1)).add_prefix("x")
    return frame.assign(kod=IDS[kind](rng)[who], diagnosis=rng.choice(["ill", "well"], len(who)))


@pytest.mark.parametrize("alike", [0.1, 0.5, 0.9])
def test_resemblance_estimates_the_intraclass_correlation(alike):
    frame = visits("counted", each=10, alike=alike, columns=20)
    found = resemblance(frame["kod"].to_numpy(), list(frame.filter(like="x").to_numpy().T))
    assert found.share == pytest.approx(alike, abs=0.05)


@pytest.mark.parametrize("kind", IDS)
@pytest.mark.parametrize(("each", "alike", "columns"), [(2, 0.9, 3), (5, 0.4, 8), (20, 0.3, 60)])
def test_the_id_is_found_under_any_header_and_in_any_order(kind, each, alike, columns):
    frame = visits(kind, each, alike, columns).sample(frac=1, random_state=0)
    assert find_patient_id(frame_table(frame.drop(columns="diagnosis"))) == "kod"
    data = new_study(frame).data
    assert data.size == f"{each * PATIENTS} rows of {PATIENTS} patients"
    assert "kod" not in data.cohort.names


def test_the_patient_is_preferred_to_a_height_a_stay_and_a_site():
    frame, rng = visits("numbers", each=6), np.random.default_rng(1)
    who = np.repeat(np.arange(PATIENTS), 6)
    frame.insert(0, "pobyt", rng.choice(10**4, 120, replace=False).repeat(2))
    frame.insert(0, "vyska", rng.integers(150, 195, PATIENTS)[who])
    frame.insert(0, "misto", who // 4)
    assert find_patient_id(frame_table(frame)) == "kod"


def test_a_long_export_is_grouped_by_patient_and_not_by_test():
    rng = np.random.default_rng(0)
    who, test = np.divmod(np.arange(PATIENTS * 50), 50)
    names, ill = np.array([word(rng) for _ in range(25)]), rng.integers(0, 2, PATIENTS)
    value = rng.normal(10 * rng.random(25)[test % 25])
    frame = pd.DataFrame({"co": names[test % 25], "kdo": who, "kolik": value, "dg": ill[who]})
    assert find_patient_id(frame_table(frame)) == "kdo"


@pytest.mark.parametrize("seed", range(8))
def test_ages_wards_and_duplicates_are_no_patient_id(seed):
    rng = np.random.default_rng(seed)
    age, ward = rng.integers(18, 90, 300), rng.integers(0, 25, 300)
    labs = age[:, None] / 20 + rng.normal(size=(300, 6)) + 0.2 * rng.normal(size=(25, 6))[ward]
    frame = pd.DataFrame((8 * np.exp(labs)).round()).add_prefix("x")
    frame = frame.assign(vek=age, rok=2020 - age, dekada=age // 10, odd=[f"W{n}" for n in ward])
    frame = pd.concat([frame, frame[: 100 * (seed % 2)]]).sort_values(["vek", "odd"][seed // 4])
    assert find_patient_id(frame_table(frame)) is None


def test_an_id_written_in_the_first_row_only_holds_below():
    frame = visits()
    data = new_study(frame.assign(kod=frame["kod"].mask(frame["kod"].duplicated()))).data
    np.testing.assert_array_equal(pd.factorize(data.cohort.groups)[0], np.arange(160) // 4)


def test_an_ignored_id_still_groups():
    assert new_study(visits(), ignore=["kod"]).data.patients == PATIENTS


def test_names_group_rows_and_are_shown_nowhere():
    frame = visits("names", alike=0)
    names = frame["kod"].unique()
    frame["kdo"] = [name.split()[1] for name in frame["kod"]]
    frame["lekar"] = np.resize([f"Dr {name.split()[0]}" for name in names[:3]], 160)
    frame.loc[0, "kod"] = names[0].upper()
    data = new_study(frame).data
    assert (data.patients, data.cohort.names) == (PATIENTS, ("x0", "x1", "x2", "x3"))
    assert {"kod", "lekar"} <= set(data.private)
    shown = (json.dumps(describe(data)) + table_one(data).to_csv()).lower()
    assert not [part for name in names for part in name.lower().split() if part in shown]


@pytest.mark.parametrize("each", [1, 3])
def test_rows_without_results_do_not_join_different_ids(each):
    frame = visits(each=each).rename(columns={"kod": "patient_id"}).assign(age=60)
    frame.loc[::3, ["x0", "x1", "x2", "x3"]] = np.nan
    assert new_study(frame).data.patients == PATIENTS
    assert new_study(frame.drop(columns="patient_id")).data.patients == each * PATIENTS


def test_equal_rows_under_two_ids_stay_apart_and_are_pointed_out():
    twice = pd.concat([visits(each=1).drop(columns="kod")] * 2)
    data = new_study(twice.assign(patient_id=range(80))).data
    assert data.patients == 80
    assert "Found 40 rows equal in every attribute" in data.findings[-1]
    assert new_study(twice.assign(id=range(80))).data.patients == 40


def test_a_sorted_measurement_predicts_and_rising_ids_do_not():
    rng = np.random.default_rng(0)
    frame = visits(each=2, alike=0).drop(columns="kod")
    frame.insert(0, "cislo", np.sort(rng.choice(160, 80, replace=False)))
    frame["platelets"] = np.sort(rng.choice(np.arange(100, 600), 80, replace=False))
    roles = new_study(frame).data.choices.roles
    assert (roles["cislo"], roles["platelets"]) == ("identifier", "numeric")


def test_inspect_gives_patients_ranges_and_categories():
    frame = visits().assign(sex=["f", "f", "m", None] * 40)
    found = describe(new_study(frame).data)
    columns = {column["name"]: column for column in found["columns"]}
    assert (found["patients"], columns["sex"]["categories"]) == (PATIENTS, {"f": 80, "m": 40})
    for key in ("min", "median", "max"):
        assert columns["x0"][key] == pytest.approx(frame["x0"].agg(key))
