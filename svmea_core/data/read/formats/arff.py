"""Weka's ARFF. The library is stricter than Weka, so each line is first written plainly."""

import re

import numpy as np
lazy import arff

from svmea_core.data.read.grid import SPARE_ROWS, Grid, as_text, as_texts, check_shape
from svmea_core.data.table import ReadOptions

# Weka parts values at commas and at any space, and ends a line at a % outside quotation marks.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,%{}]+""")
_UNTIDY = re.compile(r"[\s%{]|,,|^,|,$")
_KINDS = {"integer": "numeric", "date": "string"}  # Weka lets an integer have decimals


def read_arff(text: str, options: ReadOptions) -> Grid:
    attributes = len(re.findall(r"^\s*@attribute", text, re.IGNORECASE | re.MULTILINE))
    check_shape(text.count("\n") - attributes, attributes, SPARE_ROWS)
    found = arff.loads("\n".join(_plain(line.strip()) for line in text.split("\n")))
    values = np.array(found["data"], dtype=object).reshape(-1, len(found["attributes"]))
    columns = [
        column.astype(float)
        if kind in ("NUMERIC", "REAL")
        else as_texts(column, labels=isinstance(kind, list))
        for (_, kind), column in zip(found["attributes"], values.T, strict=True)
    ]
    return Grid("Weka ARFF", [as_text(name) for name, _ in found["attributes"]], columns, options)


def _plain(line: str) -> str:
    if not _UNTIDY.search(line):
        return line
    match [token for token in _TOKEN.findall(line) if token[0] != "%"]:
        case [word, *_] if word.lower() == "@relation":
            return "@relation table"
        case [word, name, "{", *labels, "}"] if word.lower() == "@attribute":
            return f"@attribute {name} {{{','.join(labels)}}}"
        case [word, name, kind, *_] if word.lower() == "@attribute":
            return f"@attribute {name} {_KINDS.get(kind.lower(), kind)}"
        case ["{", *sparse] if "}" in sparse:
            pairs = sparse[: sparse.index("}")]
            return "{" + ",".join(map(" ".join, zip(pairs[::2], pairs[1::2], strict=True))) + "}"
        case [*values, "{", _, "}"] | [*values]:  # a row may end in its weight
            return ",".join(values)
    return line
