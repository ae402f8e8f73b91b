"""Import and compile the solver while the visitor is still looking at their data."""

import threading
from functools import cache
from importlib import import_module

lazy from svmea_core.study.warm_up import warm_up

# The browser is still fetching the first page's scripts from this process when the page ends.
_DELAY_SECONDS = 1.5


def import_analysis() -> None:
    """Import numba and scikit-learn, or wait for the thread that is doing so.

    Two threads that enter those packages by different modules can each see the other's half-made.
    """
    import_module("svmea_core.study.steps.plans")


@cache
def warm_up_soon() -> None:
    """Start the warm-up, once per server."""
    timer = threading.Timer(_DELAY_SECONDS, _warm_up)
    timer.daemon = True
    timer.start()


def _warm_up() -> None:
    import_analysis()

    warm_up()
