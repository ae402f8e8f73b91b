"""Downloads that only their owner can fetch.

Streamlit's own need no cookie, and are dropped at the next rerun, which a job causes.
"""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from svmea_core.errors import OUT_OF_MEMORY, InputError

OUT_OF_DATE = "The page that offered this file is out of date. Reload it and try again."


@dataclass(frozen=True)
class Download:
    """A file that is made when it is asked for. `ended` learns whether it was sent."""

    name: str
    make: Callable[[], bytes | str]
    ended: Callable[[bool], None] = lambda sent: None


class Offers:
    """What one browser tab shows for download, so a tab gives what it shows."""

    def __init__(self) -> None:
        self.drawn: dict[str, Download] = {}
        self._earlier: dict[str, Download] = {}

    def redraw(self) -> None:
        """The last drawing's links stay on screen, and so stay valid, until the next is done."""
        self._earlier, self.drawn = self.drawn, {}

    def forget(self) -> None:
        self._earlier, self.drawn = {}, {}

    def get(self, key: str) -> Download | None:
        return self.drawn.get(key) or self._earlier.get(key)


def address(tab: str, key: str) -> str:
    """Relative, so that it holds behind a proxy's prefix."""
    return f"download/{tab}/{key}"


def route(find: Callable[[Request, str], Offers | None]) -> Route:
    """`find` gives a tab's offers, if the request comes from their owner."""

    def serve(request: Request) -> Response:
        offers = find(request, request.path_params["tab"])
        download = offers.get(request.path_params["key"]) if offers else None
        response = _send(download) if download else PlainTextResponse(OUT_OF_DATE, 410)
        response.headers["Cache-Control"] = "no-store"
        return response

    return Route("/{prefix:path}" + address("{tab}", "{key}"), serve)


def _send(download: Download) -> Response:
    content = None
    try:
        content = download.make()
    except (InputError, MemoryError) as error:
        reason = OUT_OF_MEMORY if isinstance(error, MemoryError) else error
        return PlainTextResponse(f"{download.name} could not be made. {reason}", 422)
    finally:
        if content is None:
            download.ended(False)
    return Response(
        content,
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.name, '')}"},
        media_type=mimetypes.guess_type(download.name)[0] or "application/octet-stream",
        background=BackgroundTask(download.ended, True),
    )
