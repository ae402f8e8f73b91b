"""Write a file without ever destroying one of another kind, or half of an old one."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from svmea_core.errors import InputError


def check_destination(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse a place where writing would fail, or would replace a file of another kind."""
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"You may not write to the folder {path.parent}. Choose another.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_of_kind(path))):
        raise InputError(f"{path} exists and is not a {kind}, so it is kept. Choose another name.")


def begins_with(mark: str) -> Callable[[Path], bool]:
    """Whether a file has this mark in its first lines."""

    def has_mark(path: Path) -> bool:
        with path.open("rb") as file:
            return mark.encode() in file.read(300)

    return has_mark


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Readers see the old file or the whole new one, which only its owner may read."""
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)
