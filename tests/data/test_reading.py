import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmea_core.data.read import grid
from svmea_core.data.read.formats import even
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

HEADER = ["Neut #", "LYM%", "Creatinine (µmol/L)", "Diagnosis, final"]
numbers = st.one_of(st.just(np.nan), st.integers(-(10**6), 10**6).map(lambda n: n / 100))
labels = st.sampled_from(["ill", "None", "a;b", 'said "no"', "très bien", "x, y"])


def read(text, options=None):
    return read_table(text.encode(), "test.csv", options)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    rows=st.lists(st.tuples(numbers, numbers, numbers, labels), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    blank=st.sampled_from(["", "NA", "?"]),
)
def test_any_dialect_reads_back_the_same(rows, separator, decimal, encoding, ending, blank):
    frame = pd.DataFrame(rows, columns=HEADER)
    text = frame.to_csv(
        index=False, sep=separator, decimal=decimal, lineterminator=ending, na_rep=blank
    )
    found = read_table(text.encode(encoding), "test.csv").frame
    assert list(found) == HEADER
    np.testing.assert_array_equal(found[HEADER[:3]], frame[HEADER[:3]])
    assert list(found[HEADER[3]]) == list(frame[HEADER[3]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("glucose;bmi\n5,4;28,7\n", [[5.4, 28.7]]),
        ("a;b\n1.234;5,5\n12;6\n", [[1234, 5.5], [12, 6]]),
        ('a,b\n"1,234",5.5\n12,6\n', [[1234, 5.5], [12, 6]]),
        ("a;b\n0.627;5,5\n1.234;6,1\n", [[0.627, 5.5], [1.234, 6.1]]),
        ("a,b\n1,2,\n3,4,\n", [[1, 2], [3, 4]]),
        ("\n,\na,b\n1,-\ninf,4\n", [[1, np.nan], [np.nan, 4]]),
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
    ],
)
def test_numbers_as_people_write_them(text, expected):
    np.testing.assert_array_equal(read(text).frame, expected)


CELLS = ["", "NA", "7", "2.5", "<0.6", "ill", "2024-03-01", "12345678901234567", '"a\nb"', '5" x']


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    rows=st.lists(st.tuples(*[st.sampled_from(CELLS)] * 2), min_size=1, max_size=8),
    size=st.integers(1, 30),
)
def test_a_long_file_reads_the_same_wherever_it_is_cut_into_parts(rows, size):
    text = "x,a,b\n" + "1,2,3\n" * 3 + "".join(f"1,{a},{b}\n" for a, b in rows)
    whole = read(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(even, "PART_CHARACTERS", size)
        parted = read(text)
    pd.testing.assert_frame_equal(parted.frame, whole.frame)
    assert parted.notices == whole.notices


def test_a_huge_whole_number_and_a_decimal_may_lie_in_different_parts(monkeypatch):
    monkeypatch.setattr(even, "PART_CHARACTERS", 1000)
    plain = "1,2\n" * 1000
    column = read(f"x,a\n{plain}1,{10**17}\n{plain}1,2.5\n").frame["a"]
    assert (column[1000], column[2001]) == (1e17, 2.5)


def test_options_override_the_guess():
    assert read("a;b\n1,234;1\n").frame["a"][0] == 1.234
    assert read("a;b\n1,234;1\n", ReadOptions(decimal=".")).frame["a"][0] == 1234
    assert list(read("1,2\n3,4\n", ReadOptions(header_rows=1)).frame) == ["1", "2"]


def test_a_label_is_the_same_however_it_is_spaced_or_accented():
    column = read("id,state\n1,très bien\n2,tre\u0300s\u00a0bien \n").frame["state"]
    assert list(column) == ["très bien"] * 2


def test_a_dash_beside_a_plus_is_a_result():
    assert list(read("id,hbsag\n1,+\n2,-\n").frame["hbsag"]) == ["+", "-"]


def test_a_note_or_a_bound_does_not_turn_a_measurement_into_text():
    cells = [*(str(n) for n in range(1, 21)), "<0.6", "haemolysed"]
    table = read("k,y\n" + "".join(f"{cell},a\n" for cell in cells))
    np.testing.assert_array_equal(table.frame["k"][-3:], [20, 0.6, np.nan])
    assert "haemolysed" in table.notices[0]
    assert "<0.6" in table.notices[1]


def test_blank_edges_are_dropped_and_repeated_names_told_apart():
    table = read("a,a,a_2,,\n1,2,3,,\n,,,,\n4,5,6,,\n")
    assert table.frame.shape == (2, 3)
    assert list(table.frame["a_2"]) == [3, 6]
    assert "Dropped 2 unnamed empty columns." in table.notices


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (bytes(range(256)) * 3, "not readable as text"),
        (b"a,b\n1,2\n3,4,5\n", "line 3"),
        (b"a,b\n1,2,9\n3,4\n", "do not line up"),
        (b'a,b\n1,"2\n3,4\n', "quotation"),
    ],
)
def test_refusals_name_the_cause(raw, cause):
    with pytest.raises(InputError, match=cause):
        read_table(raw, "bad.csv")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(grid, limit, 1)
    with pytest.raises(InputError, match=r"over|at most"):
        read("a,b\n1,2\n3,4\n")
