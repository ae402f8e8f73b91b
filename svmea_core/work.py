"""Long work as a generator: it yields progress and returns its result. Closing it cancels."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Progress:
    """`snapshot` is what a live chart draws; None leaves the last one standing."""

    fraction: float
    message: str = ""
    snapshot: Any = None
    step: str = ""  # the step of a study that it belongs to


# Yield at least a few times a second: cancelling waits for the next yield.
type Work[T] = Generator[Progress, None, T]


def finish[T](work: Work[T], watch: Callable[[Progress], object] | None = None) -> T:
    """Run the work to its end and return its result."""
    try:
        while True:
            try:
                progress = next(work)
            except StopIteration as done:
                return done.value
            if watch:
                watch(progress)
    finally:
        work.close()


def portion[T](work: Work[T], start: float, end: float, step: str = "") -> Work[T]:
    """The same work, with its progress running from `start` to `end` of some larger work."""
    try:
        while True:
            try:
                progress = next(work)
            except StopIteration as done:
                return done.value
            fraction = start + (end - start) * progress.fraction
            yield replace(progress, fraction=fraction, step=step or progress.step)
    finally:
        work.close()
