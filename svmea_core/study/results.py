"""A step's result with what it came from, and which results a study holds on to."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from svmea_core.panels.settings import Effort
from svmea_core.study.inputs import Input

RECENT = 3  # results of a step that are kept for being recent
FULL_RUN = frozenset({"front", "svm", "prototypes", "staged"})  # the steps that make a full result


@cache
def this_release() -> str:
    return version("svmea")


@dataclass(frozen=True)
class Origin:
    """What made a result, fixed when it was made."""

    release: str
    effort: Effort | None  # as spent on it, or on the results that it was built on
    cohort: str  # the SHA-256 of the analysed data
    rows: int
    patients: int
    rests_on: str | None = None  # an earlier release whose results it was built on

    @property
    def oldest(self) -> str:
        """The earliest release that had a part in the result."""
        return self.rests_on or self.release

    @property
    def earlier(self) -> bool:
        return self.oldest != this_release()


@dataclass(frozen=True, eq=False)
class Result:
    """What a step returned. It is current while the study's inputs have these values."""

    step: str
    inputs: dict[Input, object]
    origin: Origin
    value: Any

    @property
    def panel(self) -> object:
        """The tests of the panel that it is about; None if it is about none."""
        return next((value for each, value in self.inputs.items() if each.key == "panel"), None)

    def agrees_with(self, other: Result) -> bool:
        """Whether the inputs that both have are equal."""
        return all(other.inputs.get(each, value) == value for each, value in self.inputs.items())


def worth_keeping(
    results: Sequence[Result], is_current: Callable[[Result], bool], recent: int = RECENT
) -> tuple[Result, ...]:
    """Of results in the order made, those that a user may come back to.

    They are the current ones, an earlier release's (which cannot be made again), and each step's
    `recent` newest. Those that go with the last full run are counted apart, so that trying other
    settings does not push them out, and of those each step's first for every panel is kept.
    """
    distinct: list[Result] = []
    for result in reversed(results):
        if not any((r.step, r.inputs) == (result.step, result.inputs) for r in distinct):
            distinct.append(result)
    if max(Counter(result.step for result in distinct).values(), default=0) <= recent:
        return tuple(reversed(distinct))
    full, seen = _last_full_search(distinct), Counter[tuple[str, bool]]()
    kept, first = set(), {}
    for result in distinct:
        belongs = full is None or result.agrees_with(full)
        seen[result.step, belongs] += 1
        if seen[result.step, belongs] <= recent or result.origin.earlier or is_current(result):
            kept.add(result)
        if belongs:
            first[result.step, result.panel] = result
    kept.update(first.values())
    return tuple(result for result in reversed(distinct) if result in kept)


def _last_full_search(newest_first: Sequence[Result]) -> Result | None:
    """The newest front among those with which most of a full run was made."""

    def fullness(front: Result) -> int:
        return len(FULL_RUN & {each.step for each in newest_first if each.agrees_with(front)})

    return max((each for each in newest_first if each.step == "front"), key=fullness, default=None)
