"""Hand a file to the reader of its format. Readers import their libraries on use."""

from dataclasses import replace

from svmea_core.data.read.formats import ods, xls, xlsx
from svmea_core.data.read.formats.arff import read_arff
from svmea_core.data.read.formats.container import Contents, contents_of, readable
from svmea_core.data.read.formats.delimited import read_delimited
from svmea_core.data.read.formats.frames import read_parquet
from svmea_core.data.read.formats.libsvm import read_libsvm
from svmea_core.data.read.formats.r import read_r
from svmea_core.data.read.formats.statistics import read_statistics
from svmea_core.data.read.formats.workbook import read_workbook
from svmea_core.data.read.grid import Grid
from svmea_core.data.read.layout.rows import without_other_rows
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError

_WORKBOOKS = {"Excel or ZIP": xlsx.open_book, "Excel": xls.open_book, "ODS": ods.open_book}


def read_grid(raw: bytes, options: ReadOptions, all_text: bool = False) -> Grid:
    """The cells of a table in any format. Plain numbers arrive as numbers, unless `all_text`."""
    return grid_of(contents_of(raw, options.encoding), options, all_text)


def grid_of(contents: Contents, options: ReadOptions, all_text: bool = False) -> Grid:
    grid = _read(contents, replace(options, encoding=contents.encoding), all_text)
    if options.sheet and not grid.sheets:
        raise InputError(f"The file is not a workbook, so it has no sheet “{options.sheet}”.")
    return without_other_rows(grid)


def _read(contents: Contents, options: ReadOptions, all_text: bool) -> Grid:
    if contents.format == "text":
        return read_delimited(contents.text, options, all_text)
    with readable(contents.format):
        match contents.format:
            case "ARFF":
                return read_arff(contents.text, options)
            case "LIBSVM":
                return read_libsvm(contents.text, options)
            case "Parquet":
                return read_parquet(contents.raw, options)
            case "R":
                return read_r(contents.raw, options)
            case format if format in _WORKBOOKS:
                return read_workbook(_WORKBOOKS[format](contents.raw), options, all_text)
            case format:
                return read_statistics(contents.raw, format, options, contents.catalogue)
