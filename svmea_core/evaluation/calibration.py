"""Decision values to probabilities: Platt's sigmoid for each two-sided task, then coupling.

`codes[task, class]` is +1 or -1 for the two sides of a task and 0 for a class that takes no part
in it. Tasks come in the order of `svm.schemes.task_codes`.
"""

import numpy as np

lazy from svmea_core.evaluation.platt import fit_each  # scoring patients must not wait for numba

LARGEST_LOGIT = 14.0


def fit_sigmoids(
    decisions: np.ndarray, labels: np.ndarray, codes: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """Slopes and intercepts as (..., tasks, 2), from (..., rows, tasks) decision values of rows
    that the tasks were not fitted on."""
    by_task = np.ascontiguousarray(decisions.swapaxes(-1, -2), np.float32)
    sigmoids = np.empty((*by_task.shape[:-1], 2))
    fit_each(
        by_task.reshape(-1, len(labels)),
        codes[:, labels].astype(np.int8, order="C"),
        np.asarray(class_weights, np.float64)[labels],
        np.empty((3, len(labels))),
        sigmoids.reshape(-1, 2),
    )
    return sigmoids


def couple(decisions: np.ndarray, sigmoids: np.ndarray, codes: np.ndarray, dag: bool) -> np.ndarray:
    """Class probabilities as (..., rows, classes). One-against-all normalises its sigmoids, and
    the DAG uses the pairs on its path alone."""
    logits = decisions.swapaxes(-1, -2) * sigmoids[..., :1]
    logits += sigmoids[..., 1:]
    odds = np.exp(np.clip(logits, -LARGEST_LOGIT, LARGEST_LOGIT, out=logits), out=logits)
    odds, k = np.moveaxis(odds, -2, 0), codes.shape[1]
    if k > 2 and codes.all():
        shares = odds / (1 + odds)
    else:
        shares = _follow_dag(odds, k) if dag else _couple_pairs(odds, k)
    return np.ascontiguousarray(np.moveaxis(shares / shares.sum(axis=0), 0, -1))


def calibrate_each(
    decisions: np.ndarray,
    labels: np.ndarray,
    codes: np.ndarray,
    class_weights: np.ndarray,
    dag: bool,
) -> np.ndarray:
    """Probabilities (candidates, rows, classes) for a batch of candidates' decision values."""
    return couple(decisions, fit_sigmoids(decisions, labels, codes, class_weights), codes, dag)


def _couple_pairs(odds: np.ndarray, k: int) -> np.ndarray:
    """p = 1 / (1 + Σ odds against), as by Price et al. (1995). Odds are for the later class."""
    against = np.ones((k, *odds.shape[1:]))
    for label, of_later in enumerate(np.split(odds, np.cumsum(range(k - 1, 1, -1), dtype=int))):
        against[label] += of_later.sum(axis=0)
        against[label + 1 :] += 1 / of_later
    return 1 / against


def _follow_dag(odds: np.ndarray, k: int) -> np.ndarray:
    """Each node drops a class, which then stands to the node's winner at that node's odds."""
    task_of = np.zeros((k, k), np.intp)
    task_of[np.triu_indices(k, 1)] = np.arange(len(odds))
    first, nodes = np.zeros((1, *odds.shape[1:]), np.intp), []
    for span in range(k - 1, 0, -1):
        last = first + span
        for_last = np.take_along_axis(odds, task_of[first, last], axis=0)
        loser = np.where(for_last > 1, first, last)
        nodes.append((loser, first + last - loser, np.minimum(for_last, 1 / for_last)))
        first = first + (for_last > 1)
    shares = np.ones((k, *odds.shape[1:]))
    for loser, winner, ratio in reversed(nodes):
        np.put_along_axis(shares, loser, ratio * np.take_along_axis(shares, winner, 0), axis=0)
    return shares
