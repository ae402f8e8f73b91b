import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from svmea_core.data.shape.shaping import shape
from svmea_core.data.shape.steps import Conversion, ShapeOptions
from svmea_core.data.shape.units import parse_conversion
from svmea_core.errors import InputError


@pytest.mark.parametrize("which", [None, "first", "last"])
def test_the_pivot_agrees_with_pandas(saved, results, people, pivoted, by_id, which):
    table, shaping = shape(saved(results.merge(people)), ShapeOptions(visits=which))
    assert_frame_equal(by_id(table), pivoted(results, which or "first"))
    assert table.frame["Outcome"].tolist() == people["Outcome"].tolist()
    assert table.units == {"CRP": "mg/L", "Glucose": "mmol/L", "Hb": "g/L", "K": "mmol/L"}
    assert [(s.rows, s.patients) for s in shaping.flow] == [(len(results), 40), (40, 40)]
    assert not shaping.questions


@pytest.mark.parametrize(
    ("header", "dialect"),
    [
        (
            "Fall Abnahme Analyt Wert Einheit",
            {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"},
        ),
        ("USUBJID LBDTC LBTEST LBORRES LBORRESU", {"date_format": "%Y-%m-%dT%H:%M"}),
        ("a b c d e", {"date_format": "%m/%d/%y %I:%M %p"}),
        ("患者 日期 项目 结果 单位", {"date_format": "%Y%m%d"}),
        ("mrn drawn component ord_value units", {"date_format": "%d-%b-%Y"}),
    ],
)
def test_any_headers_and_dates_give_the_same(saved, results, pivoted, by_id, header, dialect):
    table, _ = shape(saved(results.set_axis(header.split(), axis=1), **dialect))
    assert_frame_equal(by_id(table, id=header.split()[0]), pivoted(results), check_names=False)


def test_the_order_of_the_rows_changes_nothing_even_in_a_tie(saved, results):
    twice = pd.concat([results, results.head(50).assign(Result=lambda rows: rows.Result + 1)])
    (one, shaping), (other, _) = (shape(saved(rows)) for rows in (twice, twice[::-1]))
    assert_frame_equal(one.frame, other.frame)
    assert_frame_equal(one.frame, shape(saved(results))[0].frame)
    assert shaping.ties


def test_values_are_read_as_anywhere_else(saved, results, people, by_id):
    early = pd.Timestamp("2020-01-01")
    odd = [("P000", early, "crp ", "<0.5", "mg/l"), ("P001", early, "CRP", "haemolysed", "")]
    odd += [("P002", early, "CRP", "88.5 H", "mg/L"), ("P003", early, "NA", "141", "mmol/L")]
    odd += [
        (id, early, "Culture", ["negative", "Positive"][at % 2], "")
        for at, id in enumerate(people["Patient ID"])
    ]
    table, _ = shape(saved(pd.concat([results, pd.DataFrame(odd, columns=results.columns)])))
    later = by_id(shape(saved(results))[0])["CRP"]["P001"]
    assert table.frame["CRP"][:3].tolist() == [0.5, later, 88.5]
    assert table.frame["Culture"][:2].tolist() == ["negative", "Positive"]
    assert table.frame["NA"][3] == 141
    assert not any(notice.startswith("“Result”") for notice in table.notices)


@pytest.mark.parametrize("in_cells", [False, True])
def test_a_second_unit_is_a_question_and_never_mixed(saved, results, pivoted, by_id, in_cells):
    other = (results["Test"] == "Glucose") & (results["Patient ID"] < "P010")
    mixed = results.assign(
        Result=results["Result"].mask(other, (18 * results["Result"]).round(6)),
        Unit=results["Unit"].mask(other, "mg/dL"),
    )
    if in_cells:
        mixed["Result"] = mixed["Result"].astype(str) + " " + mixed.pop("Unit")
    table, shaping = shape(saved(mixed))
    assert_frame_equal(by_id(table), pivoted(results[~other]))
    assert [q.conversion for q in shaping.questions] == [Conversion("Glucose", "mg/dL", "mmol/L")]

    answer = parse_conversion(f"glucose: 1 mg/dl = {1 / 18} mmol/L")
    table, shaping = shape(saved(mixed), ShapeOptions(conversions=(answer,)))
    assert_frame_equal(by_id(table), pivoted(results))
    assert not shaping.questions


def test_a_factor_is_suggested_where_the_units_give_it(saved, results):
    results.loc[results.index[results["Test"] == "Hb"][:9], "Unit"] = "g/dL"
    assert shape(saved(results))[1].questions[0].conversion == Conversion("Hb", "g/dL", "g/L", 10)


def test_notes_on_single_results_are_not_attributes(saved, results):
    random = np.random.default_rng(0)
    results["Flag"] = random.choice(["H", "L", ""], len(results), p=[0.1, 0.01, 0.89])
    results["Code"] = results["Test"].map(
        {"CRP": "1988-5", "Glucose": "2345-7", "Hb": "718-7", "K": "2823-3"}
    )
    results["Upper"] = results["Test"].map({"CRP": 5, "Glucose": 7.8, "Hb": 160, "K": 5.1})
    table, _ = shape(saved(results))
    assert list(table.columns) == ["Patient ID", "Collected", "CRP", "Glucose", "Hb", "K"]


def test_all_visits_are_a_row_a_day(saved, results, people):
    table, _ = shape(saved(results.merge(people)), ShapeOptions(visits="all"))
    expected = results.pivot_table("Result", ["Patient ID", "Collected"], "Test")
    np.testing.assert_array_equal(table.frame[expected.columns], expected)
    assert table.frame["Outcome"].notna().all()


def test_undated_repeats_all_stay(saved, results):
    table, shaping = shape(saved(results.drop(columns="Collected")))
    assert shaping.steps.visits.which == "all"
    assert table.frame[["CRP", "Glucose", "Hb", "K"]].count().sum() == len(results)


@pytest.mark.parametrize("joined", [False, True])
def test_a_window_counts_from_the_admission(saved, results, people, pivoted, by_id, joined):
    both = results.merge(people)
    early = both[(both["Collected"] - both["Admitted"]).dt.days <= 1]
    options = ShapeOptions(visits="last", within=1, join=(saved(people),) if joined else ())
    table, shaping = shape(saved(results if joined else both), options)
    assert_frame_equal(by_id(table), pivoted(early, "last"))
    assert shaping.flow[1].reason == "Results within 1 day of “Admitted”"
    assert shaping.flow[1].rows == len(early)


def test_the_columns_can_be_corrected_and_the_step_undone(saved, results, pivoted, by_id):
    export = saved(results.assign(Repeat=results["Result"] + 1))
    table, _ = shape(export, ShapeOptions(columns={"value": "repeat"}))
    assert_frame_equal(by_id(table), pivoted(results) + 1)
    table, _ = shape(export, ShapeOptions(skip=("pivot",)))
    assert_frame_equal(table.frame, export.frame)


def test_the_diagnosis_has_no_say_in_any_value(saved, results, people, by_id):
    shuffled = people.assign(Outcome=people["Outcome"].to_numpy()[::-1])
    one, other = (shape(saved(results.merge(each)))[0] for each in (people, shuffled))
    assert_frame_equal(by_id(one), by_id(other))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"test": "Analyte"}}, "no column “Analyte”"),
        ({"columns": {"test": "Test", "value": "Result", "unit": "Test"}}, "different columns"),
        ({"columns": {"index": "Collected"}}, "needs a number of days"),
        ({"columns": {"date": ""}, "within": 3}, "needs each row's date"),
        ({"conversions": (Conversion("Hb", "g/dL", "g/L", 10),)}, "no result in g/dL"),
        ({"conversions": (Conversion("Hb", "g/L", "g/dL", 0),)}, "above 0"),
        ({"only": ("CRP > 1000",)}, "Nobody who is left meets “CRP > 1000”"),
        ({"same_ids": True}, "no second file"),
    ],
)
def test_a_bad_step_names_its_cause(saved, results, options, message):
    with pytest.raises(InputError, match=message):
        shape(saved(results), ShapeOptions(**options))


def test_a_result_in_standard_units_is_paired_with_its_own_unit(saved, results):
    results.columns = ["USUBJID", "LBDTC", "LBTEST", "LBORRES", "LBORRESU"]
    table, _ = shape(saved(results.assign(LBSTRESN=results["LBORRES"] * 2, LBSTRESU="g/L")))
    assert set(table.units.values()) == {"g/L"}
    np.testing.assert_array_equal(table.frame["K"], 2 * shape(saved(results))[0].frame["K"])


def test_a_large_export_sorted_by_test_is_recognised(saved):
    random, patients = np.random.default_rng(0), np.arange(9000)
    tests = [
        pd.DataFrame({"a": patients, "b": name, "c": random.normal(size, 1, 9000).round(1)})
        for name, size in [("Na", 140), ("K", 4), ("Cl", 100)]
    ]
    assert shape(saved(pd.concat(tests)))[0].frame.shape == (9000, 4)


@pytest.mark.parametrize("first", ["age", "postcode", "Patient ID", "Family"])
def test_a_tidy_table_with_a_test_and_a_value_is_left_alone(saved, first):
    random = np.random.default_rng(0)
    positive = random.random(200) < 0.5
    frame = pd.DataFrame(
        {
            first: np.arange(200) if first == "Patient ID" else random.integers(20, 70, 200),
            "Date": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 99, 200), "D"),
            "Sex": random.choice(["M", "F"], 200),
            "PCR test": np.where(positive, "positive", "negative"),
            "Ct value": random.normal(38 - 15 * positive).round(1),
        }
    )
    assert not shape(saved(frame))[1].steps


def test_two_measurements_at_each_phase_are_no_long_export(saved):
    random, late = np.random.default_rng(0), np.arange(180) % 3
    frame = pd.DataFrame(
        {"Patient ID": np.arange(180) // 3, "Phase": np.array(["pre", "mid", "post"])[late]}
    )
    frame["Pulse"], frame["Hb"] = (
        random.integers(60, 70, 180) + 30 * late,
        random.integers(99, 160, 180),
    )
    assert not shape(saved(frame))[1].steps


def test_an_empty_column_is_neither_the_test_nor_the_patient(saved, results):
    table = saved(results.assign(Test=""))
    assert shape(table)[1].steps.pivot is None
    with pytest.raises(InputError, match="“Test” is empty"):
        shape(table, ShapeOptions(columns={"test": "Test"}))
