"""Plotly's `graph_objects`, imported when the first chart is drawn.

So the command line, which draws none, never waits for Plotly.
A module that names these in annotations needs `from __future__ import annotations`.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    home = "plotly.subplots" if name == "make_subplots" else "plotly.graph_objects"
    return getattr(import_module(home), name)
