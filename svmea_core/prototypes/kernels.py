"""The compiled loops of extraction. `patients` is (genes, patients), so inner loops vectorise."""

import math

import numpy as np

from svmea_core.compiling import compiled

BATCH = 128
ANCHOR = 3e-4  # keeps a value near its class's typical one unless moving it helps
HARDENING = 3e-3  # draws a blend of categories towards a single one, so rounding loses little
_EDGE = 1e-3  # a blend of categories stays this far inside [0, 1], where |x − gene| has a slope
_NEGLIGIBLE = 12.0  # a prototype this much further than the nearest has no say: exp(−12)


@compiled
def distances(patients: np.ndarray, genes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(prototypes, patients) weighted Manhattan distances, with one weight per gene."""
    result = np.zeros((len(genes), patients.shape[1]), np.float32)
    for k in range(len(genes)):
        total = result[k]
        for g in range(len(patients)):
            column, gene, weight = patients[g], genes[k, g], weights[g]
            for i in range(len(column)):
                total[i] += weight * abs(column[i] - gene)
    return result


@compiled
def loss_slopes(
    patients: np.ndarray,
    answers: np.ndarray,
    labels: np.ndarray,
    genes: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """The gradient of the soft-min loss: a row per prototype's genes, then one for log weights.

    A patient's loss is −log(Σ exp(−distance) over its class's prototypes / the same over all).
    """
    count, size = len(genes), len(answers)
    pulls = distances(patients, genes, weights)  # becomes ∂ loss / ∂ distance
    own, every = np.empty(count), np.empty(count)
    for i in range(size):
        nearest = nearest_own = 1e30
        for k in range(count):
            nearest = min(nearest, pulls[k, i])
            if labels[k] == answers[i]:
                nearest_own = min(nearest_own, pulls[k, i])
        own_sum = every_sum = 0.0
        for k in range(count):
            gap, own_gap = pulls[k, i] - nearest, pulls[k, i] - nearest_own
            every[k] = math.exp(-gap) if gap < _NEGLIGIBLE else 0.0
            own[k] = math.exp(-own_gap) if labels[k] == answers[i] else 0.0
            every_sum += every[k]
            own_sum += own[k]
        for k in range(count):
            pulls[k, i] = (own[k] / own_sum - every[k] / every_sum) / size

    slopes = np.zeros((count + 1, len(patients)), np.float32)
    for k in range(count):
        pull = pulls[k]
        for g in range(len(patients)):
            column, gene = patients[g], genes[k, g]
            along = stretch = np.float32(0)
            for i in range(size):
                along += pull[i] if gene > column[i] else -pull[i]
                stretch += pull[i] * abs(column[i] - gene)
            slopes[k, g] = weights[g] * along
            slopes[count, g] += weights[g] * stretch
    return slopes


@compiled
def descend(
    batches: np.ndarray,
    answers: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    labels: np.ndarray,
    state: np.ndarray,
    limits: np.ndarray,
    strides: np.ndarray,
    starts: np.ndarray,
    free: np.ndarray,
) -> None:
    """In place, take one step of Adam per batch in `order`, at the matching rate in `rates`.

    `state` stacks the parameters, shaped as `loss_slopes`, and Adam's two moments. `limits` stacks
    each prototype's low, typical and high genes.
    Only `free` attributes move, a categorical one as a blend of its categories. All weights move.
    """
    count, anchor = len(labels), ANCHOR / len(free)
    point, mean, square = state[0], state[1], state[2]
    low, typical, high = limits[0], limits[1], limits[2]
    weights = np.empty(len(strides), np.float32)
    for step in range(len(order)):
        for g in range(len(weights)):
            weights[g] = math.exp(point[count, g])
        slopes = loss_slopes(
            batches[order[step]], answers[order[step]], labels, point[:count], weights
        )
        for k in range(count + 1):
            for j in range(len(free)):
                if k < count and not free[j]:
                    continue
                first, end = starts[j], starts[j + 1]
                blend = k < count and end - first > 1
                shared = total = 0.0
                for g in range(first, end):
                    shared += slopes[k, g] * (point[k, g] if blend else 1.0)
                for g in range(first, end):
                    # An attribute's genes share one weight, and a blend's genes add up to 1.
                    slope = slopes[k, g] - shared if blend else shared
                    if k < count:
                        slope += anchor * (point[k, g] - typical[k, g]) / strides[g] ** 2
                    if blend:
                        slope -= HARDENING * weights[g] * (point[k, g] - 0.5)
                    mean[k, g] += 0.1 * (slope - mean[k, g])
                    square[k, g] += 0.01 * (slope * slope - square[k, g])
                    move = rates[step] * mean[k, g] / (math.sqrt(square[k, g]) + 1e-7)
                    if k == count:
                        point[k, g] -= move
                    else:
                        moved = point[k, g] - move * strides[g]
                        point[k, g] = min(max(moved, low[k, g]), high[k, g])
                        total += point[k, g]
                if blend:
                    for g in range(first, end):
                        point[k, g] = min(max(point[k, g] / max(total, _EDGE), _EDGE), 1 - _EDGE)
