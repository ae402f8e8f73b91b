"""Run independent pieces of work side by side through joblib, with progress and cancelling."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from importlib.util import find_spec

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController
lazy from distributed import Client

from svmea_core.errors import InputError
from svmea_core.work import Progress, Work, finish

_jobs: ContextVar[int] = ContextVar("jobs", default=-1)
_on_cluster: ContextVar[bool] = ContextVar("on_cluster", default=False)
_POLL_SECONDS = 0.1


class _Stopped(Exception):
    """Raised inside a task once its result is no longer wanted."""


@contextmanager
def workers(jobs: int = -1) -> Iterator[None]:
    """Use this many threads inside the block. Results never depend on it.

    Parameters
    ----------
    jobs : int
        -1 means every core.
    """
    token = _jobs.set(jobs)
    try:
        yield
    finally:
        _jobs.reset(token)


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Send the folds, patient rows included, to the workers of a Dask cluster.

    Parameters
    ----------
    scheduler : str
        The address of its scheduler.
    """
    if find_spec("distributed") is None:
        raise InputError('A cluster needs Dask. In a clone of svmea, run: pip install ".[dask]"')

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
    token = _on_cluster.set(True)
    try:
        with client, parallel_config(backend="dask"):
            yield
    finally:
        _on_cluster.reset(token)


def together[T](tasks: Sequence[Callable[[], Work[T]]], message: str = "") -> Work[list[T]]:
    """Run every task and return their results in order. The first task's snapshots pass through.

    Make each task a `functools.partial` of a module-level function, with its own seed.
    """
    return (_remotely if _on_cluster.get() else _in_threads)(tasks, message)


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """Finding them takes 10 ms, and only an import can add one."""
    return ThreadpoolController()


def _remotely[T](tasks: Sequence[Callable[[], Work[T]]], message: str) -> Work[list[T]]:
    """Dask runs a task again if its worker dies; its seed makes the result the same."""
    results: list[T] = []
    yield Progress(0.0, message)
    for result in Parallel(-1, return_as="generator", batch_size=1)(map(delayed(_alone), tasks)):
        results.append(result)
        yield Progress(len(results) / len(tasks), message)
    return results


def _alone[T](task: Callable[[], Work[T]]) -> T:
    with workers(1), _thread_pools(len(sys.modules)).limit(limits=1):
        return finish(task())


def _in_threads[T](tasks: Sequence[Callable[[], Work[T]]], message: str) -> Work[list[T]]:
    latest = [Progress(0.0)] * len(tasks)
    snapshots: list[object] = []
    stop = threading.Event()

    def watch(index: int, progress: Progress) -> None:
        if stop.is_set():
            raise _Stopped
        latest[index] = progress
        if index == 0 and progress.snapshot is not None:
            snapshots.append(progress.snapshot)

    def run(index: int) -> T:
        with workers(1):
            result = finish(tasks[index](), partial(watch, index))
        latest[index] = Progress(1.0)
        return result

    def report() -> Progress:
        fraction = sum(progress.fraction for progress in latest) / len(latest)
        snapshot = snapshots[-1] if snapshots else None
        snapshots.clear()
        return Progress(fraction, message, snapshot)

    parallel = Parallel(n_jobs=_jobs.get(), backend="threading", batch_size=1)
    # One BLAS thread: the tasks fill the cores, and sums keep one order on every machine.
    with _thread_pools(len(sys.modules)).limit(limits=1), ThreadPoolExecutor(1) as dispatcher:
        results = dispatcher.submit(parallel, [delayed(run)(i) for i in range(len(tasks))])
        try:
            pause = _POLL_SECONDS / 8  # the first picture should not wait for a whole period
            while wait([results], pause).not_done:
                yield report()
                pause = min(2 * pause, _POLL_SECONDS)
            yield report()
            return results.result()
        finally:
            stop.set()
