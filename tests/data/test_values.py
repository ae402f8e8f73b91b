"""Cells that can be read in two ways, and the rows at a table's foot."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmea_core.data.read.dialect import reading_hints
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError


def read(columns, separator=";", options=None, **more):
    text = pd.DataFrame(columns).to_csv(index=False, sep=separator)
    return read_table(text.encode(), "test.csv", options or ReadOptions(**more))


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name]]


@pytest.mark.parametrize(
    ("cells", "beside", "expected", "asked"),
    [
        ("1.234 234 987 450", "7", 1234, True),
        ("1.234 234 987 450", "7.5", 1234, True),
        ("1.234 234 987 450", "7,5", 1234, False),
        ("1.234 2 3 1", "7.5", 1.234, False),
        ("1.020 1.015 1.005", "7", 1.02, True),
        ("1.020 1.015 1.005", "7.5", 1.02, False),
        ("1.234 234 987 0.5", "7", 1.234, False),
        ("1,020 1.015 1.005 1.03", "7.5", 1.02, True),
        ("1,020 950.5 35.2 12.1", "7.5", 1020, False),
        ("1,020 4,5 3.9 4.1 4.4", "7.5", 1.02, False),
        ("1.020 1.234.567 2 3 4", "7", 1020, False),
    ],
)
def test_a_mark_follows_the_column_then_the_file(cells, beside, expected, asked):
    table = read({"x": cells.split(), "y": beside})
    assert (values(table)[0], bool(table.questions)) == (expected, asked)


def test_an_answer_holds_for_its_column_alone_and_for_new_patients():
    columns = {"x": ["1.234", "234", "987", "450"], "sg": "1.015"}
    assert "--read x=decimals if “1.234” has three decimals" in reading_hints(read(columns))[0]
    table = read(columns, answers=(("X", "thousands"), ("sg", "decimals")))
    assert (list(table.frame.iloc[0]), table.questions) == ([1234, 1.015], ())
    options = ReadOptions().for_new_patients(["x"], table.options)
    assert values(read({"x": ["2.100"], "id": "a"}, ",", options)) == [2100]
    for answers, cause in [(("z", "no"), "no column “z”"), (("x", "big"), "“thousands”")]:
        with pytest.raises(InputError, match=cause):
            read(columns, answers=(answers,))


def test_the_first_thousand_may_come_late():
    assert values(read({"x": [*map(str, range(300, 900)), "1.234"], "y": 1}))[-1] == 1234


def test_a_few_small_results_of_new_patients_do_not_shrink_a_large_one():
    table = read({"x": ["1,200", "5", "8", "12"], "y": 1}, ",", keep_empty_rows=True)
    assert values(table)[0] == 1200


@pytest.mark.parametrize(
    ("yes", "no", "others"),
    [
        ("ja Ja j", "nein n NEIN", ""),
        ("TRUE 1 yes", "FALSE 0 no", "unknown 999"),
        ("oui O", "non N", ""),
        ("sí si S", "no", ""),
        ("1 " * 99 + "yes", "0", ""),
        ("+ pos Positive", "- neg", ""),
    ],
)
def test_yes_and_no_in_any_spelling(yes, no, others):
    yes, no, others = yes.split(), no.split(), others.split()
    found = values(read({"n": 1, "x": yes + no + others}))
    assert found == [found[0]] * len(yes) + [found[len(yes)]] * len(no) + others
    assert found[0] != found[len(yes)]


@pytest.mark.parametrize("labels", ["N O S", "SI DA NO FR", "T N 0 2", "F M N"])
def test_codes_are_not_taken_for_yes_and_no(labels):
    assert values(read({"n": 1, "x": labels.split() * 2})) == labels.split() * 2


@pytest.mark.parametrize(("mark", "asked"), [("x", False), ("✓", False), ("Y", True), ("1", True)])
def test_a_tick_box(mark, asked):
    columns = {"n": range(6), "x": [mark, ""] * 3}
    table = read(columns)
    assert (values(table), bool(table.questions)) == (["yes", "no"] * 3, asked)
    assert values(read(columns, answers=(("x", "missing"),)))[1] is None
    options = ReadOptions().for_new_patients(["x"], table.options)
    assert values(read({"n": [1], "x": ""}, options=options)) == ["no"]
    assert values(read({"n": 1, "x": ["x", "no", ""]}, options=options)) == ["yes", "no", "no"]


@pytest.mark.parametrize(
    ("cells", "beside", "kept", "asked"),
    [
        ("- flu cold", "4", True, True),
        ("- flu cold", "-", False, True),
        ("- yes no", "4", False, False),
        ("NA EU APAC", "4", True, True),
        ("NA AA AG", "NA", False, False),
        ("NA flu cold", "4", False, False),
    ],
)
def test_a_dash_or_na_may_be_a_category(cells, beside, kept, asked):
    columns = {"k": [1, 2, 3, 5, 6, beside], "x": cells.split() * 2}
    table, marker = read(columns), cells.split()[0]
    assert (values(table)[0], bool(table.questions)) == (marker if kept else None, asked)
    for answer, expected in [("label", marker), ("missing", None)]:
        answered = read(columns, answers=(("x", answer),))
        assert (values(answered)[0], answered.questions) == (expected, ())


def test_an_assumed_encoding_is_named():
    raw = "Возраст;dx\n50;a\n".encode("cp1251")
    table = read_table(raw, "ru.csv")
    assert "Windows-1252" in table.notices[0]
    assert "--encoding" in reading_hints(table)[0]
    assert "Возраст" in read_table(raw, "ru.csv", ReadOptions(encoding="windows-1251")).frame
    marked = "µ,dx\n1,a\n".encode("utf-8-sig")
    assert "µ" in read_table(marked, "bom.csv", ReadOptions(encoding="utf-8-sig")).frame


def patients(rows=30, seed=0, coded=False):
    rng = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    return pd.DataFrame(
        {
            "id": [f"P{n}" for n in range(rows)],
            "age": rng.integers(30, 90, rows),
            "crp": rng.lognormal(2, 1, rows).round(1),
            "na": rng.integers(130, 150, rows),
            "dx": ill if coded else np.where(ill, "ill", "well"),
        }
    )


def rows_read(frame, foot, **options):
    text = frame.to_csv(index=False) + foot
    return len(read_table(text.encode(), "test.csv", ReadOptions(**options)).frame)


@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize(
    "foot",
    [
        "Total,{sums},15\n,,,,\nCRP = C-reactive protein,,,,\nNa = sodium,,,,\n",
        "Total,{sums},15\nCRP,C-reactive protein,,,\n",
        "Итого,{sums},15\n",
        ",{means},\n",
        "Min,30,0.1,130,\nMax,{most},\n",
        ",,,,\n,0,2,1,1\n,0,0.03,0.02,0.02\n",
        ",,,,\nLegend,,,,\n" + "".join(f"T{n},test number {n},,,\n" for n in range(14)),
        ",,,,\nill,15,,,\nwell,15,,,\n",
    ],
)
def test_a_foot_is_dropped(foot, coded):
    frame = patients(coded=coded)
    figures = frame[["age", "crp", "na"]].agg(["sum", "mean", "max"]).astype(str)
    sums, means, most = (",".join(row) for row in figures.to_numpy())
    assert rows_read(frame, foot.format(sums=sums, means=means, most=most)) == 30


@pytest.mark.parametrize(
    "last",
    [
        "Max,50,4.5,140,ill\n",
        "Max,50,4.5,140,\n",
        ",,,,\nP30,18,900,120,ill\n",
        ",,,,\nP30,50,4.5,140,999\n",
        ",,,,\nP30,50,,,\n",
        ",,,,\nP30,,,,\n",
    ],
)
def test_an_odd_last_patient_stays(last):
    assert rows_read(patients(), last) == 31


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    rows=st.integers(2, 80), seed=st.integers(0, 999), coded=st.booleans(), gap=st.integers(0, 9)
)
def test_patients_under_an_empty_row_stay(rows, seed, coded, gap):
    frame = patients(rows + gap, seed, coded)
    assert rows_read(
        frame[:rows], ",,,,\n" + frame[rows:].to_csv(header=False, index=False)
    ) == len(frame)


def test_every_row_of_new_patients_stays_as_typed():
    rows = ["First,to follow,see note,000451", "B,0.5,5,2024.10", ",,,", "Total,0.6,8, NA"]
    raw = "\n".join(["id,EF,Fer,ref", *rows]).encode()
    table = read_table(raw, "new.csv", ReadOptions().for_new_patients(["ef", "fer"]))
    assert values(table, "id") == ["First", "B", None, "Total"]
    assert values(table, "ref") == ["000451", "2024.10", None, " NA"]


def test_the_diagnoses_of_patients_in_columns_are_no_second_header():
    rows = [
        ",A,B,C,D,E,F",
        "class" + ",tumour,normal" * 3,
        *(f"G{n}{',8.1' * 6}" for n in range(4)),
    ]
    frame = read_table("\n".join(rows).encode(), "genes.csv").frame
    assert (list(frame)[1:], len(frame)) == (list("ABCDEF"), 5)


def test_many_time_stamps_stay_text_in_order():
    stamps = list(pd.date_range("2020-01-01", periods=1500, freq="h").astype(str))
    table = read({"n": 1, "x": ["n/a", *stamps[::-1]]})
    assert (values(table)[0], list(table.frame["x"].cat.categories)) == (None, stamps)
