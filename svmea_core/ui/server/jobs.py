"""Background jobs: a study's steps, run one job at a time so that pages stay responsive."""

import logging
import threading
import traceback
from collections.abc import Sequence
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Literal

from svmea_core.errors import OUT_OF_MEMORY, InputError
from svmea_core.work import Progress, finish

if TYPE_CHECKING:  # the server starts before pandas is imported
    from svmea_core.study.study import Result, Step, Study

_log = logging.getLogger(__name__)


class _Cancelled(Exception):
    """Raised between two yields of a job that is no longer wanted."""


class Job:
    """Some steps of one study. The worker thread writes to it; pages read it and may cancel it."""

    def __init__(self, label: str, study: Study, steps: Sequence[Step[Any]]) -> None:
        self.label = label
        self.study = study
        self.plan = study.plan(*steps)
        self.progress: Progress | None = None  # None while it waits for its turn
        self.snapshots: dict[str, Any] = {}  # the newest of each step, by the step's name
        self.error = ""
        self.cancelled = False
        self._ended = threading.Event()
        self._results: SimpleQueue[Result] = SimpleQueue()

    @property
    def state(self) -> Literal["queued", "running", "done", "failed", "cancelled"]:
        if self.cancelled:
            return "cancelled"
        if self._ended.is_set():
            return "failed" if self.error else "done"
        return "running" if self.progress else "queued"

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def has_results(self) -> bool:
        return not self._results.empty()

    def take_results(self) -> list[Result]:
        """The results finished since the last call. Those before a cancel or a failure count."""
        return [self._results.get() for _ in range(self._results.qsize())]

    def cancel(self) -> None:
        """The job counts as cancelled at once, and its work stops at the next yield."""
        self.cancelled = True

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the worker has left this job; False if the time ran out first."""
        return self._ended.wait(timeout)

    def run(self) -> None:
        """Do the work on the calling thread. A failure ends up in `error`."""
        try:
            self._watch(Progress(0.0))
            finish(self.study.work(*self.plan, done=self._results.put), self._watch)
        except _Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = OUT_OF_MEMORY
        except Exception as error:
            # An exception's message may quote patients' values, so only its place is logged.
            kind = type(error).__name__
            place = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A job failed with %s at:\n%s", kind, place)
            self.error = f"svmea met an internal error ({kind}). Its terminal shows where."
        finally:
            self._ended.set()

    def _watch(self, progress: Progress) -> None:
        if self.cancelled:
            raise _Cancelled
        self.progress = progress
        if progress.snapshot is not None:
            self.snapshots[progress.step] = progress.snapshot


def submit(job: Job) -> None:
    """Queue the job. Each job uses every core, so they take turns in order of arrival."""
    with _starting:
        _queue().put(job)


_starting = threading.Lock()


@cache
def _queue() -> SimpleQueue[Job]:
    queue: SimpleQueue[Job] = SimpleQueue()

    def serve() -> None:
        while True:
            queue.get().run()

    threading.Thread(target=serve, name="svmea-jobs", daemon=True).start()
    return queue
