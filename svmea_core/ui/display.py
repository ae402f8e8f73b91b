"""Charts and tables, shown the same way on every page."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from svmea_core.data.export import csv_bytes, workbook
from svmea_core.ui.downloads import offer_download
from svmea_core.ui.text import literal

MOST_PLAIN_ROWS, MOST_PLAIN_CELLS = 40, 400
_INTERVAL = re.compile(r"\([-+−\d.,%]+ to [-+−\d.,%]+\)")
_CHART_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"filename": "svmea-chart", "scale": 3},
}
_DOWNLOADS: dict[str, tuple[str, Callable[[pd.DataFrame], bytes]]] = {
    "Excel": ("xlsx", workbook),
    "CSV": ("csv", lambda frame: BOM_UTF8 + csv_bytes(frame)),  # the mark is for Excel's sake
}


def show_chart(figure: "go.Figure", sentence: str, key: str | None = None, **kwargs: Any) -> Any:
    """The chart under a plain-text sentence on what it shows. Returns what st.plotly_chart does."""
    st.markdown(literal(sentence))
    return st.plotly_chart(figure, key=key, config=_CHART_CONFIG, **kwargs)


def show_table(frame: pd.DataFrame, name: str, **kwargs: Any) -> None:
    """The table, without its index, and downloads of it. `name` is unique on the page.

    A small one is plain HTML, which wraps long text and is drawn far sooner than a grid.
    """
    if frame.size <= MOST_PLAIN_CELLS and len(frame) <= MOST_PLAIN_ROWS and not kwargs:
        table = frame.to_html(index=False, border=0, na_rep="", escape=True, justify="left")
        table = _INTERVAL.sub(r"<span>\g<0></span>", table)  # so that it wraps as a whole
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
