"""The guards around the server, driven as ASGI calls: no socket is opened."""

import asyncio
import tomllib
from unittest.mock import Mock

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.responses import PlainTextResponse
from streamlit import net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from svmea_core.resources import locate
from svmea_core.ui.server.guards import COOKIE, KeepPrivate

HOST = "localhost:8501"


def call(app, kind, **headers):
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "method": "GET", "headers": Headers({"host": HOST, **headers}).raw}
    asyncio.run(app(scope, None, send))
    return sent[0]


def get(**headers):
    return Headers(raw=call(KeepPrivate(PlainTextResponse("")), "http", **headers)["headers"])


async def streamlit_handshake(scope, receive, send):
    allowed = _is_origin_allowed(Headers(scope=scope).get("origin"), HOST)
    await send({"type": "websocket.accept" if allowed else "websocket.close"})


@pytest.fixture
def look_up(monkeypatch):
    """Stands in for both of Streamlit's look-ups of this machine's address."""
    mock = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_external_ip", mock)
    monkeypatch.setattr(net_util, "get_internal_ip", mock)
    return mock


def test_each_new_browser_gets_its_own_token_that_scripts_cannot_read():
    first, second = get()["set-cookie"], get()["set-cookie"]
    assert first != second
    assert "HttpOnly" in first
    assert "SameSite=Lax" in first


def test_a_returning_browser_keeps_its_token():
    assert "set-cookie" not in get(cookie=f"{COOKIE}=abc")


def test_the_content_policy_names_no_host():
    policy = get()["content-security-policy"]
    assert policy.startswith("default-src 'self'")
    assert not any(sign in policy for sign in ("http", "*", "."))


def test_streamlit_alone_would_look_up_its_address(look_up):
    call(streamlit_handshake, "websocket", origin="https://other.invalid")
    assert look_up.called


@pytest.mark.parametrize("origin", ["https://other.invalid", "http://localhost:9999", "null"])
def test_another_site_is_refused_without_a_look_up(look_up, origin):
    answer = call(KeepPrivate(streamlit_handshake), "websocket", origin=origin)
    assert answer["type"] == "websocket.close"
    assert not look_up.called


def test_the_dashboard_itself_is_accepted(look_up):
    answer = call(KeepPrivate(streamlit_handshake), "websocket", origin=f"http://{HOST}")
    assert answer["type"] == "websocket.accept"
    assert not look_up.called


def test_a_large_upload_never_reaches_a_temporary_file(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", Mock(side_effect=AssertionError("on disk")))
    table = b"1,2\n" * 1_000_000

    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        yield table + b"\r\n--x--\r\n"

    headers = Headers({"content-type": "multipart/form-data; boundary=x"})
    assert asyncio.run(MultiPartParser(headers, body()).parse())["file"].file.read() == table


def test_the_shipped_settings_keep_the_server_local():
    settings = tomllib.loads(locate(".streamlit/config.toml").read_text(encoding="utf-8"))
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["server"]["allowedHosts"] == ["localhost", "127.0.0.1"]
    assert settings["server"]["headless"] is True
    assert settings["browser"] == {"gatherUsageStats": False, "serverAddress": "localhost"}
