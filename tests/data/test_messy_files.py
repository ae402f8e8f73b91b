import numpy as np
import pytest

from svmea_core.data.dataset import Dataset
from svmea_core.data.new_patients import patient_values
from svmea_core.data.read.reading import read_table
from svmea_core.data.roles import guess_choices
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

NAN = np.nan
BODY = "1,5.5,140,a\n2,6.5,141,b\n3,7.5,139,a\n"


def read(text, **options):
    return read_table(text.encode(), "test.csv", ReadOptions(**options))


def column(cells, **options):
    return read("n;x\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("no,K,Na,dx\n,mmol/L,[mmol/L],\n", ["no", "K (mmol/L)", "Na (mmol/L)", "dx"]),
        (",Blood,,\nno,K,Na,dx\n", ["no", "K", "Na", "dx"]),
        ("no,Blood,,dx\n,K,Na,\n", ["no", "K", "Na", "dx"]),
        (",Before,After,\nno,K,K,dx\n", ["no", "Before K", "After K", "dx"]),
        ("Ward:,7,Date:,today\n\nno,K,Na,dx\n", ["no", "K", "Na", "dx"]),
        ("Exported:,today\nno,K,Na,dx\n", ["no", "K", "Na", "dx"]),
        ("no,2019,2020,dx\n", ["no", "2019", "2020", "dx"]),
        ("0,1,2,3\n", ["0", "1", "2", "3"]),
        ("", ["column_1", "column_2", "column_3", "column_4"]),
    ],
)
def test_headers(top, names):
    frame = read(top + BODY).frame
    assert (list(frame), len(frame)) == (names, 3)


@pytest.mark.parametrize(
    "text",
    [
        "x,s,n\nx,y,w\nb,s,w\nx,s,n\nb,y,n\nx,y,n\n",
        "".join(f"P0{n},{n}.5,{'ab'[n % 2]}\n" for n in range(6)),
        "1,,,,\n,2,,,a\n" + "".join(f"1,2,3,{n},a\n" for n in range(4)),
    ],
)
def test_no_patient_is_taken_for_a_header(text):
    assert len(read(text).frame) == 6


def test_no_patient_is_taken_for_a_total_or_a_second_header():
    assert len(read("surgery,age\nTotal,50\nPartial,60\nTotal,70\n").frame) == 3
    assert len(read("id,K,Na\nA,haemolysed,clotted\nB,4,140\nC,5,141\nAnn Lee,,\n").frame) == 4


def test_totals_without_a_caption_are_dropped_unless_wanted():
    text = "a,b,c\n" + "1,2.5,x\n" * 6 + "6,15,\n"
    assert [len(read(text, keep_totals=keep).frame) for keep in (False, True)] == [6, 7]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Yes", "yes ", "YES", "Yes", "N", "no", "no"], ["Yes"] * 4 + ["no"] * 3),
        (["not present", "Not-present", "not present"], ["not present"] * 3),
        (["A+", "A-", "a+", "A+"], ["A+", "A-", "A+", "A+"]),
        (["AA", "Aa", "aa"], None),
        (["1-2", "12", "3+"], None),
        (["120/80", "130/85"], None),
        (["<40", "40-60", ">60"], None),
        (["5 mmol/L", "90 mg/dL"], None),
        (["1.4 mm", "2mm", "3", "n.a."], [1.4, 2, 3, NAN]),
        (["12 %", "7,5%"], [12, 7.5]),
        (["0", "1", "not done", "#DIV/0!"], [0, 1, NAN, NAN]),
        (["<0,6", "1,5", "> 1.000"], [0.6, 1.5, 1000]),
        (
            ["7.9 H", "3.1L", "8.2*", "9 (HH)", "↑8.8", "5", "6 g/L H"],
            [7.9, 3.1, 8.2, 9, 8.8, 5, 6],
        ),
        (["1 (low)", "2 (high)"], None),
        (["1.5 L", "500 mL"], None),
        (["2.5 days", "12 H"], None),
        (['="3.8"', '="4"'], [3.8, 4]),
    ],
)
def test_cells(cells, expected):
    np.testing.assert_array_equal(np.asarray(column(cells).frame["x"]), expected or cells)


def test_every_change_is_named_and_can_be_declined():
    cells = [*(f"{n} mm" for n in range(20)), "see note", "3 cm"]
    table = column(cells)
    assert table.units == {"x": "mm"}
    assert "“see note” in row 21, “3 cm” in row 22" in table.notices[0]
    assert list(column(cells, as_typed=("x",)).frame["x"]) == cells


def test_a_flag_is_named_and_litres_are_no_flag():
    assert "“3.1 L” in row 1" in column(["3.1 L", "5.5"]).notices[0]
    assert column(["3.1 L", "5.5 L"]).units == {"x": "L"}


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("Age", "6 months", NAN),
        ("Age", "6 yrs", 6),
        ("Age (months)", "6 months", 6),
        ("Glucose (mmol/L)", "18 mg/dL", NAN),
        ("Glucose", "98 mg/dL", NAN),
        ("Glucose", "5.4 mmol/L", 5.4),
    ],
)
def test_one_cell_with_a_unit_among_bare_numbers(name, cell, expected):
    table = read(f"{name},y\n" + "".join(f"{n},a\n" for n in [*range(1, 21), cell]))
    np.testing.assert_equal(table.frame[name].iloc[-1], expected)
    assert (f"“{cell}” in row 21" in table.notices[0]) == np.isnan(expected)


def test_a_mark_that_could_mean_either_is_named():
    assert "“1,234” was read as 1234" in read("a\tb\n1,234\t1\n").notices[0]


def test_ids_are_not_spoilt():
    frame = read("patient id,sample\n007,123456789012345678\n7,123456789012345679\n").frame
    assert (list(frame["patient id"]), frame["sample"].nunique()) == (["007", "7"], 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,c\n1,2,3\n4,5", "cut short.*line 3"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells"),
        ('a,b\n1,x\n2,"wel', "cut short"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "quotation mark on line 2"),
        ("id,k\n1,5,4\n2,6,1\n", "decimal comma"),
        ("%PDF-1.7\n1 0 obj\n", "document"),
    ],
)
def test_damage_is_refused_by_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_short_rows_are_filled_when_asked_or_habitual():
    assert read("a,b,c\n1,2,3\n4,5", pad_rows=True).frame.shape == (2, 3)
    assert "2 short rows" in read("a,b,c\n1,2,3\n4,5\n6\n").notices[0]


def test_row_names_as_r_writes_them():
    assert list(read('"k" "dx"\n"1" 5.5 "a"\n"2" 6.5 "b"\n').frame) == ["column_1", "k", "dx"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("size,smoker\n<0.6 mm,Y\n", [[0.6, 1]]),
        ("smoker;size\nNO;haemolysed\n", [[NAN, 0]]),
        ("size,smoker\n,\n", [[NAN, NAN]]),
        ("size,smoker\n3,\n,\n1,\nNA,NA\n", [[3, NAN], [NAN, NAN], [1, NAN], [NAN, NAN]]),
        ("size\n5,4\n\n6,1\n", [[5.4], [NAN], [6.1]]),
        ("size\n3 cm\n", "units"),
        ("size\n9 H\n", [[9]]),
    ],
)
def test_new_patients_keep_their_rows(text, expected):
    rows = "".join(f"{n % 7}.5 mm,{'yes' if n % 3 else 'no'},{n % 2}\n" for n in range(42))
    table = read("size,smoker,class\n" + rows)
    data = Dataset(table, guess_choices(table))
    new = read(text, keep_empty_rows=True)
    attributes = data.cohort.attributes[: new.frame.shape[1]]
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            patient_values(new, attributes, data.choices)
    else:
        np.testing.assert_array_equal(patient_values(new, attributes, data.choices), expected)


@pytest.mark.parametrize("caption", ["Subtotal", "{} Total"])
def test_subtotals_are_no_patients_but_a_label_with_that_word_is(caption):
    rng, lines = np.random.default_rng(0), ["Ward,Operation,Age,CRP,Died"]
    for ward, size in (("North", 12), ("South", 1), ("East", 9)):
        values = rng.integers([20, 1, 0], [90, 200, 2], (size, 3))
        lines += [f"{ward},{rng.choice(['Total hip', 'Knee'])},{a},{b},{c}" for a, b, c in values]
        lines.append(f"{caption.format(ward)},,{','.join(map(str, values.sum(axis=0)))}")
    table = read_table("\n".join(lines).encode(), "wards.csv")
    assert table.frame["Ward"].value_counts().to_dict() == {"North": 12, "East": 9, "South": 1}
    assert "Dropped 3 rows of subtotals." in table.notices
