"""The link behind every download."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from svmea_core.ui.server.downloads import Download, Offers, address
from svmea_core.ui.session import visitor

_TAB = "downloads of this tab"


def tab_offers() -> tuple[str, Offers]:
    """This tab's name and offers. The tab holds them, so they are freed when it closes."""
    name, offers = st.session_state.setdefault(_TAB, (secrets.token_hex(8), Offers()))
    visitor().tabs[name] = offers
    return name, offers


def offer_download(
    label: str,
    make: Callable[[], bytes | str],
    file_name: str,
    *,
    key: str | None = None,
    ended: Callable[[bool], None] = lambda sent: None,
    **button: Any,
) -> None:
    """A button for the file that `make` returns. `button` goes to `st.link_button`."""
    tab, offers = tab_offers()
    ticket = hashlib.sha256(f"{key or label} {file_name}".encode()).hexdigest()[:16]
    offers.drawn[ticket] = Download(file_name, make, ended)
    button.setdefault("icon", ":material/download:")
    st.link_button(label, address(tab, ticket), key=key, **button)
