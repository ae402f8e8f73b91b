"""The ZIP archive of a study file: a header, and parts that are each read without the others.

The part NAME is `NAME.json`, its arrays in `NAME.bin`, and its tables in `NAME-0.parquet` and on.
Arrays pass through in pieces, so that neither saving nor opening holds a second copy of them.
"""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
lazy import pyarrow as pa

from svmea_core.errors import InputError
from svmea_core.study.results import this_release
from svmea_core.study.storage.codec import VERSION, Builder, plain

FORMAT = "svmea study"
HEADER = "format.json"
MOST_BYTES = 2 * 1024**3  # unpacked
ALIGNMENT = 8
PIECE = 1 << 22


class _Outlet(io.RawIOBase):
    """A stream whose bytes are taken away as they are written."""

    def __init__(self) -> None:
        self.waiting: list[bytes] = []

    def write(self, data: Any) -> int:
        self.waiting.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = self.waiting, []
        return b"".join(taken)


class _Packer:
    """Turns a part into members. Equal arrays are stored once."""

    def __init__(self, part: str) -> None:
        self._part, self._size = part, 0
        self._arrays: list[np.ndarray] = []
        self._frames: list[pd.DataFrame] = []
        self._by_id: dict[int, int] = {}
        self._by_content: dict[bytes, int] = {}

    def members(self, content: object) -> Iterator[tuple[str, Iterator[Any]]]:
        yield f"{self._part}.json", iter([json.dumps(content, default=self._plain).encode()])
        yield f"{self._part}.bin", self._block()
        for number, frame in enumerate(self._frames):
            yield f"{self._part}-{number}.parquet", _pieces(np.frombuffer(frame.to_parquet(), "u1"))

    def _plain(self, value: object) -> Any:
        if isinstance(value, np.ndarray):
            return {"dtype": value.dtype.str, "shape": value.shape, "offset": self._offset(value)}
        if isinstance(value, pd.DataFrame):
            self._frames.append(value)
            return {"parquet": f"{self._part}-{len(self._frames) - 1}.parquet"}
        return plain(value)

    def _offset(self, array: np.ndarray) -> int:
        if id(array) not in self._by_id:
            digest = hashlib.sha256(np.ascontiguousarray(array).data).digest()
            if digest not in self._by_content:
                self._by_content[digest] = self._size
                self._arrays.append(array)
                self._size += array.nbytes + -array.nbytes % ALIGNMENT
            self._by_id[id(array)] = self._by_content[digest]
        return self._by_id[id(array)]

    def _block(self) -> Iterator[Any]:
        for array in self._arrays:
            yield from _pieces(np.ascontiguousarray(array).reshape(-1).view("u1"))
            yield bytes(-array.nbytes % ALIGNMENT)


def _pieces(raw: np.ndarray) -> Iterator[memoryview]:
    return (raw[start : start + PIECE].data for start in range(0, len(raw), PIECE))


def archive_chunks(parts: Mapping[str, object]) -> Iterator[bytes]:
    """The bytes of a study file with these parts. The same parts always give the same bytes."""
    header = {"format": FORMAT, "version": VERSION, "release": this_release()}
    outlet, size = _Outlet(), 0
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header))
        for part, content in parts.items():
            for name, pieces in _Packer(part).members(content):
                # Parquet is compressed already, and a bare ZipInfo stores its member as it is.
                entry = zipfile.ZipInfo(name) if name.endswith(".parquet") else name
                with archive.open(entry, "w") as member:
                    for piece in pieces:
                        if (size := size + len(piece)) > MOST_BYTES - PIECE:
                            raise InputError(
                                "This study is larger than the 2 GB that a study file may hold."
                            )
                        member.write(piece)
                        yield outlet.take()
    yield outlet.take()


class Archive:
    """An open study file."""

    def __init__(self, members: zipfile.ZipFile, version: int) -> None:
        self._members, self.version = members, version
        self.build = Builder(version, self._frame).build

    def part(self, name: str) -> Any:
        """The part's JSON with its arrays in place, or None if the file has no such part."""
        if f"{name}.json" not in self._members.namelist():
            return None
        block = self._read("arrays.bin" if self.version == 1 else f"{name}.bin")

        def with_arrays(stored: dict[str, Any]) -> Any:
            if isinstance(stored.get("dtype"), str) and isinstance(stored.get("offset"), int):
                dtype, shape, offset = stored["dtype"], stored["shape"], stored["offset"]
                return np.frombuffer(block, dtype, math.prod(shape), offset).reshape(shape)
            return stored

        return json.loads(self._members.read(f"{name}.json"), object_hook=with_arrays)

    def _read(self, name: str) -> np.ndarray:
        """Writable, or the kernels would be compiled a second time."""
        raw = np.empty(self._members.getinfo(name).file_size, "u1")
        with self._members.open(name) as member:
            for piece in _pieces(raw):
                piece[:] = member.read(len(piece))
        return raw

    def _frame(self, stored: dict[str, Any]) -> pd.DataFrame:
        raw = stored["parquet"] if self.version == 1 else self._read(stored["parquet"])
        frame = pd.read_parquet(pa.BufferReader(pa.py_buffer(raw)))
        pa.default_memory_pool().release_unused()
        return frame


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[Archive]:
    """The archive, if this release can read it. A failure while it is read counts as damage."""
    version = version_of(file)
    if version is None:
        raise InputError(f"{name} is not an svmea study, or it is cut short or damaged.")
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer svmea (format {version}; this one reads up to "
            f"{VERSION}). Upgrade svmea to open it."
        )
    with zipfile.ZipFile(file) as members:
        if sum(member.file_size for member in members.infolist()) > MOST_BYTES:
            raise InputError(f"{name} unpacks to more than the 2 GB that a study may hold.")
        try:
            yield Archive(members, version)
        except MemoryError:
            raise
        except Exception as error:  # any of the libraries that read it may fail
            raise InputError(f"{name} is damaged and cannot be opened.") from error


def version_of(file: Path | IO[bytes]) -> int | None:
    """The version of a study file's format; None if the file is no study."""
    try:
        with zipfile.ZipFile(file) as members, members.open(HEADER) as member:
            header = json.loads(member.read(1000))
        return int(header["version"]) if header["format"] == FORMAT else None
    except Exception:  # zipfile, zlib and json each have errors of their own
        return None
