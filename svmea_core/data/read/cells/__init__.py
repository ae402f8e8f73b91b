"""What the text in a cell means: a number, a label or nothing."""

from svmea_core.data.read.cells.blanks import MISSING, is_missing, is_no_result
from svmea_core.data.read.cells.numbers import CURRENCY, is_number, parse_results
from svmea_core.data.read.cells.spellings import label_keys

__all__ = [
    "CURRENCY",
    "MISSING",
    "is_missing",
    "is_no_result",
    "is_number",
    "label_keys",
    "parse_results",
]
