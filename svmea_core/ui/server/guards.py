"""The server around the pages: the visitor's cookie, and the guards that keep data local."""

import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from svmea_core.ui.server import downloads
from svmea_core.ui.server.visitors import Visitors

COOKIE = "svmea_visitor"
VISITORS = Visitors()
_LIFETIME = f"Max-Age={365 * 86_400}"  # closing the browser must not lose unsaved work

# Starlette would move any upload over 1 MB to a temporary file; 0 keeps it in memory.
MultiPartParser.spool_max_size = 0

_HEADERS = {
    # Streamlit and Plotly need inline code and eval; no source names another host.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
}


def new_token() -> str:
    return secrets.token_urlsafe(32)


class KeepPrivate:
    """Give each browser a token, forbid it other hosts, and refuse other sites' WebSockets."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if scope["method"] == "GET" and COOKIE not in HTTPConnection(scope).cookies:
                    # Lax, not Strict: arriving by a link must not replace the token.
                    cookie = f"{COOKIE}={new_token()}; Path=/; HttpOnly; SameSite=Lax; {_LIFETIME}"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        if scope["type"] == "websocket" and _from_another_site(HTTPConnection(scope)):
            # Streamlit would ask an outside service for this machine's address before refusing,
            # and would accept a page on another local port, to which the browser lends the cookie.
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await self.app(scope, receive, send_with_headers if scope["type"] == "http" else send)


def _from_another_site(connection: HTTPConnection) -> bool:
    origin, host = connection.headers.get("origin"), connection.headers.get("host")
    return origin not in (None, f"http://{host}", f"https://{host}")


MIDDLEWARE = [Middleware(KeepPrivate)]
ROUTES = [
    downloads.route(lambda request, tab: VISITORS.offers(request.cookies.get(COOKIE, ""), tab))
]


def show_fault(error: Exception) -> bool:
    """Replace Streamlit's report of an uncaught error, which speaks of its own cloud service."""
    st.error(
        f"svmea met an internal error ({type(error).__name__}) on this page. Your data and "
        "results are kept. The terminal that started svmea shows where it happened.",
        icon=":material/error:",
    )
    return True


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Import pandas while the browser fetches the page's scripts. When the server stops, cancel
    the jobs, so that Ctrl+C does not wait for them."""
    threading.Thread(target=import_module, args=["svmea_core.ui.frame"], daemon=True).start()
    yield
    VISITORS.clear()
