"""A fitted SVM as plain arrays."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmea_core.svm.kernels import kernel_matrix, quick_rbf
from svmea_core.svm.spec import SvmSpec
lazy from svmea_core.svm.solver import Solver  # scoring patients must not wait for numba
lazy from svmea_core.svm.workspace import origin, pose

BLOCK_VALUES = 1 << 18  # kernel values held at once while predicting
MANY_VECTORS = 1000  # more than this are evaluated in single precision, as they were fitted
MAX_STEPS = 10_000_000


@dataclass(frozen=True, eq=False)
class Machine:
    """One kernel expansion per two-class task, over shared support vectors."""

    spec: SvmSpec
    n_classes: int
    vectors: np.ndarray  # (vectors, columns)
    coefficients: np.ndarray  # (vectors, tasks)
    intercepts: np.ndarray  # (tasks,)
    rows: np.ndarray  # the training row of each vector (one of them, if several are identical)

    def decision(self, X: np.ndarray) -> np.ndarray:
        """Decision values as (rows, tasks)."""
        X, vectors, coefficients = np.asarray(X, np.float64), self.vectors, self.coefficients
        kernel: Callable[[np.ndarray], np.ndarray] = partial(kernel_matrix, self.spec, B=vectors)
        if self.spec.kernel == "rbf" and len(vectors) > MANY_VECTORS:
            kernel, coefficients = (
                quick_rbf(self.spec.gamma, vectors),
                coefficients.astype(np.float32),
            )
        values = np.empty((len(X), len(self.intercepts)))
        step = max(32, BLOCK_VALUES // max(1, len(vectors)))
        for start in range(0, len(X), step):
            values[start : start + step] = kernel(X[start : start + step]) @ coefficients
        return values + self.intercepts


def fit_machine(
    X: np.ndarray, y: np.ndarray, n_classes: int, spec: SvmSpec, class_weights: np.ndarray
) -> Machine:
    """Train on every row."""
    return cross_fit(X, y, n_classes, spec, class_weights, np.full(len(X), -1))[0]


def cross_fit(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    spec: SvmSpec,
    class_weights: np.ndarray,
    folds: np.ndarray,
) -> tuple[Machine, np.ndarray]:
    """The machine trained on every row, and out-of-fold decision values for rows not in fold -1."""
    X = np.asarray(X, np.float64)
    problem = pose(X, y, n_classes, folds, class_weights, spec, MAX_STEPS)
    # One more fold, which holds no row, gives the final machine from a warm start.
    problem = problem._replace(n_folds=int(problem.folds.max()) + 2)
    everything = np.ones((1, X.shape[1]), bool)
    solution, cut_short = Solver(problem).solve(
        everything, np.array([spec.C]), np.array([spec.gamma])
    )
    if cut_short:
        message = "The SVM stopped before converging. Scale the attributes or lower C."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    rows = np.flatnonzero(solution.coefficients.any(axis=1))
    vectors, coefficients, intercepts = X[rows], solution.coefficients[rows], solution.intercepts
    if spec.kernel == "linear":  # the solver saw centred rows
        intercepts = intercepts - origin(X, spec) @ (vectors.T @ coefficients)
    return Machine(spec, n_classes, vectors, coefficients, intercepts, rows), solution.decisions[0]
