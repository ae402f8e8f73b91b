"""Exact Shapley values of an SVM's calibrated log odds, without sampling coalitions."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import lgamma, log

import numpy as np

from svmea_core.compiling import compiled
from svmea_core.data.scaling import ONE_HOT
from svmea_core.svm.model import Model
from svmea_core.svm.schemes import task_codes

KERNELS = ("rbf", "linear")  # the others are neither a product nor a sum over attributes
MOST_VALUES = 100  # that stand for one attribute in the background
# The error allowed, relative to a support vector's weight: for one patient, and for many at once.
_EXACT, _QUICK = 1e-15, 1e-4
_PATIENTS, _VECTORS = 16_384, 128  # at a time; patients with the same value share its factors
_UNCOMPILED = 200_000  # NumPy sums this many terms in a millisecond; loading the kernel takes 300


@dataclass(frozen=True, eq=False)
class Shapley:
    """`base` plus all `values` is the patient's log odds of one class against another."""

    values: np.ndarray  # (attributes,)
    base: float  # the mean log odds of the background


def contrast(model: Model, label: int, rival: int) -> np.ndarray:
    """(tasks,) signs that add the tasks' log odds up to those of `label` against `rival`."""
    own, other = task_codes(model.machine.spec.scheme, len(model.priors))[:, [label, rival]].T
    return own * (own == -other)


def log_odds(model: Model, values: np.ndarray, label: int, rival: int) -> np.ndarray:
    slopes, intercepts = model.sigmoids.T
    fitted = (model.decision(values) * slopes + intercepts) @ contrast(model, label, rival)
    moved = model.shares / np.maximum(model.priors, 1e-9)  # by a stated prevalence
    return fitted + np.log(moved[label] / moved[rival])


@dataclass(frozen=True, eq=False)
class Background:
    """What an attribute is when it is left out of a coalition: any of its values in the study,
    whatever the other attributes are. It averages to one row, so a file can be explained too."""

    model: Model
    values: tuple[np.ndarray, ...]  # each attribute's
    shares: tuple[np.ndarray, ...]  # of the patients who have each

    @classmethod
    def of(cls, model: Model, rows: np.ndarray) -> Background:
        values, shares = [], []
        for column in np.sort(model.encoder.impute(rows).T):
            if len(np.unique(column)) > MOST_VALUES:
                column = column[
                    ((np.arange(MOST_VALUES) + 0.5) / MOST_VALUES * len(column)).astype(int)
                ]
            distinct, counts = np.unique(column, return_counts=True)
            values.append(distinct)
            shares.append(counts / len(column))
        return cls(model, tuple(values), tuple(shares))

    @property
    def exact(self) -> bool:
        return self.model.machine.spec.kernel in KERNELS

    def shapley(self, patient: np.ndarray, label: int, rival: int) -> Shapley:
        if not self.exact:
            raise ValueError(f"Exact Shapley values need one of the kernels {KERNELS}.")
        values = self.pushes(patient[None], label, rival, quick=False)[0]
        odds = log_odds(self.model, patient[None], label, rival)[0]
        return Shapley(values, float(odds - values.sum()))

    def pushes(self, rows: np.ndarray, label: int, rival: int, quick: bool = True) -> np.ndarray:
        """(patients, attributes) how far each value moves the log odds of `label` against `rival`.

        These are Shapley values, to about four digits if `quick`. For a kernel that has none, a
        push is what the log odds lose when the value is replaced by the usual one.
        """
        model, rows = self.model, self.model.encoder.impute(rows)
        if not self.exact:
            return self._losses(rows, label, rival)
        signs = contrast(model, label, rival)
        tasks = np.flatnonzero(signs)
        duals = model.machine.coefficients[:, tasks] @ (signs * model.sigmoids[:, 0])[tasks]
        pushes, vectors = np.zeros(rows.shape), np.flatnonzero(duals)
        for start in range(0, len(rows), _PATIENTS):
            block = slice(start, start + _PATIENTS)
            distinct, places = zip(
                *(np.unique(column, return_inverse=True) for column in rows[block].T), strict=True
            )
            offsets = np.cumsum([0, *map(len, distinct)])[:-1]
            places_in_all = np.column_stack(places) + offsets
            for first in range(0, len(vectors), _VECTORS):
                some = vectors[first : first + _VECTORS]
                pushes[block] += self._part(distinct, places_in_all, some, duals[some], quick)
        return pushes

    def _part(
        self,
        distinct: tuple[np.ndarray, ...],
        places: np.ndarray,
        vectors: np.ndarray,
        duals: np.ndarray,
        quick: bool,
    ) -> np.ndarray:
        """The share of some support vectors. `places` are positions among all `distinct` values.

        With a_j and b_j attribute j's kernel factors at the patient and in the background,
        attribute i's value is (a_i − b_i) ∫ Π_{j≠i} (b_j + t (a_j − b_j)) dt over [0, 1].
        """
        kind = np.float32 if quick else np.float64
        usual = np.ascontiguousarray(self._usual[:, vectors], kind)
        gaps = np.vstack(
            [self._factors(j, each, vectors, kind) - usual[j] for j, each in enumerate(distinct)]
        )
        if self.model.machine.spec.kernel == "linear":
            return (gaps @ duals)[places]
        count = _node_count(len(usual), self._spread, _QUICK if quick else _EXACT)
        nodes, weights = _quadrature(count)
        weighted = np.outer(weights, duals).astype(kind)
        if places.size * weighted.size <= _UNCOMPILED:
            own = gaps[places][:, None]  # (patients, 1, attributes, vectors)
            factors = usual + nodes[:, None, None] * own
            return np.einsum("pnv,pnav->pa", weighted * factors.prod(axis=2), own / factors)
        pushes, (first, second) = np.zeros(places.shape), np.empty((2, len(vectors)), kind)
        _integrate(gaps, places, usual, nodes.astype(kind), weighted, first, second, pushes)
        return pushes

    def _factors(self, j: int, values: np.ndarray, vectors: np.ndarray, kind: type) -> np.ndarray:
        """(values, vectors) attribute j's factor of the RBF kernel, or term of the linear one."""
        machine, encoder = self.model.machine, self.model.encoder
        held = machine.vectors[vectors[:, None], np.flatnonzero(encoder.owners == j)].T.astype(kind)
        linear = machine.spec.kernel == "linear"
        if len(held) > 1:
            terms = ONE_HOT * held[values.astype(np.intp)]
            squares = ONE_HOT**2 + (held**2).sum(axis=0) - 2 * terms
        else:
            scaled = np.interp(values, encoder.knots[j], encoder.levels[j]).astype(kind)[:, None]
            terms = squares = scaled * held if linear else (scaled - held) ** 2
        # The floor keeps the product of two factors safe to divide by, in single precision too.
        return terms if linear else np.exp(np.maximum(-float(machine.spec.gamma) * squares, -40))

    @cached_property
    def _usual(self) -> np.ndarray:
        """(attributes, vectors) the mean factors."""
        vectors = np.arange(len(self.model.machine.vectors))
        pairs = enumerate(zip(self.values, self.shares, strict=True))
        return np.array([shares @ self._factors(j, v, vectors, float) for j, (v, shares) in pairs])

    @cached_property
    def _spread(self) -> float:
        """The largest Σ_j |a_j − b_j| there can be: no two values are more than 1 apart."""
        least = np.exp(-self.model.machine.spec.gamma)
        return float(np.maximum(1 - self._usual, self._usual - least).sum(axis=0).max())

    def _losses(self, rows: np.ndarray, label: int, rival: int) -> np.ndarray:
        model, each = self.model, np.arange(rows.shape[1])
        usual = (np.where(each == j, model.encoder.fill, rows) for j in each)
        without = np.column_stack([log_odds(model, changed, label, rival) for changed in usual])
        return log_odds(model, rows, label, rival)[:, None] - without


def _node_count(attributes: int, spread: float, error: float) -> int:
    """The even number of Gauss–Legendre nodes that leaves no more than this error.

    The integrand is a polynomial of degree d = attributes − 1, so attributes / 2 always suffice.
    By Maclaurin's inequality its m-th derivative is at most (spread / d)^m d! / (d − m)!, and n
    nodes err by at most the 2n-th times n!⁴ / ((2n + 1) (2n)!³), which often allows fewer.
    """
    degree, n = attributes - 1, 2
    while 2 * n <= degree:
        constant = 4 * lgamma(n + 1) - 3 * lgamma(2 * n + 1) - log(2 * n + 1)
        orderings = lgamma(degree + 1) - lgamma(degree - 2 * n + 1)
        if constant + orderings + 2 * n * log(spread / degree + 1e-300) < log(error):
            break
        n += 2
    return n


@cache
def _quadrature(count: int) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


@compiled
def _integrate(
    gaps: np.ndarray,
    places: np.ndarray,
    usual: np.ndarray,
    nodes: np.ndarray,
    weighted: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    pushes: np.ndarray,
) -> None:
    """Add each patient's integrals to `pushes`. Two nodes at a time share their loads and their
    division. `first` and `second` are room for their products."""
    for row in range(len(places)):
        for node in range(0, len(nodes), 2):
            s, t = nodes[node], nodes[node + 1]
            for v in range(len(first)):
                first[v], second[v] = weighted[node, v], weighted[node + 1, v]
            for j in range(len(usual)):
                place = np.uintp(places[row, j])
                for v in range(len(first)):
                    gap, b = gaps[place, v], usual[j, v]
                    first[v] *= b + s * gap
                    second[v] *= b + t * gap
            for j in range(len(usual)):
                place, total = np.uintp(places[row, j]), t - t  # a zero of the same precision
                for v in range(len(first)):
                    gap, b = gaps[place, v], usual[j, v]
                    at_s, at_t = b + s * gap, b + t * gap
                    total += gap * (first[v] * at_t + second[v] * at_s) / (at_s * at_t)
                pushes[row, j] += total
