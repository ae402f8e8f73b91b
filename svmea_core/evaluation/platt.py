"""Platt's sigmoid, compiled because the search calibrates every candidate that it scores.

It is written in plain loops: numba takes seconds to compile array expressions.
"""

import math

import numpy as np

from svmea_core.compiling import kernel


@kernel(fastmath=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
def fit_each(
    decisions: np.ndarray,
    sides: np.ndarray,
    row_weights: np.ndarray,
    room: np.ndarray,
    sigmoids: np.ndarray,
) -> None:
    """Fill `sigmoids` with a slope and an intercept for each row of `decisions`, which takes the
    tasks of `sides` in turn. `room` is (3, rows) to work in.

    Each is a weighted logistic regression on Platt's softened targets, by Newton steps that are
    halved until the loss falls (Lin, Lin and Weng, 2007).
    """
    scores, weights, targets = room[0], room[1], room[2]
    for fit in range(len(decisions)):
        task, n, n_up = fit % len(sides), 0, 0
        for row in range(len(row_weights)):
            if sides[task, row] != 0:
                scores[n], weights[n] = decisions[fit, row], row_weights[row]
                targets[n] = sides[task, row]
                n, n_up = n + 1, n_up + (sides[task, row] > 0)
        total, base, centre, variance = 1e-12, 0.0, 0.0, 0.0
        for row in range(n):
            targets[row] = (n_up + 1) / (n_up + 2) if targets[row] > 0 else 1 / (n - n_up + 2)
            total += weights[row]
            base += weights[row] * targets[row]
            centre += weights[row] * scores[row]
        base, centre = min(max(base / total, 1e-9), 1 - 1e-9), centre / total
        for row in range(n):
            variance += weights[row] * (scores[row] - centre) * (scores[row] - centre)
        flat, spread = math.log(base / (1 - base)), math.sqrt(variance / total)
        sigmoids[fit, 0], sigmoids[fit, 1] = 0.0, flat
        if spread < 1e-5:  # below the solver's precision
            continue
        slope, level, d_slope, d_level, best = 0.0, flat, 0.0, 0.0, 1e300
        for _ in range(100):
            loss = g_slope = g_level = h_cross = 0.0
            h_slope = h_level = 1e-9
            for row in range(n):
                x, weight, target = (scores[row] - centre) / spread, weights[row], targets[row]
                logit = (slope + d_slope) * x + level + d_level
                small = math.exp(-abs(logit))
                p = (1.0 if logit > 0 else small) / (1 + small)
                loss += weight * (max(logit, 0.0) - target * logit + math.log(1 + small))
                miss, bend = weight * (target - p), weight * p * (1 - p)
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
            if max(abs(d_slope), abs(d_level)) < 1e-2:  # convergence is quadratic: 1e-4 is left
                slope, level = slope + d_slope, level + d_level
                break
        # Cross-validating noise tends to give a reversed ranking, which is nothing to build on.
        if slope > 0:
            sigmoids[fit, 0], sigmoids[fit, 1] = slope / spread, level - slope * centre / spread
