"""How much the rows that share a value of one column resemble each other in the other columns.

Patients aged 50 resemble those aged 51 as much as each other, whereas patient 50 is no nearer to
patient 51 than to anyone else. So rows with equal values are compared with rows that have
neighbouring values, and a measurement shows no resemblance however well it predicts the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svmea_core.data.groups import copies
from svmea_core.data.table import Column, as_numbers

MOST_GROUPS = 400
MOST_ROWS = 2000
CONSTANT = 0.02  # the share of a column's variance that may lie within groups, for typing errors
CONSTANT_Z = 5.0


@dataclass(frozen=True)
class Resemblance:
    share: float = 0.0  # of the other columns' variance that lies between the groups, on average
    z: float = 0.0  # that share in standard errors, were the groups random
    constant: bool = False  # some column keeps one value within each group, beyond chance


def resemblance(codes: np.ndarray, others: Sequence[Column]) -> Resemblance:
    """`codes` numbers each row's value in ascending order, with -1 for none.

    It is an analysis of variance on ranks. The mean square between groups is von Neumann's, from
    successive differences, which a smooth trend does not raise.
    """
    rows = _sample(codes)
    if not others or len(rows) < 4:
        return Resemblance()
    values = np.array([as_numbers(column[rows]) for column in others]).T
    # A row that was entered twice agrees with itself in every column, and so vouches for none.
    single = ~pd.Series(copies(values) * (codes.max() + 1) + codes[rows]).duplicated().to_numpy()
    scores, codes = _standard_ranks(values[single]), codes[rows][single]
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    counts = np.add.reduceat(~np.isnan(scores) * 1.0, starts)
    scores = np.nan_to_num(scores)
    means = np.add.reduceat(scores, starts) / np.maximum(counts, 1)
    squares = np.add.reduceat(scores**2, starts) - counts * means**2
    repeats = np.maximum(counts - 1, 0)
    # Each two neighbours are compared with their own spread, since a measurement's tails vary more.
    freedom = repeats[1:] + repeats[:-1]
    weights = counts[1:] * counts[:-1] / np.maximum(counts[1:] + counts[:-1], 1)
    weights *= (freedom > 0) & (np.diff(codes[starts]) == 1)[:, None]
    pairs = (weights > 0).sum(axis=0)
    usable = (pairs >= 4) & scores.any(axis=0)
    if not usable.any():
        return Resemblance()
    scores, means, squares, repeats, freedom, weights, pairs, filled = (
        each[..., usable]
        for each in (scores, means, squares, repeats, freedom, weights, pairs, counts.sum(axis=0))
    )
    parts = np.pad((weights > 0) / np.maximum(freedom, 1), ((1, 1), (0, 0)))
    parts = (parts[1:] + parts[:-1]) / pairs  # each group's weight in the mean square within
    within = (parts * squares).sum(axis=0)
    between = (weights * np.diff(means, axis=0) ** 2).sum(axis=0) / pairs
    size = 2 * weights.sum(axis=0) / pairs
    shares = (between - within) / size
    # A rare finding is equal in most pairs of rows anyway, which its kurtosis allows for.
    tails = np.maximum(1, (((scores**2) ** 2).sum(axis=0) / filled + 1) / 4)
    errors = np.sqrt((2 * (parts**2 * repeats).sum(axis=0) + 3 / pairs) * tails) / size
    products = np.einsum("ri,rj->ij", scores, scores)  # BLAS would wake its threads for too little
    overlap = products**2 / np.outer(filled, filled)  # correlated columns count once
    constant = (within < CONSTANT) & (shares > np.maximum(0.5, CONSTANT_Z * errors))
    return Resemblance(
        share=float(np.average(shares, weights=errors**-2)),
        z=float((shares / errors**2).sum() / np.sqrt((1 / errors) @ overlap @ (1 / errors))),
        constant=bool(constant.any()),
    )


def _sample(codes: np.ndarray) -> np.ndarray:
    """The rows of the first values that repeat and of their neighbours, in order of value."""
    sizes = np.bincount(codes + 1, minlength=2)[1:]
    repeated = np.flatnonzero(sizes > 1)[:MOST_GROUPS]
    wanted = np.zeros(len(sizes) + 2, dtype=bool)  # the last place, for -1, stays False
    wanted[:MOST_GROUPS] = wanted[repeated] = wanted[repeated + 1] = True
    wanted[-1] = False
    rows = np.flatnonzero(wanted[codes])
    if len(rows) > MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
    return rows[np.argsort(codes[rows], kind="stable")]


def _standard_ranks(values: np.ndarray) -> np.ndarray:
    """Each column's ranks with mean 0 and variance 1; NaN where it is missing or constant."""
    ranks = pd.DataFrame(values).rank().to_numpy()
    filled = np.maximum((~np.isnan(ranks)).sum(axis=0), 1)
    ranks = ranks - (filled + 1) / 2
    spread = np.sqrt(np.nansum(ranks**2, axis=0) / filled)
    return ranks / np.where(spread > 0, spread, np.nan)
