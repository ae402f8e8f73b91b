"""Write a file without ever destroying one of another kind, or leaving half of one."""

import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from svmea_core.errors import InputError

# Python's `finally` does not run for these. Windows has no SIGHUP, and only Windows has SIGBREAK.
_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def check_destination(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse a place where writing would fail, or would replace a file of another kind."""
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_of_kind(path))):
        raise InputError(f"{path} exists and is not a {kind}, so it is kept. Choose another name.")
    with _draft_beside(path):  # only trying tells: on Windows, os.access says yes to any folder
        pass


def begins_with(mark: str) -> Callable[[Path], bool]:
    """Whether a file has this mark in its first lines."""

    def has_mark(path: Path) -> bool:
        with path.open("rb") as file:
            return mark.encode() in file.read(300)

    return has_mark


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Readers see the old file or the whole new one. On POSIX, only its owner may read it."""
    with _draft_beside(path) as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
        file.close()  # Windows renames no open file
        os.replace(file.name, path)


@contextmanager
def _draft_beside(path: Path) -> Iterator[BinaryIO]:
    """A new file in the same folder, which is gone afterwards unless it was renamed.

    On Windows, `tempfile` would keep trying other names in a folder that cannot be written.
    """
    draft = path.with_name(f".svmea-{secrets.token_hex(8)}")
    with _removed_at_the_end(draft):
        try:
            file = open(draft, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
        except OSError as error:
            raise InputError(
                f"Nothing can be written to the folder {path.parent} ({error.strerror}). "
                "Choose another."
            ) from error
        with file:
            yield file


@contextmanager
def _removed_at_the_end(path: Path) -> Iterator[None]:
    """Remove the file after the block, or before a signal ends the process within it."""

    def remove() -> None:
        if os.path.lexists(path):  # on a read-only disk, unlink fails even for an absent file
            path.unlink()

    def end(number: int, _frame: object) -> None:
        try:
            remove()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            os._exit(128 + number)  # a container's first process outlives the signal

    # Only the main thread may handle signals. One that is ignored, as under nohup, stays so.
    in_main = threading.current_thread() is threading.main_thread()
    fatal = [n for n in _ENDING_SIGNALS if in_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield
    finally:
        remove()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
