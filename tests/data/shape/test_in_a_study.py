"""The steps from a file to a report, in a saved study, and on later tables."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from svmea_core import (
    ALL_TESTS,
    MAIN_STEPS,
    Conversion,
    InputError,
    Settings,
    ShapeOptions,
    new_study,
    open_prototypes,
    open_study,
    predict,
    prototypes_json,
    report_html,
    save_study,
    validate_externally,
    with_external,
)
from svmea_core.data.dataset import describe
from svmea_core.data.pipeline import reshaped, with_choices
from svmea_core.data.roles import with_codes, with_roles
from svmea_core.data.shape.replay import shareable
from svmea_core.study.storage.file import read_study, study_bytes


def month(first, patients=60):
    """A long export whose CRP tells the outcome, and the patients' file that goes with it."""
    random = np.random.default_rng(first)
    ids, ill = [f"P{first + n}" for n in range(patients)], np.arange(patients) % 2
    rows = [
        (id, f"2024-03-{day}", test, value, unit)
        for id, died in zip(ids, ill, strict=True)
        for day in (20, 14)
        for test, value, unit in [
            ("CRP", round(random.normal(60 + 15 * died + day, 9), 1), "mg/L"),
            ("Hb", *((random.integers(110, 160), "g/L"), (13.5, "g/dL"))[id.endswith("7")]),
            ("Culture", random.choice(["negative", "positive"]), ""),
            ("BP", f"{random.integers(100, 170)}/{random.integers(55, 95)}", "mmHg"),
        ]
    ]
    people = {
        "MRN": ids,
        "Age": random.integers(10, 60, patients),
        "Outcome": np.array(["well", "died"])[ill],
    }
    return pd.DataFrame(rows, columns=["Patient", "Date", "Test", "Value", "Unit"]), pd.DataFrame(
        people
    )


@pytest.fixture(scope="module")
def study():
    export, people = month(1000)
    shape = ShapeOptions(conversions=(Conversion("Hb", "g/dL", "g/L", 10),))
    settings = Settings(effort="quick")
    begun = new_study(export, join=people[2:], only="age >= 18", shape=shape, settings=settings)
    return replace(begun, pick=ALL_TESTS).run(*MAIN_STEPS)


def test_the_flow_runs_from_the_file_to_the_cohort(study):
    found = describe(study.data)
    adults = int((month(1000)[1]["Age"][2:] >= 18).sum())
    assert [(each["rows"], each["patients"]) for each in found["flow"]] == [
        (480, 60),
        (60, 60),
        (60, 60),
        (adults, adults),
    ]
    assert found["patients"] == adults
    assert any("“P1000” and “P1001”" in notice for notice in found["notices"])
    report = report_html(study)
    assert "Only Age &gt;= 18 (not known in 2 rows)" in report
    assert "P1000" not in report


def test_both_halves_of_a_pressure_cost_one_test(study, tmp_path):
    assert study.tariff.cost(["BP systolic", "BP diastolic"]) == 100
    (prices := tmp_path / "prices.csv").write_text(
        "test,price\nCRP,5\nHb,2\nCulture,9\nbp,3\nAge,0\n"
    )
    export, people = month(1000)
    tariff = new_study(export, join=people, costs=prices).tariff
    assert [
        tariff.cost(names) for names in (["BP diastolic"], ["BP systolic", "BP diastolic"])
    ] == [300, 300]


def test_next_months_export_is_scored_as_its_tidy_table_is(study, tmp_path):
    export, people = month(2000, 20)
    export.rename(columns=str.upper).to_csv(tmp_path / "april.csv", index=False)
    save_study(study, tmp_path / "study.svmea")
    scored = predict(open_study(tmp_path / "study.svmea"), tmp_path / "april.csv", join=people)

    first = export[export["Date"] == "2024-03-14"].pivot(
        index="Patient", columns="Test", values="Value"
    )
    tidy = first.assign(Hb=first["Hb"].replace(13.5, 135), Age=people["Age"].to_numpy())
    expected = predict(study, tidy.reset_index())
    assert scored["Patient"].tolist() == people["MRN"].tolist()
    assert_frame_equal(scored.loc[:, "prediction":], expected.loc[:, "prediction":])
    outside = scored["flags"].str.contains("Outside the study: does not meet Age >= 18")
    assert outside.tolist() == (people["Age"] < 18).tolist()

    (tmp_path / "shared.json").write_text(prototypes_json(study))
    shared = open_prototypes(tmp_path / "shared.json").predict(
        export.merge(people, left_on="Patient", right_on="MRN")
    )
    assert shared["prototype_prediction"].tolist() == scored["prototype_prediction"].tolist()


def test_an_exports_patients_come_back_in_its_order(study):
    export, people = month(2000, 6)
    assert predict(study, export[::-1], people)["Patient"].tolist() == people["MRN"][::-1].tolist()


def test_a_tidy_file_keeps_every_row_and_its_order(study):
    tidy = study.data.table.frame.iloc[[5, 3, 3, 0]].drop(columns="Date")
    assert predict(study, tidy)["Patient"].tolist() == tidy["Patient"].tolist()


def test_new_patients_never_borrow_the_studys_second_file(study):
    with pytest.raises(InputError, match="no column “Age”, which the study took from"):
        predict(study, month(1000)[0])


def test_a_second_table_takes_the_same_steps(study):
    export, people = month(3000)
    external = validate_externally(with_external(study, export, join=people))
    adults = people[people["Age"] >= 18]
    assert external.held_out.labels.tolist() == (adults["Outcome"] == "well").tolist()


def test_a_saved_study_can_take_other_steps(study):
    opened = read_study(io.BytesIO(study_bytes(study)), "study")
    assert opened.data.steps == study.data.steps
    assert all(opened.get(step) for step in MAIN_STEPS)
    last = [
        reshaped(each.data, ShapeOptions(visits="last", join=each.data.options.join))
        for each in (study, opened)
    ]
    assert last[0].fingerprint == last[1].fingerprint != study.data.fingerprint
    assert "Culture" in last[1].cohort.names
    assert any("scores may be too high" in warning for warning in last[1].warnings)


def test_other_steps_keep_the_users_choices(study):
    data = with_choices(
        study.data, with_roles(study.data.table, study.data.choices, {"Hb": "ignored"})
    )
    crp = data.table.frame["CRP"][0]
    data = with_choices(data, with_codes(data.table, data.choices, {"CRP": (crp,)}))
    assert "Hb" not in data.cohort.names
    assert data.cohort.values[0, data.cohort.names.index("CRP")] not in (crp, np.nan)


def test_a_join_that_matches_nobody_asks_before_anything_runs():
    export, people = month(1000)
    data = new_study(export, join=people.assign(MRN=people["MRN"].str[1:])).data
    assert "007 and 7" in data.refusal


def test_a_diagnosis_that_changes_is_reported():
    export, people = month(1000)
    both = export.merge(people.rename(columns={"MRN": "Patient"}))
    both.loc[(both["Patient"] == "P1000") & (both["Date"] == "2024-03-20"), "Outcome"] = "died"
    data = new_study(both).data
    assert data.diagnoses[0] == "well"
    assert (
        "“Outcome” changes between the rows of 1 patient. The first value is used." in data.warnings
    )


def test_a_cohort_is_offered_when_most_patients_have_no_result():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 6)), columns=["Age", *"ABCDE"])
    frame.loc[100:, "A":], frame.loc[40:, "E"] = np.nan, np.nan
    frame["Diagnosis"] = random.choice(["ill", "well"], 300)
    data = new_study(frame).data
    assert [(each.condition, each.patients) for each in data.gaps.offers] == [
        ("A is measured", 100),
        ("E is measured", 40),
    ]
    assert data.warnings[0].startswith("200 of 300 patients have no result")
    chosen = new_study(frame, only=data.gaps.offers[0].condition).data
    assert (chosen.patients, chosen.warnings) == (100, ())


def test_a_condition_on_ids_is_quoted_in_no_notice_and_no_shared_file():
    export, people = month(1000)
    data = new_study(export, join=people, only="Patient != P1003").data
    assert data.patients == 59
    assert "P1003" not in str((data.notices, data.flow, shareable(data.steps)))


def test_options_may_name_the_exports_own_columns():
    export, people = month(1000)
    export.loc[4, "Value"] = -1
    data = new_study(export, join=people, ignore=["bp", "Unit"], missing=["Value=-1"]).data
    assert data.cohort.names == ("CRP", "Culture", "Hb", "Age")
    assert data.cohort.values[0, 0] == export["Value"][0]


def test_stray_spaces_in_a_new_export_change_nothing(study, tmp_path):
    export, people = month(2000, 6)
    padded = export.astype(str).apply(lambda cells: cells + " " * (cells.name != "Patient"))
    padded.loc[::2, "Patient"] += " "
    padded.to_csv(tmp_path / "padded.csv", index=False)
    assert_frame_equal(
        predict(study, tmp_path / "padded.csv", people), predict(study, export, people)
    )
