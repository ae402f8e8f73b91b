"""Users' text inside Streamlit's Markdown, and refusals."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from svmea_core.errors import OUT_OF_MEMORY, InputError

# Streamlit makes links, emoji, icons and arrows of these even after a backslash.
_NEEDS_CODE_SPAN = re.compile(r"://|www\.|\S@\S|:\S+:|^(<->|<-|->|--)$", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>#$|~&]|:(?=\S)")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")


def literal(text: object) -> str:
    """Markdown that shows this text as it is, on one line."""
    escaped = " ".join(_literal_word(word) for word in str(text).split())
    return _LIST_MARKER.sub(r"\1\\", escaped)


def _literal_word(word: str) -> str:
    if not _NEEDS_CODE_SPAN.search(word):
        return _MARKUP.sub(r"\\\g<0>", word)
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"


@contextmanager
def refusals() -> Iterator[None]:
    """Show an InputError from the block as a message, and carry on after the block."""
    try:
        yield
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
    except MemoryError:
        st.error(OUT_OF_MEMORY, icon=":material/error:")
