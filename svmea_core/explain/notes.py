"""Main reasons and flags as text, for any number of patients with no loop over them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svmea_core.data.cohort import Attribute
from svmea_core.explain.flags import Flags
from svmea_core.explain.reasons import main_reasons

MOST_NAMED = 6  # attributes in one flag

NO_VALUES = "No diagnosis: none of the panel's values is given"
DISAGREEMENT = "The prototypes disagree with the SVM"


def reason_texts(
    attributes: Sequence[Attribute], values: np.ndarray, pushes: np.ndarray
) -> pa.Array:
    """Each patient's measured values with the largest pushes for the diagnosis, largest first."""
    ranked, counting = main_reasons(values, pushes)
    rows, columns = np.nonzero(counting)[0], ranked[counting]
    held = values[rows, columns]
    # Six significant digits, as on the Patient page: a calculated column has seventeen.
    step = 10 ** np.clip(5 - np.floor(np.log10(np.abs(held) + 1e-300)), 0, 20)
    held = np.rint(held * step) / step

    widths = np.array([len(attribute.categories) for attribute in attributes])
    categories = pa.array([name for each in attributes for name in each.categories], pa.string())
    nominal = widths[columns] > 0
    places = np.where(nominal, (widths.cumsum() - widths)[columns] + held, 0).astype(np.intp)
    shown = pc.coalesce(
        categories.take(pa.array(places, mask=~nominal)), pa.array(held).cast(pa.string())
    )
    items = pc.binary_join_element_wise(_names(attributes).take(columns), shown, " = ")
    return _joined(items, counting.sum(axis=1), "; ")


def flag_texts(
    attributes: Sequence[Attribute], flags: Flags, empty: np.ndarray, disagree: np.ndarray
) -> pa.Array:
    """Each patient's flags, the gravest first. `empty` marks those with no usable value."""
    names = _names(attributes)
    parts = [
        pc.if_else(pa.array(empty), f"{NO_VALUES}; ", ""),
        _naming("Probably other units", names, flags.other_units),
        _naming("Unseen category", names, flags.unseen),
        _naming("Out of range", names, flags.outside),
        pc.if_else(pa.array(disagree & ~empty), f"{DISAGREEMENT}; ", ""),
        _naming("Imputed", names, flags.imputed & ~empty[:, None]),
    ]
    return pc.utf8_slice_codeunits(pc.binary_join_element_wise(*parts, ""), 0, -2)


def _naming(heading: str, names: pa.Array, marked: np.ndarray) -> pa.Array:
    """ "Heading: a, b; " for each patient with a marked attribute, else nothing."""
    counts = marked.sum(axis=1)
    if counts.max() > MOST_NAMED:
        marked = marked & (marked.cumsum(axis=1) <= MOST_NAMED)
    listed = _joined(names.take(np.nonzero(marked)[1]), counts.clip(max=MOST_NAMED), ", ")
    ends = ["; ", *(f" and {more:,} more; " for more in range(1, counts.max() - MOST_NAMED + 1))]
    end = pa.array(ends).take((counts - MOST_NAMED).clip(min=0))
    whole = pc.binary_join_element_wise(f"{heading}: ", listed, end, "")
    return pc.if_else(pa.array(counts > 0), whole, "")


def _names(attributes: Sequence[Attribute]) -> pa.Array:
    return pa.array([attribute.name for attribute in attributes])


def _joined(items: pa.Array, counts: np.ndarray, separator: str) -> pa.Array:
    """Join the first `counts[0]` items, then the next `counts[1]`, and so on."""
    offsets = np.append(0, counts.cumsum()).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), separator)
