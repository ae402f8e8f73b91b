"""LIBSVM's sparse text: a label, then `position:value` for each value that is not 0."""

import io
import re

import numpy as np
lazy from sklearn.datasets import load_svmlight_file

from svmea_core.data.read.grid import SPARE_ROWS, Grid, as_texts, check_shape
from svmea_core.data.table import ReadOptions


def read_libsvm(text: str, options: ReadOptions) -> Grid:
    check_shape(text.count("\n"), 1, SPARE_ROWS)
    first = 0 if re.search(r"\s0:", text) else 1
    values, _ = load_svmlight_file(io.BytesIO(text.encode()), zero_based=first == 0)
    check_shape(*values.shape)
    labels = np.array(re.findall(r"^[ \t]*([^\s#]+)", text, re.MULTILINE), dtype=object)
    header = ["label", *map(str, range(first, first + values.shape[1]))]
    columns = [as_texts(labels, labels=True), *values.toarray().T]
    return Grid("LIBSVM", header, columns, options, ("Values that a row leaves out are 0.",))
