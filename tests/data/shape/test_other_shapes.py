import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from svmea_core.data.examples import EXAMPLES, load_example
from svmea_core.data.guessing import guessed_roles
from svmea_core.data.read.reading import read_table
from svmea_core.data.shape.shaping import shape
from svmea_core.data.shape.steps import ShapeOptions
from svmea_core.errors import InputError


@pytest.fixture
def draws(results, people):
    """A row for each blood draw, with the tests in columns."""
    wide = results.pivot_table("Result", ["Patient ID", "Collected"], "Test").reset_index()
    return wide.merge(people)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_tidy_table_gets_no_step_and_no_question(name):
    export = load_example(name)[0].table
    table, shaping = shape(export)
    assert table is export
    assert not shaping.steps
    assert not shaping.questions


@pytest.mark.parametrize("which", [None, "last"])
def test_dated_visits_give_one_result_of_each_test(saved, draws, results, pivoted, by_id, which):
    table, _ = shape(saved(draws.sample(frac=1, random_state=0)), ShapeOptions(visits=which))
    assert_frame_equal(by_id(table), pivoted(results, which or "first"))


def test_an_id_in_the_first_row_only_holds_for_the_rows_below(saved, draws):
    once = draws.astype({"Age": "Int64"})
    once.loc[once["Patient ID"].duplicated(), ["Patient ID", "Outcome"]] = None
    assert_frame_equal(shape(saved(once))[0].frame, shape(saved(draws))[0].frame)


def test_undated_visits_stay_unless_the_user_chooses(saved, draws, results, pivoted, by_id):
    numbered = draws.assign(Visit=draws.groupby("Patient ID").cumcount()).drop(columns="Collected")
    export = saved(numbered[::-1])
    assert shape(export)[0] is export
    assert_frame_equal(by_id(shape(export, ShapeOptions(visits="first"))[0]), pivoted(results))


def test_visits_are_not_chosen_in_vain(saved, people):
    with pytest.raises(InputError, match="no visits to choose from"):
        shape(saved(people), ShapeOptions(visits="last"))


def test_dates_that_read_both_ways_are_a_question(saved):
    rows = [
        (f"P{n}", day, n + late)
        for n in range(20)
        for late, day in enumerate(["02/01/2024", "01/02/2024"])
    ]
    export = saved(pd.DataFrame(rows, columns=["Patient ID", "Date", "CRP"]))
    assert [question.kind for question in shape(export)[1].questions] == ["dates"]
    for day_first in (True, False):
        table, shaping = shape(export, ShapeOptions(day_first=day_first))
        assert (table.frame["CRP"][0], shaping.questions) == (int(not day_first), ())


def test_each_column_of_dates_is_read_in_its_own_order(saved, results, people):
    window = [
        shape(
            saved(results, date_format=one),
            ShapeOptions(within=1, join=(saved(people, date_format=other),)),
        )[1].flow[1]
        for one, other in [
            ("%Y-%m-%d", "%Y-%m-%d"),
            ("%d/%m/%Y", "%m/%d/%y"),
            ("%d%b%Y", "%b %d, %Y"),
        ]
    ]
    assert window[0] == window[1] == window[2]


@pytest.mark.parametrize(
    ("odd", "message"), [("soon", "has “soon”"), ("01/13/2024", "day first in some")]
)
def test_a_date_that_cannot_be_read_is_named(saved, draws, odd, message):
    draws["Collected"] = [odd, *draws["Collected"].dt.strftime("%d/%m/%Y")[1:]]
    with pytest.raises(InputError, match=message):
        shape(saved(draws))


def test_conditions_leave_a_flow_of_counts(saved, draws, people, results, pivoted):
    options = ShapeOptions(only=("age>=18", "CRP is measured and Hb > 120"))
    table, shaping = shape(saved(draws), options)
    adults = people["Age"].to_numpy() >= 18
    kept = adults & (pivoted(results)["Hb"] > 120) & pivoted(results)["CRP"].notna()
    assert table.frame["Patient ID"].tolist() == kept.index[kept].tolist()
    assert [stage.patients for stage in shaping.flow] == [40, 40, adults.sum(), kept.sum()]


def test_a_code_for_missing_is_no_result(saved, draws, by_id):
    draws.loc[0, "CRP"] = 999
    table, _ = shape(saved(draws), ShapeOptions(only=("CRP is measured",)), {"crp": (999,)})
    assert by_id(table)["CRP"]["P000"] == draws["CRP"][1:].dropna().iloc[0]


@pytest.mark.parametrize("genes", [3, 60])
@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("classes", [["tumour", "normal"], [0, 1]])
def test_patients_in_columns_are_turned(genes, place, classes):
    random = np.random.default_rng(0)
    tidy = pd.DataFrame(random.normal(8, 2, (30, genes)).round(2)).add_prefix("G")
    tidy.insert(place % (genes + 1), "class", classes * 15)
    tidy.index = [f"S{number}" for number in range(30)]
    table, _ = shape(read_table(tidy.astype(object).T.to_csv().encode(), "genes.csv"))
    assert table.frame["Patient id"].tolist() == tidy.index.tolist()
    for name in tidy:
        assert table.frame[name].tolist() == tidy[name].tolist()


def test_120_over_80_is_two_attributes_of_one_test(saved, people):
    people["BP (mmHg)"] = ["not done", *(f"{100 + n} / {60 + n}" for n in range(39))]
    people["Acuity"] = ["20/20", "20/40"] * 20
    table, shaping = shape(saved(people))
    np.testing.assert_array_equal(table.frame["BP systolic"], [np.nan, *range(100, 139)])
    np.testing.assert_array_equal(table.frame["BP diastolic"], [np.nan, *range(60, 99)])
    assert guessed_roles(table)["BP systolic"] == "numeric"
    assert shaping.bundles == {"BP systolic": "BP (mmHg)", "BP diastolic": "BP (mmHg)"}


@pytest.mark.parametrize("format", ["%Y-%m-%d", "%d/%m/%y"])
def test_an_age_is_in_completed_years_at_the_visit(saved, format):
    frame = pd.DataFrame(
        {
            "Date of death": pd.to_datetime(["2026-01-01"] * 4),
            "DOB": pd.to_datetime(["1940-03-15", "1940-03-16", "2004-02-29", None]),
            "Seen": pd.to_datetime(["2020-03-15", "2020-03-15", "2021-02-28", "2020-01-01"]),
        }
    )
    table, _ = shape(saved(frame, date_format=format))
    np.testing.assert_array_equal(table.frame["Age"], [80, 79, 16, np.nan])
    assert "DOB" not in table.columns


REDCAP = """\
record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,sex,demo_complete,\
signs___1,signs___2,signs_complete,crp,labs_complete,outcome,end_complete
{0},baseline_arm_1,,,{1},2,0,0,0,,,,
{0},week_1_arm_1,,,,,{1},0,2,,,,
{0},end_arm_1,,,,,,,,,,{2},2
{0},baseline_arm_1,labs,1,,,,,,{0}.5,2,,
{0},baseline_arm_1,labs,2,,,,,,0.1,2,,
"""


def test_a_redcap_export_becomes_a_row_a_record():
    header, rows = REDCAP.split("\n", 1)
    text = header + "\n" + "".join(rows.format(n, n % 2, n // 10) for n in range(1, 20))
    export = read_table(text.encode(), "redcap.csv")
    table, shaping = shape(export)
    assert list(table.columns) == ["record_id", "sex", "signs___1", "signs___2", "crp", "outcome"]
    assert table.frame.to_numpy(float).tolist() == [
        [n, n % 2, n % 2, 0, n + 0.5, n // 10] for n in range(1, 20)
    ]
    assert shaping.bundles == {"signs___1": "signs", "signs___2": "signs"}
    assert shape(export, ShapeOptions(visits="all"))[0].frame["outcome"].notna().all()
