"""Dataclasses to and from JSON values, by the keys of the schema.

The code's type hints decide what is built. A file names no class, so it cannot run code.
"""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from cattrs import BaseConverter

from svmea_core.study.storage.schema import FROM_1, layout

VERSION = 2

_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def plain(value: Any) -> Any:
    """One level of a value as JSON can hold it, for `json.dumps(default=plain)`."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, frozenset):
        return sorted(value)
    keys = layout(type(value))
    tag = {"kind": keys.tag} if keys.tag else {}
    return tag | {key: getattr(value, field) for key, field in keys.fields.items()}


class Builder:
    """Builds values of known types from the JSON of one version of the format."""

    def __init__(self, version: int, frame: Callable[[Any], pd.DataFrame] | None = None) -> None:
        self._migrations = FROM_1 if version == 1 else {}
        self._converter = converter = BaseConverter(detailed_validation=False)
        converter.register_structure_hook_func(is_dataclass, self._record)
        converter.register_structure_hook_func(lambda kind: bool(_tagged(kind)), self._member)
        converter.register_structure_hook(np.ndarray, lambda numbers, _: np.asarray(numbers))
        if frame:
            converter.register_structure_hook(pd.DataFrame, lambda stored, _: frame(stored))

    def build[T](self, stored: Any, kind: type[T]) -> T:
        return self._converter.structure(stored, kind)

    def _record[T](self, stored: dict[str, Any], kind: type[T]) -> T:
        if migrate := self._migrations.get(kind.__name__):
            stored = migrate(stored)
        hints, fields = _hints(kind), layout(kind).fields
        present = ((fields[key], value) for key, value in stored.items() if key in fields)
        return kind(**{field: self.build(value, hints[field]) for field, value in present})

    def _member(self, stored: dict[str, Any] | None, union: Any) -> Any:
        if stored is None and type(None) in get_args(union):
            return None
        return self._record(stored or {}, _tagged(union)[(stored or {})["kind"]])


def _tagged(kind: Any) -> dict[str | None, type]:
    """The members of a union of several dataclasses, by their tags."""
    is_union = get_origin(kind) in (Union, UnionType)
    members: list[Any] = [each for each in get_args(kind) if is_union and is_dataclass(each)]
    return {layout(each).tag: each for each in members} if len(members) > 1 else {}
