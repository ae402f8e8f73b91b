"""Compile numba kernels, and keep them on disk where that is possible."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` for a function that Python calls. It releases the GIL, so that threads scale.

    With `cache=True`, the import would fail on a machine with no folder that can be written.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # no such folder: each process compiles for itself
            dispatcher.enable_caching()
        return dispatcher

    return decorate


compiled = kernel(fastmath=True, error_model="numpy")
