"""Start the dashboard's server and open it in the browser."""

import os
import socket
import threading
import time
import webbrowser

lazy from click import Abort
lazy from streamlit.web import cli

from svmea_core.errors import InputError
from svmea_core.resources import locate

LOOPBACK = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8601)


def open_dashboard(port: int | None, browser: bool) -> None:
    """Serve the dashboard until interrupted. Without a port, take the first free one from 8501."""
    port = choose_port(port)
    # Streamlit needs a fraction of a second to import, which other commands should not pay.

    threading.Thread(target=_announce, args=(port, browser), daemon=True).start()
    options = [f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    try:
        cli.main(["run", str(locate("app.py")), *options], standalone_mode=False)
    except Abort:
        # Ctrl+C. The server has shut down; a normal exit would wait for numba to finish compiling.
        os._exit(0)


def choose_port(port: int | None) -> int:
    """The port asked for, or else a free one."""
    if port is not None and not 0 < port < 2**16:
        raise InputError(f"{port} is not a port. Give a number from 1 to 65535.")
    for candidate in DEFAULT_PORTS if port is None else [port]:
        if _is_free(candidate):
            return candidate
    if port is None:
        raise InputError("Ports 8501 to 8600 are all in use. Name another with --port.")
    raise InputError(f"Port {port} is in use or reserved. Leave out --port to take a free one.")


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def _announce(port: int, browser: bool) -> None:
    while not _is_listening(port):
        time.sleep(0.05)
    url = f"http://localhost:{port}"
    print(f"svmea is running at {url}\nPress Ctrl+C to stop it.", flush=True)
    if browser:
        webbrowser.open(url)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
