"""The arrays that the compiled solver reads and works in. It allocates nothing itself."""

from typing import NamedTuple, get_args

import numpy as np

from svmea_core.errors import InputError
from svmea_core.svm.lanes import TAGS, WIDTH
from svmea_core.svm.schemes import task_codes
from svmea_core.svm.spec import Kernel as KernelName
from svmea_core.svm.spec import SvmSpec

RBF, LINEAR, POLYNOMIAL, SIGMOID = range(4)  # the order of `KernelName`
BLOCK = TAGS  # the most points that are optimised together
CACHE_BYTES = 48 << 20


class Problem(NamedTuple):
    """A labelled table, its folds, and the settings that all candidates share."""

    columns: np.ndarray  # (columns, rows)
    order: np.ndarray  # in which the rows are laid out
    task_rows: np.ndarray  # the rows that take part in each task, one task after another
    task_weights: np.ndarray  # their weights, with the sign of their side
    task_starts: np.ndarray  # (tasks + 1,) where each task starts in those two
    folds: np.ndarray  # 0 .. n_folds - 1, or -1 for a row that is always fitted on
    fold_rows: np.ndarray  # the rows of each fold, one fold after another
    fold_starts: np.ndarray
    n_folds: int
    kernel: int
    degree: int
    coef0: float
    convex: bool
    max_steps: int  # for one task in one fold


class Kernel(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


class Shape(NamedTuple):
    """The size and kernel of one candidate."""

    n: int  # points
    padded: int  # n, rounded up to whole lanes
    d: int
    kernel: Kernel
    subtract: bool  # whether distances come from differences, which is slower but keeps all digits
    inside: int  # how many of `Dual.strips` hold the task's points


class Points(NamedTuple):
    """The distinct rows in one candidate's columns, and the kernel rows computed so far."""

    of_row: np.ndarray  # the point that each row is
    first_row: np.ndarray
    hashes: np.ndarray
    buckets: np.ndarray
    n_buckets: int  # a power of two
    features: np.ndarray  # flat (padded / WIDTH, d, WIDTH)
    norms: np.ndarray  # squared
    diagonal: np.ndarray
    cache: np.ndarray  # flat (kernel rows, padded)
    capacity: int  # of the cache
    offsets: np.ndarray  # where each point's kernel row starts in the cache, or -1
    used: np.ndarray  # one number: how much of the cache is taken
    missing: np.ndarray  # points whose kernel rows are about to be computed
    anchors: np.ndarray  # flat (d, 4): the features of four of those


class Dual(NamedTuple):
    """One two-class problem, by point."""

    strips: np.ndarray  # where each run of WIDTH points starts; those with the task's come first
    beta: np.ndarray
    low: np.ndarray
    high: np.ndarray
    f: np.ndarray  # kernel @ beta
    rise: np.ndarray  # the slope of the linear term just above beta, or -FAR at `high`
    fall: np.ndarray  # the slope just below beta, or +FAR at `low`
    chosen: np.ndarray  # whether the point is in the block
    drift: np.ndarray  # one number: the estimated variance of the rounding error in f
    changes: np.ndarray  # of beta, which f has yet to follow
    exact: np.ndarray  # f in float64


class Block(NamedTuple):
    """Compact copies for the points being optimised together."""

    members: np.ndarray
    offsets: np.ndarray
    start: np.ndarray  # beta when the block was formed
    f: np.ndarray
    rise: np.ndarray
    fall: np.ndarray
    diagonal: np.ndarray
    gram: np.ndarray  # flat (members, padded members)
    gathered: np.ndarray  # which rows of `gram` are filled
    entrants: np.ndarray  # (2 * WIDTH,): candidates for the next block


class Solution(NamedTuple):
    """Held-out decisions of every candidate, and the model of the last candidate's last fold."""

    decisions: np.ndarray  # (candidates, tasks, rows)
    coefficients: np.ndarray  # (rows, tasks); one of identical rows stands for them all
    intercepts: np.ndarray  # (tasks,)


def origin(X: np.ndarray, spec: SvmSpec) -> np.ndarray:
    """Where to measure from. Centring saves float32 digits, and two kernels do not notice it."""
    return X.mean(axis=0) if spec.kernel in ("rbf", "linear") else np.zeros(X.shape[1])


def pose(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    folds: np.ndarray,
    class_weights: np.ndarray,
    spec: SvmSpec,
    max_steps: int,
) -> Problem:
    """Convert to the one set of types that the solver is compiled for."""
    X, y, folds = np.asarray(X, np.float64), np.asarray(y), np.asarray(folds)
    weights = np.asarray(class_weights, np.float64)[y]
    if not 0 < len(X) == len(y) == len(folds):
        raise ValueError(f"Got {len(X)} rows, {len(y)} labels and {len(folds)} fold numbers.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Class weights must be finite and not negative.")
    names, numbers = np.unique(folds[folds >= 0], return_inverse=True)
    renumbered = np.full(len(y), -1, np.int32)
    renumbered[folds >= 0] = numbers
    with np.errstate(over="ignore"):  # `Solver` refuses what overflows
        columns = np.array((X - origin(X, spec)).T, np.float32, order="C")
    codes = task_codes(spec.scheme, n_classes)
    tasks, task_rows = np.nonzero(codes[:, y])
    fold_rows = np.argsort(renumbered, kind="stable")
    # Classes lie together if tasks leave some out, so that a task has few strips to work on.
    order = np.arange(len(y)) if codes.all() else np.lexsort((renumbered, y))
    return Problem(
        columns=columns,
        order=order.astype(np.int32),
        task_rows=task_rows.astype(np.int32),
        task_weights=codes[tasks, y[task_rows]] * weights[task_rows],
        task_starts=np.searchsorted(tasks, np.arange(len(codes) + 1)),
        folds=renumbered,
        fold_rows=fold_rows.astype(np.int32),
        fold_starts=np.searchsorted(renumbered[fold_rows], np.arange(len(names) + 2)),
        n_folds=max(1, len(names)),
        kernel=get_args(KernelName).index(spec.kernel),
        degree=int(spec.degree),
        coef0=float(spec.coef0),
        convex=spec.kernel != "sigmoid" and (spec.kernel != "polynomial" or bool(spec.coef0 >= 0)),
        max_steps=max_steps,
    )


def allocate(problem: Problem) -> tuple[Points, Dual, Block]:
    """Working memory, of which only the part that a candidate touches becomes resident."""
    d, rows = problem.columns.shape
    n = -(-rows // WIDTH) * WIDTH
    n_buckets, capacity = 2 << n.bit_length(), min(n * n, CACHE_BYTES // 4) + (BLOCK + 4) * n
    points = Points(
        of_row=np.empty(n, np.uint32),
        first_row=np.empty(n, np.uint32),
        hashes=np.empty(n, np.uint64),
        buckets=np.empty(n_buckets, np.int32),
        n_buckets=n_buckets,
        features=_floats(n * d),
        norms=_floats(n),
        diagonal=_floats(n),
        cache=_floats(capacity),
        capacity=capacity,
        offsets=np.empty(n, np.int64),
        used=np.zeros(1, np.int64),
        missing=np.empty(BLOCK, np.int64),
        anchors=_floats(4 * d),
    )
    dual = Dual(
        strips=np.empty(n // WIDTH, np.int64),
        beta=np.empty(n),
        low=np.empty(n),
        high=np.empty(n),
        f=_floats(n),
        rise=_floats(n),
        fall=_floats(n),
        chosen=np.empty(n, np.uint8),
        drift=np.zeros(1),
        changes=np.empty(n),
        exact=np.empty(n),
    )
    block = Block(
        members=np.empty(BLOCK, np.uint32),
        offsets=np.empty(BLOCK, np.int64),
        start=np.empty(BLOCK),
        f=_floats(BLOCK),
        rise=_floats(BLOCK),
        fall=_floats(BLOCK),
        diagonal=_floats(BLOCK),
        gram=_floats(BLOCK * BLOCK),
        gathered=np.empty(BLOCK, np.uint8),
        entrants=_floats(2 * WIDTH),
    )
    return points, dual, block


def _floats(size: int) -> np.ndarray:
    """An array that starts on a 64-byte cache line, so that no load straddles two."""
    spare = np.empty(size + WIDTH, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size]
