"""A sheet is read as its user sees it, in each kind of workbook."""

import io
import tracemalloc
from datetime import datetime

import numpy as np
import pytest
import xlsxwriter
import xlwt
from odf import table as odf
from odf.opendocument import OpenDocumentSpreadsheet
from odf.text import P

from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions

DAY = "yyyy-mm-dd hh:mm"


def cells_of(rows):
    """A cell is a value, or a value with its format. `rows` may be keyed by their numbers."""
    for row, cells in rows.items() if isinstance(rows, dict) else enumerate(rows):
        for column, cell in enumerate(cells):
            if cell != "":
                yield row, column, *(cell if isinstance(cell, tuple) else (cell, "General"))


def xlsx(file, rows, merged, hidden):
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for span in merged:
            sheet.merge_range(*span, "")
        for row, column, value, code in cells_of(rows):
            if value == "#DIV/0!":
                sheet.write_formula(row, column, "=1/0", None, value)
            else:
                sheet.write(row, column, value, book.add_format({"num_format": code}))
        if hidden:
            sheet.set_row(hidden[0], options={"hidden": True})
            sheet.set_column(hidden[1], hidden[1], options={"hidden": True})


def xls(file, rows, merged, hidden):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1", cell_overwrite_ok=True)
    for top, left, bottom, right in merged:
        sheet.merge(top, bottom, left, right)
    for row, column, value, code in cells_of(rows):
        if value == "#DIV/0!":
            sheet.row(row).set_cell_error(column, value)
        else:
            sheet.write(min(row, 65_535), column, value, xlwt.easyxf(num_format_str=code))
    if hidden:
        sheet.row(hidden[0]).hidden = sheet.col(hidden[1]).hidden = True
    book.save(file)


def ods_cell(value, code):
    if isinstance(value, datetime):
        return odf.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, str):
        cell, text = odf.TableCell(valuetype="string"), value
        if value == "#DIV/0!":
            calc = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
            cell.setAttrNS(calc, "value-type", "error")
    else:
        cell = odf.TableCell(valuetype="percentage" if code == "0%" else "float", value=value)
        text = format(value, {"000000": "06", "0.00": ".2f"}.get(code, ""))
    cell.addElement(P(text=text))
    return cell


def ods(file, rows, merged, hidden):
    book, sheet, last = OpenDocumentSpreadsheet(), odf.Table(name="Sheet1"), -1
    cells = {(row, column): ods_cell(*cell) for row, column, *cell in cells_of(rows)}
    for top, left, bottom, right in merged:
        cells[top, left].setAttribute("numberrowsspanned", bottom - top + 1)
        cells[top, left].setAttribute("numbercolumnsspanned", right - left + 1)
    columns = range(1 + max(column for _, column in cells))
    for column in columns:
        shown = "collapse" if column in hidden[1:] else "visible"
        sheet.addElement(odf.TableColumn(visibility=shown))
    for row in sorted({row for row, _ in cells}):
        if row > last + 1:
            sheet.addElement(odf.TableRow(numberrowsrepeated=row - last - 1))
        line, last = odf.TableRow(visibility="filter" if row in hidden[:1] else "visible"), row
        for column in columns:
            line.addElement(cells.get((row, column)) or odf.CoveredTableCell())
        sheet.addElement(line)
    book.spreadsheet.addElement(sheet)
    book.save(file)


@pytest.fixture(params=[xlsx, xls, ods])
def read(request):
    def read(rows, merged=(), hidden=(), options=None):
        file = io.BytesIO()
        request.param(file, rows, merged, hidden)
        return read_table(file.getvalue(), "book", options)

    return read


def test_a_merged_cell_has_its_value_in_every_row_and_column(read):
    rows = [
        ["Audit of March"],
        ["id", "left", "right", "dx"],
        ["A", 1, 2, "ill"],
        ["", 3, "", ""],
        ["B", 5, 6, "well"],
        ["Source: the ward's own records"],
    ]
    merged = [(0, 0, 0, 3), (2, 0, 3, 0), (3, 1, 3, 2), (2, 3, 3, 3), (5, 0, 5, 3)]
    assert read(rows, merged).frame.to_dict("list") == {
        "id": ["A", "A", "B"],
        "left": [1, 3, 5],
        "right": [2, 3, 6],
        "dx": ["ill", "ill", "well"],
    }


@pytest.mark.parametrize("lower", [("CRP", "WBC"), (1, 2)])
@pytest.mark.parametrize("new", [False, True])
def test_a_merged_header(read, lower, new):
    rows = [["ID", "Day 1", "", "Day 3", "", "dx"], ["", *lower, *lower, ""]]
    rows += [[n, 1.5, 2.5, 3.5, n / 2, "ill"] for n in range(4)]
    merged = [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4), (0, 5, 1, 5)]
    frame = read(rows, merged, options=ReadOptions(keep_empty_rows=new)).frame
    names = [f"Day {day} {name}" for day in (1, 3) for name in lower]
    assert (list(frame), len(frame)) == (["ID", *names, "dx"], 4)


def test_percentages_are_as_shown_and_on_one_scale_with_text(read):
    shares = [0.07, 0.29, 0.49, 0.575, 0.6, 1]
    rows = [["ER", "plain"], *([(share, "0%"), (share, '0.0"%"')] for share in shares)]
    table = read([*rows, ["<1%", 1], [">95%", 1]])
    assert list(table.frame["ER"]) == [7, 29, 49, 57.5, 60, 100, 1, 95]
    assert (list(table.frame["plain"][:6]), table.units) == (shares, {"ER": "%"})


def test_a_number_is_never_in_doubt_for_the_text_beside_it(read):
    table = read([["x", "k"], *([cell, "4,5"] for cell in (1.234, 234, 987, 450, "<0,5"))])
    assert (table.frame["x"][0], table.questions) == (1.234, ())


def test_errors_and_hidden_lines_are_named(read):
    table = read([["a", "b"], [1, "#DIV/0!"], [2, 5], [3, "#DIV/0!"]], hidden=(2, 1))
    np.testing.assert_array_equal(table.frame["b"], [np.nan, 5, np.nan])
    rows, columns, errors = table.notices
    assert "1 row that the sheet hides or filters out (rows “3”)" in rows
    assert "1 column that the sheet hides: “b”" in columns
    assert "2 error cells" in errors
    assert "#DIV/0! in B4" in errors


def test_a_stray_cell_costs_no_memory(read):
    rows = {0: ["a", "b"], 1: [1, 2], 2: [3, 4], 1_048_575: [*[""] * 25, "x"]}
    read([["a"], [1]])  # imports take memory too
    tracemalloc.start()
    table = read(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table.frame.shape, peak < 50e6) == ((2, 2), True)
    assert "1 stray cell" in table.notices[0]


def test_dates_sort_as_text(read):
    days = [datetime(2020, 1, 31, 1, 9), datetime(2019, 12, 2, 14, 0)]
    frame = read([["when", "k"], *([(day, DAY), 4] for day in days)]).frame
    assert list(frame["when"]) == ["2020-01-31 01:09:00", "2019-12-02 14:00:00"]


def test_the_other_columns_of_new_patients_are_as_shown(read):
    rows = [["code", "ref", "k"], [(451, "000000"), (2024.1, "0.00"), (4.1, "0.00")]]
    table = read([*rows, ["NA", " a  b", 5]], options=ReadOptions().for_new_patients(["K"]))
    expected = {"code": ["000451", "NA"], "ref": ["2024.10", " a  b"], "k": [4.1, 5]}
    assert table.frame.to_dict("list") == expected
