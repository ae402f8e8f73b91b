"""Exact Shapley values of an SVM's calibrated log odds, without sampling coalitions."""

from dataclasses import dataclass
from functools import cache
from math import lgamma, log

import numpy as np
from numba import njit

from svmea_core.svm.model import BLOCK_CELLS, Model
from svmea_core.svm.schemes import task_codes

KERNELS = ("rbf", "linear")  # the others are neither a product nor a sum over attributes
MOST_BACKGROUND = 100
FEWEST_BACKGROUND = 10
_BUDGET = 20_000_000  # kernel factors for one patient
_NEGLIGIBLE = log(1e-15)


@dataclass(frozen=True, eq=False)
class Shapley:
    """`base` plus all `values` is the patient's log odds of one class against another."""

    values: np.ndarray  # (attributes,)
    base: float  # the mean log odds of the background patients
    background: int  # how many they are


def contrast(model: Model, label: int, rival: int) -> np.ndarray:
    """(tasks,) signs that add the tasks' log odds up to those of `label` against `rival`."""
    own, other = task_codes(model.machine.spec.scheme, len(model.priors))[:, [label, rival]].T
    return own * (own == -other)


def log_odds(model: Model, values: np.ndarray, label: int, rival: int) -> np.ndarray:
    slopes, intercepts = model.sigmoids.T
    fitted = (model.decision(values) * slopes + intercepts) @ contrast(model, label, rival)
    moved = model.shares / np.maximum(model.priors, 1e-9)  # by a stated prevalence
    return fitted + np.log(moved[label] / moved[rival])


def background_rows(model: Model, rows: int, seed: int) -> np.ndarray:
    """A random sample of the training rows, smaller for a larger model."""
    affordable = _BUDGET // max(model.machine.vectors.size, 1)
    count = np.clip(affordable, FEWEST_BACKGROUND, MOST_BACKGROUND)
    return np.random.default_rng(seed).permutation(rows)[:count]


def shapley(
    model: Model, patient: np.ndarray, background: np.ndarray, label: int, rival: int
) -> Shapley:
    """An attribute left out of a coalition takes each background patient's value in turn."""
    machine, encoder = model.machine, model.encoder
    if machine.spec.kernel not in KERNELS:
        raise ValueError(f"Exact Shapley values need one of the kernels {KERNELS}.")
    signs = contrast(model, label, rival)
    tasks = np.flatnonzero(signs)
    duals = machine.coefficients[:, tasks] @ (signs * model.sigmoids[:, 0])[tasks]
    vectors, duals = machine.vectors[duals != 0].astype(float), duals[duals != 0]
    rows = encoder.transform(np.vstack([patient, background]))
    if machine.spec.kernel == "linear":
        values = np.bincount(encoder.owners, (duals @ vectors) * (rows[0] - rows[1:].mean(axis=0)))
    else:
        values = _radial(rows, vectors, duals, machine.spec.gamma, encoder.widths)
    base = float(log_odds(model, patient[None], label, rival)[0] - values.sum())
    return Shapley(values, base, len(background))


def _radial(
    rows: np.ndarray, vectors: np.ndarray, duals: np.ndarray, gamma: float, widths: np.ndarray
) -> np.ndarray:
    """For the first row against the others.

    With a_j and b_j attribute j's kernel factors at the patient and at a background row,
    attribute i's value is (a_i − b_i) ∫ Π_{j≠i} (b_j + t (a_j − b_j)) dt over [0, 1].
    """
    columns, owners = np.ascontiguousarray(vectors.T), np.repeat(np.arange(len(widths)), widths)

    def factors(block: np.ndarray) -> np.ndarray:
        exponents = _exponents(block, columns, owners, gamma)
        return np.exp(exponents, out=exponents)

    own, total = factors(rows[:1])[0], np.zeros(len(widths))
    step = max(BLOCK_CELLS // 32 // max(vectors.size, 1), 1)  # small enough to stay in the cache
    for start in range(1, len(rows), step):
        others = factors(rows[start : start + step])
        nodes = _node_count(len(widths), _spread(own, others))
        total += _integrate(own, others, duals, *_quadrature(nodes))
    return total / (len(rows) - 1)


def _node_count(attributes: int, spread: float) -> int:
    """The Gauss–Legendre nodes that leave no error above double precision.

    The integrand is a polynomial, so ceil(attributes / 2) always suffice. Its m-th derivative is at
    most spread^m, so the usual error bound, spread^2n n!⁴ / ((2n + 1) (2n)!³), often allows fewer.
    """
    most = (attributes + 1) // 2
    for n in range(1, most):
        constant = 4 * lgamma(n + 1) - 3 * lgamma(2 * n + 1) - log(2 * n + 1)
        if constant + 2 * n * log(spread + 1e-300) < _NEGLIGIBLE:
            return n
    return most


@cache
def _quadrature(count: int) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


_compiled = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")


@_compiled
def _exponents(
    rows: np.ndarray, columns: np.ndarray, owners: np.ndarray, gamma: float
) -> np.ndarray:
    """(rows, attributes, vectors). The floor keeps every factor safe to divide by."""
    result = np.zeros((len(rows), owners[-1] + 1, columns.shape[1]))
    for row in range(len(rows)):
        for c in range(len(columns)):
            total, column, value = result[row, owners[c]], columns[c], rows[row, c]
            for v in range(len(column)):
                total[v] = max(total[v] - gamma * (column[v] - value) ** 2, -300.0)
    return result


@_compiled
def _spread(own: np.ndarray, others: np.ndarray) -> float:
    """The largest Σ_j |a_j − b_j|."""
    largest, total = 0.0, np.empty(own.shape[1])
    for other in others:
        total[:] = 0
        for j in range(len(own)):
            for v in range(len(total)):
                total[v] += abs(own[j, v] - other[j, v])
        for v in range(len(total)):
            largest = max(largest, total[v])
    return largest


@_compiled
def _integrate(
    own: np.ndarray, others: np.ndarray, duals: np.ndarray, nodes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each attribute's value, summed over the background rows and weighted over the vectors."""
    values, product = np.zeros(len(own)), np.empty(len(duals))
    for row in range(len(others)):
        for node in range(len(nodes)):
            t = nodes[node]
            for v in range(len(duals)):
                product[v] = weights[node] * duals[v]
            for j in range(len(own)):
                a, b = own[j], others[row, j]
                for v in range(len(duals)):
                    product[v] *= b[v] + t * (a[v] - b[v])
            for j in range(len(own)):
                a, b, total = own[j], others[row, j], 0.0
                for v in range(len(duals)):
                    total += product[v] * (a[v] - b[v]) / (b[v] + t * (a[v] - b[v]))
                values[j] += total
    return values
