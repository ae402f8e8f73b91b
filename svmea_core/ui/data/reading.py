"""How an uploaded file was read, and the form that reads it another way."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from svmea_core.data.names import listed
from svmea_core.data.pipeline import make_dataset, reshaped
from svmea_core.data.read.dialect import (
    ASSUMED,
    ENCODINGS,
    SEPARATORS,
    describe_dialect,
    encoding_notice,
)
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import DecimalMark, Question, ReadOptions, Table
from svmea_core.data.tariff.prices import Tariff
from svmea_core.study.study import Study
from svmea_core.ui.data.shape_steps import show_preview
from svmea_core.ui.display import show_table
from svmea_core.ui.fields import bound
from svmea_core.ui.session import replace_study, set_study
from svmea_core.ui.text import literal, refusals

NOTICES_LISTED = 12
_DECIMALS: dict[DecimalMark, str] = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
# An upload's bytes and the options given for it: in memory only, and gone with its table.
_UPLOADS: WeakKeyDictionary[Table, tuple[bytes, ReadOptions]] = WeakKeyDictionary()


def read_upload(raw: bytes, name: str, options: ReadOptions) -> Table:
    table = read_table(raw, name, options)
    _UPLOADS[table] = raw, options
    return table


def show_reading(study: Study) -> None:
    table = study.data.export
    st.markdown(literal(describe_dialect(table)))
    if len(notices := study.data.table.notices) > NOTICES_LISTED:
        show_table(pd.DataFrame({"Change": notices}), "changes")
    elif notices:
        st.markdown("\n".join(f"- {literal(notice)}" for notice in notices))
    show_preview(table, "first rows")
    if table in _UPLOADS:
        options = ask_how_to_read(_UPLOADS[table][1], f"reading {id(table)}", table)
        if options:  # the answers name columns, which may now be named otherwise
            _read_again(study, replace(options, answers=()))


def open_questions(study: Study) -> tuple[Question, ...]:
    """The reader's questions. They can be answered only while the file is at hand."""
    table = study.data.export
    return study.data.table.questions if table in _UPLOADS else ()


def ask_about_reading(study: Study) -> None:
    """Whatever the file leaves open: its encoding, then one doubtful column after another."""
    table = study.data.export
    if table not in _UPLOADS:
        return
    if notice := encoding_notice(table):
        _ask_about_encoding(study, notice)
    if not (questions := open_questions(study)):
        return
    first, *others = questions
    with st.container(border=True):
        st.warning(
            f"**{literal(f'How should “{first.column}” be read?')}** {literal(first.text)}",
            icon=":material/help:",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            for answer, wording in first.answers:
                assumed = answer == first.answers[0][0]
                if st.button(
                    literal(wording[0].upper() + wording[1:]),
                    type="primary" if assumed else "secondary",
                ):
                    _answer(study, [(first.column, answer)])
            if others:
                if st.button(f"Keep all {len(questions)} as read", type="tertiary"):
                    _answer(study, [(each.column, each.answers[0][0]) for each in questions])
                columns = listed((question.column for question in others), 4)
                st.caption(literal(f"A question follows for {columns}."))


def _ask_about_encoding(study: Study, notice: str) -> None:
    with st.container(border=True):
        st.markdown(literal(notice))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = list(ENCODINGS)
            chosen = st.selectbox(
                "The file's encoding", names, names.index(ASSUMED), ENCODINGS.__getitem__, width=240
            )
            if st.button("Use this encoding"):
                given = _UPLOADS[study.data.export][1]
                answers = tuple(pair for pair in given.answers if pair[0].isascii())
                _read_again(study, replace(given, encoding=chosen, answers=answers))


def _answer(study: Study, answers: list[tuple[str, str]]) -> None:
    given = _UPLOADS[study.data.export][1]
    _read_again(study, replace(given, answers=(*given.answers, *answers)))


def _read_again(study: Study, options: ReadOptions) -> None:
    table = study.data.export
    with refusals():
        _replace_table(study, read_upload(_UPLOADS[table][0], table.name, options))


def choose_sheet(study: Study) -> None:
    table = study.data.export
    if len(table.sheets) > 1 and table in _UPLOADS:
        chosen = st.session_state.pop("chosen sheet", None)
        field = bound(
            "sheet", table.options.sheet, lambda new: st.session_state.update({"chosen sheet": new})
        )
        st.selectbox("Which sheet holds the patients?", table.sheets, width=400, **field)
        if chosen:
            _read_again(study, ReadOptions(sheet=chosen))


def ask_how_to_read(given: ReadOptions, key: str, table: Table | None = None) -> ReadOptions | None:
    """The options in a form, once it is submitted. There is no table if the file was refused."""
    text = table is None or table.format == "text"
    options = given
    with st.form(key):
        st.markdown("**Read it another way**")
        if text:
            with st.container(horizontal=True):
                separators = {sign: name.capitalize() for sign, name in SEPARATORS.items()}
                options = replace(
                    options,
                    encoding=_pick("Encoding", ENCODINGS, given.encoding),
                    separator=_pick("Between cells", separators, given.separator),
                )
        if text or (table and table.format == "a workbook"):
            with st.container(horizontal=True):
                headers = {0: "None", 1: "One", 2: "Two", 3: "Three"}
                options = replace(
                    options,
                    decimal=_pick("Decimal mark", _DECIMALS, given.decimal),
                    title_rows=st.number_input(
                        "Rows to skip at the top", 0, 100, given.title_rows, placeholder="Automatic"
                    ),
                    header_rows=_pick("Header rows", headers, given.header_rows),
                )
            with st.container(horizontal=True, gap="medium"):
                options = replace(
                    options,
                    pad_rows=text and st.checkbox("Fill short rows", given.pad_rows),
                    keep_totals=st.checkbox(
                        "Keep totals, footnotes and repeated headers", given.keep_totals
                    ),
                )
        if table:
            options = replace(options, as_typed=_pick_untouched(list(table.columns), given))
        return options if st.form_submit_button("Read again") else None


def _pick[T](label: str, words: dict[T, str], given: T | None) -> T | None:
    options = [None, *words]
    at = st.selectbox(
        label,
        range(len(options)),
        options.index(given),
        format_func=["Automatic", *words.values()].__getitem__,
    )
    return options[at]


def _pick_untouched(names: Sequence[str], given: ReadOptions) -> tuple[str, ...]:
    return tuple(
        st.multiselect(
            "Columns to keep exactly as typed",
            names,
            [name for name in given.as_typed if name in names],
            placeholder="None",
            help="They stay text: no spelling is merged, and no bound, unit or note is taken out.",
        )
    )


def _replace_table(study: Study, export: Table) -> None:
    """Steps that name columns stay only if the columns do."""
    same = list(export.columns) == list(study.data.export.columns)
    data = reshaped(study.data, study.data.options, export) if same else make_dataset(export)
    priced = any(name in data.table.columns for name in study.tariff.prices)
    tariff = study.tariff if priced else Tariff()
    reread = replace(study, data=data, tariff=tariff)
    if study.results or tariff != study.tariff:
        replace_study(reread, "Read the file again")
    else:
        set_study(reread)
    st.rerun()
