"""Folds and subsamples that respect classes and patients."""

import numpy as np


def assign_folds(labels: np.ndarray, groups: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """A fold for each row, stratified by class, with all rows of a patient in one fold.

    Patients are dealt out like cards, class by class and those with most rows first. Unlike
    scikit-learn's StratifiedGroupKFold, this has no Python loop over patients.
    """
    _, patient, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    stratum = np.full(len(sizes), len(rarity))
    np.minimum.at(stratum, patient, rarity[labels])  # a patient counts for their rarest class
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, stratum))
    folds = np.empty(len(sizes), np.intp)
    folds[order] = np.arange(len(sizes)) % n_folds
    return folds[patient]


def subsample(labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most about `size` rows, in order. Rare classes keep more than their share.

    Two thirds of the places are shared equally between the classes, the rest by class size.
    """
    if len(labels) <= size:
        return np.arange(len(labels))
    counts = np.bincount(labels)
    floor = np.minimum(counts, max(2 * size // (3 * len(counts)), 5))
    spare = max(size - floor.sum(), 0)
    quota = floor + (counts - floor) * spare // max((counts - floor).sum(), 1)
    rng = np.random.default_rng(seed)
    chosen = [
        rng.permutation(np.flatnonzero(labels == label))[:count]
        for label, count in enumerate(quota)
    ]
    return np.sort(np.concatenate(chosen))
