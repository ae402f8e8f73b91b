"""Files that state their columns' types."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import rdata
from pyarrow import parquet
from rdata.conversion import convert_python_to_r_data, convert_python_to_r_object, to_r
from rdata.unparser import unparse_data

from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name]]


def spss(tmp_path, cells, labels, **more):
    path, frame = tmp_path / "table.sav", pd.DataFrame({"x": cells})
    pyreadstat.write_sav(frame, str(path), variable_value_labels={"x": labels}, **more)
    return read_table(path.read_bytes(), path.name)


@pytest.mark.parametrize(
    ("cells", "labels", "expected"),
    [
        ([0, 0.5, 1, 2.5], {0: "none", 2.5: "full"}, [0, 0.5, 1, 2.5]),
        ([0, 1, 2], {0: "none", 2: "worst"}, [0, 1, 2]),
        ([1, 2, 3, 4], {1: "low", 2: ".", 3: ".", 4: "high"}, [1, 2, 3, 4]),
        ([1, 2, 3, 4, 98], {1: "low", 98: "weiß nicht"}, [1, 2, 3, 4, None]),
        ([1, 2, 7], {1: "none", 2: "some"}, ["none", "some", "7"]),
        ([1, 2, 3], {1: "EU", 2: "NA", 3: "Asia"}, ["EU", "NA", "Asia"]),
        ([1, 2, 9], {1: "a", 2: "b", 9: "NA"}, ["a", "b", None]),
    ],
)
def test_labels_on_some_values(tmp_path, cells, labels, expected):
    assert values(spss(tmp_path, cells, labels)) == expected


def test_user_missing_values_are_named(tmp_path):
    ranges = {"x": [{"lo": 97, "hi": 99}]}
    table = spss(tmp_path, [50, 97, 99, 99], {99: "Refused"}, missing_ranges=ranges)
    assert values(table) == [50, None, None, None]
    assert "3 cells read as missing" in table.notices[0]
    assert "“99 = Refused”" in table.notices[0]


@pytest.mark.parametrize("version", [5, 8])
@pytest.mark.parametrize("cut", [1, 80, 333])
def test_a_truncated_transport_file_is_refused(tmp_path, version, cut):
    frame, path = pd.DataFrame(np.ones((50, 3)), columns=list("abc")), tmp_path / "table.xpt"
    pyreadstat.write_xport(frame, str(path), file_format_version=version)
    assert len(read_table(path.read_bytes(), "whole").frame) == 50
    with pytest.raises(InputError, match="cut short"):
        read_table(path.read_bytes()[:-cut], "cut")


def test_long_ids_with_a_gap_keep_their_digits():
    file = io.BytesIO()
    parquet.write_table(pa.table({"x": [2**60, 2**60 + 1, None], "n": [1, None, 3]}), file)
    table = read_table(file.getvalue(), "ids")
    assert (values(table), values(table, "n")) == ([str(2**60), str(2**60 + 1), None], [1, None, 3])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_arff_as_weka_reads_it(ending):
    text = """% a comment
        @relation kidney disease
        @attribute\t'age, years'\tinteger % rounded
        @attribute seen date 'yyyy-MM-dd HH:mm'
        @attribute class { '5% ill',\twell}
        @data
        4.5\t'2020-01-31 10:00'\t'5% ill' % by tabs
        6,?, well,
        7,?,well,{2}
        {0 8, 1 ?, 2 well}
    """
    table = read_table(text.replace("\n", ending).encode(), "weka")
    assert values(table, "age, years") == [4.5, 6, 7, 8]
    assert values(table, "seen") == ["2020-01-31 10:00", None, None, None]
    assert values(table, "class") == ["5% ill", "well", "well", "well"]


def test_lack_of_memory_is_not_called_damage(monkeypatch):
    raw = pd.DataFrame({"x": [1]}).to_parquet()
    monkeypatch.setattr(parquet, "read_metadata", lambda _: np.empty(2**58))
    with pytest.raises(MemoryError):
        read_table(raw, "large")


FRAME = pd.DataFrame(
    {
        "x": pd.Categorical.from_codes([1, -1, 0], pd.Index(["10", "2"], dtype=object)),
        "n": pd.array([1, None, 3], "Int32"),
        "k": [4.5, np.nan, 5],
        "word": pd.Series(["très", None, "b"], dtype=object),
    }
)


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_rds(tmp_path, compression):
    rdata.write_rds(tmp_path / "table", FRAME, compression=compression)
    table = read_table((tmp_path / "table").read_bytes(), "table")
    assert [values(table, name) for name in table.frame] == [
        ["2", None, "10"],
        [1, None, 3],
        [4.5, None, 5],
        ["très", None, "b"],
    ]


def test_the_data_frames_of_an_rda_are_its_sheets(tmp_path):
    path = tmp_path / "objects"
    rdata.write_rda(path, {"pilot": FRAME[:1], "seed": np.array([1.0]), "all": {"main": FRAME}})
    table = read_table(path.read_bytes(), "objects")
    assert (table.sheets, len(table.frame)) == (("pilot", "all$main"), 3)
    assert len(read_table(path.read_bytes(), "objects", ReadOptions(sheet="Pilot")).frame) == 1
    rdata.write_rda(path, {"seed": np.array([1.0])})
    with pytest.raises(InputError, match="no data frame"):
        read_table(path.read_bytes(), "objects")


@pytest.mark.parametrize(
    ("number", "attributes", "expected"),
    [
        (18292, {"class": ["Date"]}, "2020-01-31"),
        (1580432940, {"class": ["POSIXct", "POSIXt"], "tzone": [""]}, "2020-01-31 01:09:00"),
        (1580432940, {"class": ["POSIXct"], "tzone": ["Asia/Tokyo"]}, "2020-01-31 10:09:00"),
        (2, {"class": ["difftime"], "units": ["days"]}, 2),
    ],
)
def test_r_dates(number, attributes, expected):
    data = convert_python_to_r_data(pd.DataFrame({"x": [number, np.nan]}))
    pairs = [(key, convert_python_to_r_object(np.array(v))) for key, v in attributes.items()]
    tagged = to_r.build_r_list(
        [(to_r.ConverterFromPythonToR().convert_to_r_sym(k), v) for k, v in pairs]
    )
    column = data.object.value[0]
    info = replace(column.info, object=True, attributes=True)
    data.object.value[0] = replace(column, info=info, attributes=tagged)
    assert values(read_table(unparse_data(data, file_type="rds"), "dates")) == [expected, None]
