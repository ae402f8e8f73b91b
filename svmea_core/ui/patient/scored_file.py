"""A file of new patients in, their diagnoses out."""

from codecs import BOM_UTF8
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from svmea_core.data.export import MOST_WORKBOOK_CELLS, csv_bytes
from svmea_core.data.names import listed
from svmea_core.data.read.reading import read_table
from svmea_core.data.table import ReadOptions, Table
from svmea_core.study.patient import explainer
from svmea_core.study.predicting import panel_scorer, protocol_scorer
from svmea_core.study.scored_file import Tally, file_chunks
from svmea_core.study.scorer import Scorer
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.study import Study
from svmea_core.ui.data.shape_joins import ask_for_second_files
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.text import literal, refusals
from svmea_core.ui.uploads import offer_upload
from svmea_core.views.explanation.patient import safe_decimals

PREVIEW_ROWS = 500


@dataclass(frozen=True, eq=False)
class _Scored:
    """What the page keeps of a scored file. A download scores it again, block by block."""

    table: Table
    preview: pd.DataFrame
    tally: Tally


@dataclass(frozen=True, eq=False)
class _Upload:
    raw: bytes
    name: str
    tables: dict[ReadOptions, Table] = field(default_factory=dict)
    scored: WeakKeyDictionary[Study, dict[object, _Scored]] = field(
        default_factory=WeakKeyDictionary
    )

    def table(self, scorer: Scorer, sheet: str | None = None) -> Table:
        """Each sheet is read once."""
        options = scorer.reading_options(ReadOptions(sheet=sheet))
        if options not in self.tables:
            self.tables[options] = read_table(self.raw, self.name, options)
        return self.tables[options]


def show_batch(study: Study) -> None:
    staged = study.get(STAGED) is not None and st.toggle("Follow the picked protocol, in stages")
    scorer = protocol_scorer(study) if staged else panel_scorer(study)
    names = [attribute.name for attribute in scorer.ranges.attributes]
    st.markdown(
        literal(
            f"The file needs one row per patient and the columns {listed(names)}, in any order"
            f"{', or is an export like the first' * bool(scorer.steps)}. "
            "Every column that is not a test comes back as it was typed."
        )
    )
    offer_download(
        "Download an empty file to fill in",
        lambda: BOM_UTF8 + csv_bytes(pd.DataFrame(columns=["Patient ID", *names])),
        "new patients.csv",
        type="tertiary",
    )
    # Held under the study's table, so that the file goes when the study is closed.
    uploads = st.session_state.setdefault("new patients", WeakKeyDictionary())
    offer_upload(
        "A file of new patients",
        lambda raw, name: uploads.update({study.data.table: _Upload(raw, name)}),
    )
    join = ask_for_second_files(study, "new patients", names)
    if upload := uploads.get(study.data.table):
        with refusals():
            table = _choose_sheet(upload, scorer)
            scored = upload.scored.pop(study, {})
            upload.scored.clear()  # Undo keeps earlier studies, whose results need not stay
            upload.scored[study] = scored
            with st.container():
                if (key := (table, staged, *join)) not in scored:
                    scored[key] = _score(scorer, scorer.read(table, join=join))
            _show_results(study, scorer, scored[key])


def _choose_sheet(upload: _Upload, scorer: Scorer) -> Table:
    table = upload.table(scorer)
    if len(table.sheets) < 2:
        return table
    sheet = st.selectbox("Sheet", table.sheets, table.sheets.index(str(table.options.sheet)))
    return table if sheet == table.options.sheet else upload.table(scorer, sheet)


def _score(scorer: Scorer, table: Table) -> _Scored:
    tally = Tally()
    blocks = tally.watching(scorer.blocks(table))
    preview, bar = next(blocks).head(PREVIEW_ROWS).copy(), st.empty()
    for _ in blocks:
        bar.progress(tally.patients / len(table.frame), f"{tally.patients:,} patients scored")
    bar.empty()
    return _Scored(table, preview, tally)


def _show_results(study: Study, scorer: Scorer, scored: _Scored) -> None:
    table, preview, rows = scored.table, scored.preview, scored.tally.patients
    if table.notices:
        st.warning("  \n".join(map(literal, table.notices)), icon=":material/warning:")
    st.markdown(f"{literal(table.name)}: **{literal(scored.tally)}**")
    with st.container(horizontal=True):
        _offer(scorer, table, "CSV", "csv")
        if rows * preview.shape[1] <= MOST_WORKBOOK_CELLS:
            _offer(scorer, table, "Excel", "xlsx")

    own = scorer.own_columns(table)
    results = list(preview.columns[len(own) :])
    probabilities = preview[[f"probability_{name}" for name in scorer.classes]]
    decimals = safe_decimals(probabilities.dropna().to_numpy(), explainer(study).svm.thresholds)
    shares = [*probabilities, *(name for name in results if name.startswith("threshold_"))]
    config: dict[str, Any] = {name: {"label": _heading(name)} for name in results}
    config["flags"]["width"] = 250
    for name in shares:
        config[name] = st.column_config.NumberColumn(_heading(name), format=f"%.{decimals}f")
    # The diagnosis must not be pushed out of view by a wide file.
    leading = [*preview.columns[: min(len(own), 2)], "prediction", "order_next", "flags", *shares]
    order = dict.fromkeys([*leading, "reasons", *results, *preview])
    st.dataframe(
        preview,
        hide_index=True,
        column_order=[name for name in order if name in preview],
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


def _offer(scorer: Scorer, table: Table, kind: str, suffix: str) -> None:
    rows, excel = len(table.frame), suffix == "xlsx"
    offer_download(
        f"Download as {kind}",
        lambda: b"".join(file_chunks(scorer.blocks(table), rows, excel)),
        f"diagnoses.{suffix}",
    )
