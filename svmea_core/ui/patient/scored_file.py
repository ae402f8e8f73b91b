"""A file of new patients in, their diagnoses out."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from svmea_core.data.export import MOST_WORKBOOK_CELLS, csv_bytes
from svmea_core.data.names import listed
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions, Table
from svmea_core.memo import memoised
from svmea_core.study.patient import explainer
from svmea_core.study.predicting import file_notices, reading_options, scored_blocks
from svmea_core.study.scored_file import Tally, file_chunks
from svmea_core.study.study import Study
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.text import literal, refusals
from svmea_core.views.explanation.patient import safe_decimals

PREVIEW_ROWS = 500
_UPLOAD = "new patients"


@dataclass(frozen=True, eq=False)
class _Scored:
    """What the page keeps of a scored file. A download scores it again, block by block."""

    preview: pd.DataFrame
    tally: Tally
    notices: list[str]


def show_batch(study: Study) -> None:
    names = explainer(study).svm.names
    st.markdown(
        literal(
            f"The file needs one row per patient and the columns {listed(names)}, in any order. "
            "It needs no diagnosis, and its identifiers are kept."
        )
    )
    offer_download(
        "Download an empty file to fill in",
        lambda: BOM_UTF8 + csv_bytes(pd.DataFrame(columns=["Patient ID", *names])),
        "new patients.csv",
        type="tertiary",
    )
    file = st.file_uploader("A file of new patients")
    if file is None:
        st.session_state.pop(_UPLOAD, None)
        return
    with refusals():
        table = _read(study, file)
        if len(table.sheets) > 1:
            sheet = st.selectbox(
                "Sheet", table.sheets, table.sheets.index(str(table.options.sheet))
            )
            table = table if sheet == table.options.sheet else _read(study, file, sheet)
        _show_results(study, table)


def _read(study: Study, file: UploadedFile, sheet: str | None = None) -> Table:
    """Each sheet of the upload is read once."""
    if st.session_state.get(_UPLOAD, [None])[0] != file.file_id:
        st.session_state[_UPLOAD] = file.file_id, {}
    tables, options = st.session_state[_UPLOAD][1], reading_options(study, ReadOptions(sheet=sheet))
    if options not in tables:
        tables[options] = read_table(file.getvalue(), file.name, options)
    return tables[options]


@memoised
def _score(table: Table, study: Study) -> _Scored:
    tally = Tally()
    blocks = tally.watching(scored_blocks(study, table))
    preview, bar = next(blocks).head(PREVIEW_ROWS).copy(), st.empty()
    for _ in blocks:
        bar.progress(tally.patients / len(table.frame), f"{tally.patients:,} patients scored")
    bar.empty()
    return _Scored(preview, tally, file_notices(study, table))


def _show_results(study: Study, table: Table) -> None:
    with st.container():
        scored = _score(table, study)
    preview, rows = scored.preview, len(table.frame)
    if scored.notices:
        st.warning("  \n".join(map(literal, scored.notices)), icon=":material/warning:")
    st.markdown(f"**{literal(scored.tally)}**")
    with st.container(horizontal=True):
        _offer(study, table, "CSV", "csv")
        if rows * preview.shape[1] <= MOST_WORKBOOK_CELLS:
            _offer(study, table, "Excel", "xlsx")

    probabilities = preview[[f"probability_{name}" for name in study.cohort.classes]]
    decimals = safe_decimals(probabilities.dropna().to_numpy(), explainer(study).svm.thresholds)
    shares = [*probabilities, *(name for name in preview if name.startswith("threshold_"))]
    first = list(preview).index("prediction")  # the columns before it are the user's own
    leading = [*preview.columns[: first + 1], "flags", *shares]
    config: dict[str, Any] = {name: {"label": _heading(name)} for name in preview.columns[first:]}
    config["flags"]["width"] = 250
    for name in shares:
        config[name] = st.column_config.NumberColumn(_heading(name), format=f"%.{decimals}f")
    st.dataframe(
        preview,
        hide_index=True,
        column_order=list(dict.fromkeys([*leading, "reasons", *preview])),
        column_config=config,
        placeholder="",
    )
    if rows > len(preview):
        st.caption(f"The first {len(preview):,} of {rows:,} patients. The download has them all.")


def _heading(column: str) -> str:
    """A column of the download, such as probability_Cancer, in words."""
    kind, _, rest = column.partition("_")
    joint = " of " if kind in ("probability", "threshold") else " "
    return f"{kind.capitalize()}{joint}{rest}".strip()


def _offer(study: Study, table: Table, kind: str, suffix: str) -> None:
    rows, excel = len(table.frame), suffix == "xlsx"
    offer_download(
        f"Download as {kind}",
        lambda: b"".join(file_chunks(scored_blocks(study, table), rows, excel)),
        f"diagnoses.{suffix}",
    )
