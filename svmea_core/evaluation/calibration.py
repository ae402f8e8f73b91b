"""Decision values to probabilities: Platt's sigmoid for each two-sided task, then coupling.

Compiled, because the search calibrates every candidate that it scores. `codes[task, class]` is
+1 or -1 for the two sides of a task and 0 for a class that takes no part in it.
"""

import numpy as np

from svmea_core.compiling import compiled


@compiled
def _fit_sigmoid(scores: np.ndarray, up: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Weighted logistic regression on Platt's softened targets, by Newton steps that are
    halved until the loss falls (Lin, Lin and Weng, 2007)."""
    n_up = np.count_nonzero(up)
    targets = np.where(up, (n_up + 1) / (n_up + 2), 1 / (len(up) - n_up + 2))
    total = weights.sum() + 1e-12
    base = min(max((weights * targets).sum() / total, 1e-9), 1 - 1e-9)
    flat = np.log(base / (1 - base))
    centre = (weights * scores).sum() / total
    spread = np.sqrt((weights * (scores - centre) ** 2).sum() / total)
    if spread < 1e-5:  # below the solver's precision
        return 0.0, flat
    standard = (scores - centre) / spread
    slope, level, d_slope, d_level, best = 0.0, flat, 0.0, 0.0, 1e300
    for _ in range(100):
        loss = g_slope = g_level = h_cross = 0.0
        h_slope = h_level = 1e-9
        for row in range(len(standard)):
            x = standard[row]
            logit = (slope + d_slope) * x + level + d_level
            small = np.exp(-abs(logit))
            p = (1.0 if logit > 0 else small) / (1 + small)
            loss += weights[row] * (max(logit, 0.0) - targets[row] * logit + np.log(1 + small))
            miss, bend = weights[row] * (targets[row] - p), weights[row] * p * (1 - p)
            g_slope += miss * x
            g_level += miss
            h_slope += bend * x * x
            h_cross += bend * x
            h_level += bend
        if loss > best:  # with a rare class, full steps overshoot and can cycle
            d_slope, d_level = d_slope / 2, d_level / 2
            continue
        slope, level, best = slope + d_slope, level + d_level, loss
        determinant = max(h_slope * h_level - h_cross * h_cross, 1e-18)
        d_slope = (h_level * g_slope - h_cross * g_level) / determinant
        d_level = (h_slope * g_level - h_cross * g_slope) / determinant
        if max(abs(d_slope), abs(d_level)) < 1e-2:  # convergence is quadratic: about 1e-4 is left
            slope, level = slope + d_slope, level + d_level
            break
    # Cross-validating noise tends to give a reversed ranking, which is no knowledge to build on.
    if slope <= 0:
        return 0.0, flat
    return slope / spread, level - slope * centre / spread


@compiled
def fit_sigmoids(
    decisions: np.ndarray, labels: np.ndarray, codes: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """Each task's slope and intercept, from decision values of rows that it was not fitted on."""
    sigmoids = np.empty((len(codes), 2))
    scores, weights = np.empty(len(labels)), np.empty(len(labels))
    up = np.empty(len(labels), np.bool_)
    for task in range(len(codes)):
        n = 0
        for row in range(len(labels)):
            side = codes[task, labels[row]]
            if side != 0:
                scores[n], up[n] = decisions[row, task], side > 0
                weights[n] = class_weights[labels[row]]
                n += 1
        sigmoids[task, 0], sigmoids[task, 1] = _fit_sigmoid(scores[:n], up[:n], weights[:n])
    return sigmoids


@compiled
def couple(decisions: np.ndarray, sigmoids: np.ndarray, codes: np.ndarray, dag: bool) -> np.ndarray:
    """Class probabilities. Pairs are coupled as by Price et al. (1995): p = 1 / (1 + Σ odds
    against). One-against-all normalises its sigmoids. The DAG uses the pairs on its path alone."""
    n_tasks, k = codes.shape
    sides = np.full((n_tasks, 2), -1)  # the class on each side of a task; -1 for "the rest"
    task_of = np.zeros((k, k), np.int64)
    for task in range(n_tasks):
        ups, downs = np.flatnonzero(codes[task] > 0), np.flatnonzero(codes[task] < 0)
        sides[task, 0] = ups[0]
        if len(downs) == 1:
            sides[task, 1] = downs[0]
            task_of[ups[0], downs[0]] = task_of[downs[0], ups[0]] = task
    probabilities = np.ones((len(decisions), k))
    odds = np.empty(n_tasks)
    for row in range(len(decisions)):
        p = probabilities[row]
        for task in range(n_tasks):
            logit = sigmoids[task, 0] * decisions[row, task] + sigmoids[task, 1]
            odds[task] = np.exp(min(max(logit, -14.0), 14.0))
        if dag:
            _follow_dag(odds, codes, task_of, p)
        else:
            for task in range(n_tasks):
                p[sides[task, 0]] += 1 / odds[task]
                if sides[task, 1] >= 0:
                    p[sides[task, 1]] += odds[task]
            for label in range(k):
                p[label] = 1 / p[label]
        total = p.sum()
        for label in range(k):
            p[label] /= total
    return probabilities


@compiled
def _follow_dag(odds: np.ndarray, codes: np.ndarray, task_of: np.ndarray, p: np.ndarray) -> None:
    """Each node drops a class, which then stands to the node's winner at that node's odds."""
    k = len(p)
    losers, winners = np.empty(k - 1, np.int64), np.empty(k - 1, np.int64)
    first, last = 0, k - 1
    for node in range(k - 1):
        task = task_of[first, last]
        for_first = odds[task] if codes[task, first] > 0 else 1 / odds[task]
        if for_first >= 1:
            losers[node], winners[node], p[last] = last, first, 1 / for_first
            last -= 1
        else:
            losers[node], winners[node], p[first] = first, last, for_first
            first += 1
    for node in range(k - 2, -1, -1):
        p[losers[node]] *= p[winners[node]]


@compiled
def calibrate_each(
    decisions: np.ndarray,
    labels: np.ndarray,
    codes: np.ndarray,
    class_weights: np.ndarray,
    dag: bool,
) -> np.ndarray:
    """Probabilities (candidates, rows, classes) for a batch of candidates' decision values."""
    probabilities = np.empty((len(decisions), len(labels), codes.shape[1]))
    for candidate in range(len(decisions)):
        sigmoids = fit_sigmoids(decisions[candidate], labels, codes, class_weights)
        probabilities[candidate] = couple(decisions[candidate], sigmoids, codes, dag)
    return probabilities
