"""The Python face of the compiled solver, which itself checks nothing."""

import numpy as np

from svmea_core.errors import InputError
from svmea_core.svm.smo import solve_batch
from svmea_core.svm.workspace import POLYNOMIAL, Problem, Solution, allocate

LARGEST_KERNEL_VALUE = 1e24  # leaves float32 room for sums


class Solver:
    """Solves candidates on one problem, in memory that it keeps: use one per thread."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._workspace = allocate(problem)
        self._largest_dot = np.square(problem.columns, dtype=np.float64).sum(axis=0).max()

    def solve(self, masks: np.ndarray, Cs: np.ndarray, gammas: np.ndarray) -> tuple[Solution, int]:
        """The solution, with decisions as (candidates, rows, tasks), and how many fits the step
        limit cut short."""
        masks = np.array(masks, np.bool_, order="C")
        Cs, gammas = np.array(Cs, np.float64), np.array(gammas, np.float64)
        self._check(masks, Cs, gammas)
        tasks, rows = len(self._problem.task_starts) - 1, len(self._problem.folds)
        solution = Solution(
            decisions=np.zeros((len(masks), tasks, rows), np.float32),
            coefficients=np.zeros((rows, tasks)),
            intercepts=np.zeros(tasks),
        )
        cut_short = solve_batch(self._problem, masks, Cs, gammas, self._workspace, solution)
        return solution._replace(decisions=solution.decisions.swapaxes(1, 2)), cut_short

    def _check(self, masks: np.ndarray, Cs: np.ndarray, gammas: np.ndarray) -> None:
        problem, d = self._problem, len(self._problem.columns)
        if masks.shape != (Cs.size, d) or not Cs.shape == gammas.shape == (Cs.size,):
            raise ValueError(
                f"Each candidate needs a mask of {d} columns, a C and a gamma; got shapes "
                f"{masks.shape}, {Cs.shape} and {gammas.shape}."
            )
        if not (np.isfinite(Cs + gammas) & (Cs > 0) & (gammas >= 0)).all():
            raise InputError("C must be above zero, gamma must not be negative, and both finite.")
        peak = self._largest_dot + abs(problem.coef0)
        if problem.kernel == POLYNOMIAL:
            base = gammas.max(initial=0) * self._largest_dot + abs(problem.coef0)
            with np.errstate(over="ignore"):
                peak += base**problem.degree
        if not peak < LARGEST_KERNEL_VALUE:
            raise InputError(
                "The kernel's values are too large to compute. Scale the attributes, "
                "or lower gamma or the degree."
            )
