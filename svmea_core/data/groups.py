"""Which rows are one patient, and so must stay on one side of every split."""

import numpy as np
import pandas as pd

# Equal rows are copies when fewer than this many such rows are expected by coincidence.
COINCIDENCES = 0.05


def copies(values: np.ndarray) -> np.ndarray:
    """For each row, the first row that it is a copy of (itself, for most).

    With a few yes-or-no attributes, different patients often agree in all of them. So equal
    rows count as copies only if their values, taken as independent, are too rare for that.
    Gaps are no evidence, since whole sets of tests go missing together.
    """
    rows = np.arange(len(values))
    first = _lowest(rows, pd.factorize(_row_hashes(values))[0])
    repeats = np.flatnonzero(first != rows)
    if len(repeats) == 0:
        return rows
    log_expected = np.full(len(repeats), np.log(len(values)))
    for given in values.T:
        codes = pd.factorize(given + 0.0, use_na_sentinel=False)[0]
        gaps = np.isnan(given)
        shares = np.bincount(codes)[codes[repeats]] / max(len(values) - gaps.sum(), 1)
        log_expected += np.log(np.where(gaps[repeats], 1, shares))
    by_chance = repeats[log_expected >= np.log(COINCIDENCES)]
    first[by_chance] = by_chance
    return first


def _row_hashes(values: np.ndarray) -> np.ndarray:
    """Some rows at a time, since hashing takes three times the memory of what it is given."""
    weights = pd.util.hash_array(np.arange(values.shape[1])) | np.uint64(1)
    hashes = []
    for block in np.array_split(values, 1 + values.size // 2**16):
        cells = pd.util.hash_array(block.ravel() + 0.0, categorize=False)
        hashes.append(cells.reshape(block.shape) @ weights)
    return np.concatenate(hashes)


def patient_groups(originals: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Number the patients from 0, by their ids (-1 for none). Different ids are never joined.

    A row without an id belongs with its copies.
    """
    rows = np.arange(len(ids))
    first_with_id = _lowest(np.where(ids < 0, len(ids), rows), originals)
    of_copy = np.append(ids, -1)[first_with_id]
    without = np.where(of_copy < 0, -1 - originals, of_copy)
    return pd.factorize(np.where(ids < 0, without, ids))[0]


def _lowest(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, the lowest value among the rows that share its key."""
    lowest = np.full(keys.max() + 1, len(values))
    np.minimum.at(lowest, keys, values)
    return lowest[keys]
