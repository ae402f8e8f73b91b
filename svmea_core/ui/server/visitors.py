"""What the server holds for each browser: one study and at most one job, in memory only."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from svmea_core.errors import InputError
from svmea_core.ui.server.jobs import Job, submit

if TYPE_CHECKING:  # the server starts before pandas is imported
    from svmea_core.study.study import Step, Study

VISITORS_KEPT = 32
UNSAVED_DAYS = 7  # on a full server, unsaved work makes room only after this long unseen


@dataclass(frozen=True)
class Proposal:
    """A study that waits for leave to replace unsaved work; None would close the open one."""

    study: Study | None


class Visitor:
    """One browser's study. Only `put` and `collect` change it, so a page sees it hold still."""

    def __init__(self) -> None:
        self.study: Study | None = None
        self.job: Job | None = None
        self.failure: tuple[str, str] | None = None  # the last job's label and error
        self.proposed: Proposal | None = None
        self.last_seen = time.monotonic()
        self._saved: WeakSet[Study] = WeakSet()  # those that are in a file, or as they were opened
        self._save_ended = threading.Event()
        self._lock = threading.RLock()

    @property
    def unsaved(self) -> bool:
        return self.study is not None and (self.job is not None or self.study not in self._saved)

    def open(self, study: Study | None) -> None:
        """Replace the study with another, at once if that loses nothing, else after `decide`."""
        with self._lock:
            self.proposed = Proposal(study)
            if not self.unsaved:
                self.decide(replace=True)

    def decide(self, *, replace: bool) -> None:
        with self._lock:
            proposed, self.proposed = self.proposed, None
            if replace and proposed:
                self.put(proposed.study)
                self._saved.update([proposed.study] if proposed.study else [])

    def save(self, encode: Callable[[Study], bytes]) -> bytes:
        """The study as a file. It counts as saved only if that could be made."""
        study = self.study
        try:
            if study is None:
                raise InputError("The study was closed before it could be saved.")
            content = encode(study)
            self._saved.add(study)
            return content
        finally:
            self._save_ended.set()

    def wait_until_saved(self, timeout: float = 60) -> None:
        self._save_ended.wait(timeout)
        self._save_ended.clear()

    def put(self, study: Study | None) -> None:
        """Replace the study. A job on other data is dropped, with everything it has made."""
        with self._lock:
            if not _same_data(study, self.study):
                if self.job:
                    self.job.cancel()
                self.job = self.failure = None
            self.study = study

    def start(self, label: str, *steps: Step[Any]) -> None:
        """Run these steps in the background, in place of any job under way."""
        with self._lock:
            self.cancel()
            if self.study is not None:
                self.job, self.failure = Job(label, self.study, steps), None
                submit(self.job)

    def cancel(self) -> None:
        """Stop the job and keep the steps that it finished."""
        with self._lock:
            if self.job:
                self.job.cancel()
            self.collect()

    def collect(self) -> None:
        """Move the job's new results into the study, and let go of the job once it has ended."""
        with self._lock:
            if self.job is None or self.study is None:
                return
            job, ended = self.job, not self.job.active  # read first: results precede the end
            if results := job.take_results():
                self.study = self.study.with_results(*results)
            if ended:
                self.job, self.failure = None, (job.label, job.error) if job.error else None


class Visitors:
    """Visitors by token. Past the limit, those with no study go first, then the longest unseen
    whose work is saved. Rather than drop recent unsaved work, a newcomer is refused."""

    def __init__(self, limit: int = VISITORS_KEPT) -> None:
        self._limit = limit
        self._by_token: dict[str, Visitor] = {}  # from the longest unseen to the latest
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._by_token)

    def get(self, token: str) -> Visitor:
        """The token's visitor, made on first sight."""
        with self._lock:
            visitors = self._by_token
            visitor = visitors.pop(token, None) or Visitor()
            if len(visitors) >= self._limit:
                visitors.pop(self._leaving()).put(None)
            visitor.last_seen = time.monotonic()
            visitors[token] = visitor
            return visitor

    def _leaving(self) -> str:
        long_ago, visitors = time.monotonic() - UNSAVED_DAYS * 86_400, self._by_token
        may_go = [
            t for t, each in visitors.items() if not each.unsaved or each.last_seen < long_ago
        ]
        if not may_go:
            raise InputError(
                f"This server holds unsaved work for {self._limit} visitors, which is its limit. "
                "Try again when one of them has saved or closed their study."
            )
        return min(may_go, key=lambda token: (visitors[token].unsaved, bool(visitors[token].study)))

    def clear(self) -> None:
        """Cancel every job and forget every study."""
        with self._lock:
            while self._by_token:
                self._by_token.popitem()[1].put(None)


def _same_data(new: Study | None, old: Study | None) -> bool:
    if new is None or old is None:
        return False
    return new.data.table is old.data.table and new.data.choices == old.data.choices
