"""Render blocks on a page. A chart can be saved as SVG or PNG, and a table as Excel or CSV."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from svmea_core.data.export import csv_bytes, workbook
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.text import literal
from svmea_core.views.blocks import (
    Block,
    Caution,
    Chart,
    Figures,
    Folded,
    Heading,
    Headline,
    Html,
    Judgement,
    Note,
    Notice,
    Private,
    Row,
    Table,
    Values,
)

_INTERVAL = re.compile(r"\([-+−\d.,%]+ to [-+−\d.,%]+\)")
_AFTER_CURRENCY = re.compile(r"(?<=>[A-Z]{3}) (?=[\d,]+\.\d\d<)")
_CHART_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": [
        "toImage",
        "select2d",
        "lasso2d",
        "autoScale2d",
        "zoomIn2d",
        "zoomOut2d",
    ],
}
_DOWNLOADS: dict[str, tuple[str, Callable[[pd.DataFrame], bytes]]] = {
    "Excel": ("xlsx", workbook),
    "CSV": ("csv", lambda frame: BOM_UTF8 + csv_bytes(frame)),  # the mark is for Excel's sake
}
MOST_PLAIN_ROWS, MOST_PLAIN_CELLS = 40, 400
_SAVING = Path(__file__).with_name("assets").joinpath("save_chart.js").read_text(encoding="utf-8")
_ALERTS = {
    "switch": (st.success, ":material/check_circle:"),
    "keep": (st.info, ":material/pan_tool:"),
    "unclear": (st.warning, ":material/help:"),
}


def show(*views: Iterable[Block]) -> None:
    # Each element costs the browser time, so neighbouring paragraphs and lists share one.
    for is_prose, blocks in groupby(chain(*views), lambda block: bool(_markdown(block))):
        if is_prose:
            st.markdown("\n\n".join(map(_markdown, blocks)))
        else:
            for block in blocks:
                _show_block(block)


def _markdown(block: Block) -> str:
    match block:
        case str():
            return literal(block)
        case list():
            return "\n".join(f"- {literal(item)}" for item in block)
        case Values(pairs):
            return "\n".join(f"- {literal(name)}: **{literal(value)}**" for name, value in pairs)
        case Heading(text):
            return f"##### {literal(text)}"
    return ""


def _show_block(block: Block) -> None:
    match block:
        case Headline(text):
            st.subheader(literal(text), anchor=False)
        case Note(text):
            st.caption(literal(text))
        case Notice(text):
            st.info(literal(text), icon=":material/info:")
        case Caution(text):
            st.warning(literal(text), icon=":material/warning:")
        case Judgement(advice, headline, detail):
            alert, icon = _ALERTS[advice]
            alert(f"**{literal(headline)}**\n\n{literal(detail)}", icon=icon)
        case Figures():
            _show_figures(block)
        case Table(frame, name):
            show_table(frame, name)
        case Chart():
            show_chart(block)
        case Html(markup):
            st.html(markup)
        case Row(cells, boxed):
            # Charts line up at the bottom, however long their sentences are.
            charts = all(isinstance(cell[-1], Chart) for cell in cells) and not boxed
            places = st.columns(
                len(cells),
                gap="small" if boxed else "large",
                vertical_alignment="bottom" if charts else "top",
                border=boxed,
            )
            for place, cell in zip(places, cells, strict=True):
                with place:
                    show(cell)
        case Folded(title, view, key):
            if (fold := st.expander(literal(title), key=key, on_change="rerun")).open:
                with fold:
                    show(view())
        case Private(inner):
            show([inner])


def _show_figures(block: Figures) -> None:
    cards = st.container(horizontal=True)
    for label, figure, meaning in block.figures:
        cards.metric(
            literal(label),
            f"{figure.value:.1%}",
            f"{figure.low:.1%} to {figure.high:.1%}",
            delta_color="off",
            delta_arrow="off",
            help=f"{literal(meaning)} The range below it is the 95% interval.",
            border=True,
        )


def show_chart(chart: Chart, **kwargs: Any) -> None:
    """The chart between its sentence and its downloads. `kwargs` go to `st.plotly_chart`."""
    st.markdown(literal(chart.sentence))
    st.plotly_chart(chart.draw(), **{"key": f"chart {chart.name}", **kwargs}, config=_CHART_CONFIG)
    buttons = "".join(f'<button value="{kind}">{kind.upper()}</button>' for kind in ("svg", "png"))
    st.html(
        f'<div class="svmea-save" data-name="{escape(chart.name)}">{buttons}</div>'
        f"<script>{_SAVING}</script>",
        unsafe_allow_javascript=True,
    )


def show_table(frame: pd.DataFrame, name: str, **kwargs: Any) -> None:
    """The table, without its index, and downloads of it. `name` is unique on the page.

    A small one is plain HTML, which wraps long text and is drawn far sooner than a grid.
    """
    if frame.size <= MOST_PLAIN_CELLS and len(frame) <= MOST_PLAIN_ROWS and not kwargs:
        table = frame.to_html(index=False, border=0, na_rep="", escape=True, justify="left")
        table = _INTERVAL.sub(r"<span>\g<0></span>", table)  # so that it wraps as a whole
        table = _AFTER_CURRENCY.sub("&nbsp;", table)
        st.html(f'<div class="svmea-table" tabindex="0">{table}</div>')
    else:
        st.dataframe(frame, **{"hide_index": True, **kwargs})
    with st.container(horizontal=True, gap="medium"):
        for label, (ending, write) in _DOWNLOADS.items():
            offer_download(
                label,
                partial(write, frame),
                file_name=f"{name}.{ending}",
                key=f"download {name} {ending}",
                type="tertiary",
            )
