"""What the files hold, one module for each area.

`RECORDS` gives, for each stored class, the keys of its JSON object:

    key         the field of the same name
    key=field   a field that has been renamed since the key was released
    -field      a field that is not stored, and so takes its default
    kind:tag    the constant `"kind": "tag"`, which tells the members of a union apart

A key that a file lacks takes its field's default. Where that will not do, `FROM_1` gives, for a
class, the function that turns its object in format 1 into that of format 2.

Classes are named and not imported, so that reading one part of a file loads no other's libraries.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from svmea_core.study.storage.schema import (
    data,
    evidence,
    models,
    panels,
    predictors,
    prototypes,
    settings,
    tariff,
)

_AREAS = (data, tariff, settings, models, panels, prototypes, evidence, predictors)

RECORDS: dict[str, str] = {name: keys for area in _AREAS for name, keys in area.RECORDS.items()}
FROM_1: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    name: change for area in _AREAS for name, change in getattr(area, "FROM_1", {}).items()
}


@dataclass(frozen=True)
class Layout:
    fields: dict[str, str]  # by key
    left_out: tuple[str, ...]
    tag: str | None


def layout(kind: type) -> Layout:
    """A class's line of `RECORDS`, taken apart."""
    fields, left_out, tag = {}, [], None
    for word in RECORDS[kind.__name__].split():
        if word.startswith("-"):
            left_out.append(word[1:])
        elif word.startswith("kind:"):
            tag = word.removeprefix("kind:")
        else:
            key, _, field = word.partition("=")
            fields[key] = field or key
    return Layout(fields, tuple(left_out), tag)
