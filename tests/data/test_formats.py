"""Any table, written in any format and with any clutter around it, reads back the same."""

import gzip
import io
import zipfile

import arff
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from svmea_core.data.read import grid
from svmea_core.data.read.reading import frame_table, read_table
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

NAMES = ["age", "glucose", "sodium", "finding", "outcome"]
numbers = st.one_of(st.just(np.nan), st.integers(-(10**6), 10**6).map(lambda n: n / 100))
tables = st.lists(
    st.tuples(
        st.integers(18, 99).map(float),
        numbers,
        numbers,
        st.sampled_from(["clear", "None", "a;b", "x, y", "10-14", "très bien"]),
        st.sampled_from(["ill", "well"]),
    ),
    min_size=1,
    max_size=15,
).map(lambda rows: pd.DataFrame(rows, columns=NAMES))
SMALL = pd.DataFrame({"x": np.arange(40) / 4, "y": ["a", "b"] * 20})


def in_memory(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def old_excel(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Patients")
    for (row, column), cell in np.ndenumerate(np.vstack([frame.columns, frame])):
        if pd.notna(cell):
            sheet.write(row, column, cell)
    return in_memory(book.save)


def weka(frame, path):
    kinds = [(n, "REAL" if c.dtype == float else sorted(set(c))) for n, c in frame.items()]
    return arff.dumps({"relation": "r", "attributes": kinds, "data": frame.values}).encode()


def statistics(write, **more):
    def written(frame, path):
        write(frame, str(path), **more)
        return path.read_bytes()

    return written


WRITERS = {
    "xlsx": lambda frame, _: in_memory(
        lambda f: frame.to_excel(f, index=False, engine="xlsxwriter")
    ),
    "ods": lambda frame, _: in_memory(lambda f: frame.to_excel(f, index=False, engine="odf")),
    "xls": old_excel,
    "parquet": lambda frame, _: frame.to_parquet(),
    "spss": statistics(pyreadstat.write_sav),
    "stata": statistics(pyreadstat.write_dta),
    "sas": statistics(pyreadstat.write_xport),
    "arff": weka,
    "spaces": lambda frame, _: frame.to_csv(index=False, sep=" ", na_rep="?").encode(),
    "gzip": lambda frame, _: gzip.compress(frame.to_csv(index=False).encode()),
    "zip": lambda frame, _: zipped(table=frame.to_csv(index=False)),
}


def assert_same(table, frame):
    assert list(table.frame) == list(frame)
    for name, column in frame.items():
        np.testing.assert_array_equal(np.asarray(table.frame[name]), column)


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=8)
@given(frame=tables)
def test_any_format_reads_back_the_same(tmp_path_factory, format, frame):
    raw = WRITERS[format](frame, tmp_path_factory.getbasetemp() / "table")
    assert_same(read_table(raw, "no extension"), frame)
    assert_same(frame_table(frame), frame)


@settings(max_examples=120)
@given(
    frame=tables,
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    clutter=st.sets(st.sampled_from(["sep", "title", "again", "gap", "total", "note", "edge"])),
)
def test_clutter_around_a_table_changes_nothing(frame, separator, decimal, ending, clutter):
    header, *rows = frame.to_csv(index=False, sep=separator, decimal=decimal).splitlines()
    parts = [
        ("title", "Ward 7, export of March"),
        ("title", separator * 4),
        ("", header),
        *(("", row) for row in rows[:2]),
        ("again", header),
        ("gap", separator * 4),
        *(("", row) for row in rows[2:]),
        ("total", separator.join(["Total", "12", "5", "", ""])),
    ]
    edge = separator * 2 * ("edge" in clutter)
    lines = [line + edge for kind, line in parts if kind in {"", *clutter}]
    lines = (
        [f"sep={separator}"] * ("sep" in clutter) + lines + ["Source: LIS"] * ("note" in clutter)
    )
    assert_same(read_table(ending.join(lines).encode(), "test.csv"), frame)


@pytest.mark.parametrize("format", ["xlsx", "ods", "xls", "parquet", "spss", "stata", "gzip"])
def test_a_truncated_file_is_refused(tmp_path, format):
    raw = WRITERS[format](SMALL, tmp_path / "table")
    with pytest.raises(InputError, match="cut short"):
        read_table(raw[: len(raw) * 2 // 3], "half")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(tmp_path, write):
    frame = pd.DataFrame({"sex": [1, 2] * 5, "pain": range(10), "age": [*range(50, 59), 999]})
    labels = {"sex": {1: "Male", 2: "Female"}, "pain": {9: "Worst"}, "age": {999: "Unknown"}}
    raw = statistics(write, variable_value_labels=labels)(frame, tmp_path / "table")
    last = read_table(raw, "labelled").frame.iloc[-1]
    assert (last["sex"], last["pain"], np.isnan(last["age"])) == ("Female", 9, True)


def test_libsvm_leaves_out_zeros():
    values = np.array([[0.5, 0, 2], [0, -1, 0], [0, 0, 0]])
    raw = in_memory(lambda f: dump_svmlight_file(values, [1, -1, 1], f, zero_based=False))
    frame = read_table(raw, "sparse").frame
    np.testing.assert_array_equal(frame[["1", "2", "3"]], values)
    assert list(frame["label"]) == ["1", "-1", "1"]


def test_the_largest_sheet_is_read_unless_another_is_named():
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as book:
        SMALL.head(2).to_excel(book, sheet_name="Pilot", index=False)
        SMALL.to_excel(book, sheet_name="Main", index=False, startrow=3, startcol=2)
    raw = file.getvalue()
    assert_same(read_table(raw, "book"), SMALL)
    assert len(read_table(raw, "book", ReadOptions(sheet="pilot")).frame) == 2
    with pytest.raises(InputError, match="“Pilot” and “Main”"):
        read_table(raw, "book", ReadOptions(sheet="Other"))


def test_a_data_frame_keeps_its_rows_and_types():
    single = np.array([5.4, np.nan], "float32")
    frame = pd.DataFrame({"k": single, "grade": pd.Categorical([3, None]), "ok": [True, None]})
    found = frame_table(frame).frame
    assert (list(found.iloc[0]), found.iloc[1].isna().all()) == ([5.4, "3", "True"], True)


@pytest.mark.parametrize("format", ["gzip", "zip", "xlsx", "parquet"])
def test_the_size_limit_holds_unpacked(monkeypatch, format):
    raw = WRITERS[format](pd.DataFrame({"x": ["a" * 99] * 5000, "y": "b"}), None)
    monkeypatch.setattr(grid, "MOST_BYTES", len(raw) + 1)
    with pytest.raises(InputError, match="unpacks to over"):
        read_table(raw, "packed")


def test_a_stray_cell_in_the_far_corner_is_left_out_before_loading():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("XFD1048576", 1)
    table = read_table(file.getvalue(), "corner.xlsx")
    assert (list(table.frame["x"]), "XFD1048576" in table.notices[0]) == ([1, 2], True)
