"""Frozen dataclasses to and from JSON plus one block of raw numbers.

The code's type hints decide what is built. The file names no class, so it cannot run code.
"""

import hashlib
import io
import math
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cattrs.preconf.json import make_converter

T = TypeVar("T")

ALIGNMENT = 8


class Packer:
    """Collects the block while it turns values into JSON; equal arrays are stored once."""

    def __init__(self) -> None:
        self.block = bytearray()
        self._offsets: dict[bytes, int] = {}
        self._converter = make_converter()
        self._converter.register_unstructure_hook(np.ndarray, self._array)
        self._converter.register_unstructure_hook(pd.DataFrame, self._frame)

    def pack(self, value: object) -> Any:
        return self._converter.unstructure(value)

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        raw = array.tobytes()
        offset = self._offsets.setdefault(hashlib.sha256(raw).digest(), len(self.block))
        if offset == len(self.block):
            self.block += raw + bytes(-len(raw) % ALIGNMENT)
        return {"dtype": array.dtype.str, "shape": array.shape, "offset": offset}

    def _frame(self, frame: pd.DataFrame) -> dict[str, Any]:
        return {"parquet": self._array(np.frombuffer(frame.to_parquet(), np.uint8))}


class Unpacker:
    def __init__(self, block: bytes) -> None:
        self._block = bytearray(block)  # writable, or the kernels would be compiled a second time
        self._converter = make_converter()
        self._converter.register_structure_hook(np.ndarray, self._array)
        self._converter.register_structure_hook(pd.DataFrame, self._frame)

    def unpack(self, packed: Any, kind: type[T]) -> T:
        return self._converter.structure(packed, kind)

    def _array(self, packed: dict[str, Any], _: object = None) -> np.ndarray:
        dtype, shape = np.dtype(packed["dtype"]), packed["shape"]
        return np.frombuffer(self._block, dtype, math.prod(shape), packed["offset"]).reshape(shape)

    def _frame(self, packed: dict[str, Any], _: object) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(self._array(packed["parquet"]).tobytes()))
