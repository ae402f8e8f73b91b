"""What the server holds for each browser: one study and at most one job, in memory only."""

import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakSet, WeakValueDictionary

from svmea_core.errors import InputError
from svmea_core.ui.server.downloads import Offers
from svmea_core.ui.server.jobs import Job, submit

if TYPE_CHECKING:  # the server starts before pandas is imported
    from svmea_core.study.study import Step, Study

VISITORS_KEPT = 32
CHANGES_KEPT = 20  # that Undo can take back
UNSAVED_DAYS = 7  # on a full server, unsaved work makes room only after this long unseen


@dataclass(frozen=True)
class Replacement:
    """A change that discards something as a whole: a table, its prices or its results."""

    action: str  # as on its button, such as "Remove all prices"
    study: Study | None  # None closes the study, which frees its memory and so has no Undo
    opened: bool = False  # it is as its file or example has it, so there is nothing to save


class Visitor:
    """One browser's study. Every change can be undone, and a `Replacement` of unsaved work is
    asked about first."""

    def __init__(self) -> None:
        self.study: Study | None = None
        self.job: Job | None = None
        self.failure: tuple[str, str] | None = None  # the last job's label and error
        self.proposed: Replacement | None = None  # waits for `decide`
        self.last_action = ""  # of the last change, if that was a replacement
        self.tabs: WeakValueDictionary[str, Offers] = WeakValueDictionary()
        self.last_seen = time.monotonic()
        self._earlier: deque[Study] = deque(maxlen=CHANGES_KEPT)
        self._saved: WeakSet[Study] = WeakSet()  # those that are in a file, or as they were opened
        self._save_ended = threading.Event()
        self._lock = threading.RLock()

    @property
    def unsaved(self) -> bool:
        return self.study is not None and (self.job is not None or self.study not in self._saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def replace(self, replacement: Replacement) -> None:
        """Make the change at once if the study is saved, else after `decide`."""
        with self._lock:
            self.proposed = replacement
            if not self.unsaved:
                self.decide(replace=True)

    def decide(self, *, replace: bool) -> None:
        with self._lock:
            proposed, self.proposed = self.proposed, None
            if not (replace and proposed):
                return
            if proposed.opened:  # only the last of the earlier tables stays in memory
                self._earlier.clear()
            self.put(proposed.study)
            self.last_action = proposed.action if self.can_undo else ""
            if proposed.opened and proposed.study:
                self._saved.add(proposed.study)

    def put(self, study: Study | None) -> None:
        """Change the study. None closes it, and forgets its earlier states too."""
        with self._lock:
            if study is None:
                self._earlier.clear()
                for offers in list(self.tabs.values()):
                    offers.forget()
            elif self.study is not None and study is not self.study:
                self._earlier.append(self.study)
            self._show(study)

    def undo(self) -> None:
        """Take back the last change, but keep the results worked out since."""
        with self._lock:
            if not (self._earlier and self.study):
                return
            study, later = self._earlier.pop(), self.study
            made_since = [each for each in later.results if each not in study.results]
            if made_since and study.data.table is later.data.table:
                study = study.with_results(*made_since)
            self._show(study)

    def _show(self, study: Study | None) -> None:
        """A job on other data is dropped, with everything that it has made."""
        if not _same_data(study, self.study):
            if self.job:
                self.job.cancel()
            self.job = self.failure = None
        self.study, self.last_action = study, ""

    def save_ended(self, study: Study, sent: bool) -> None:
        """The study counts as saved only once its file has been sent."""
        if sent:
            self._saved.add(study)
        self._save_ended.set()

    def wait_until_saved(self, timeout: float = 60) -> None:
        self._save_ended.wait(timeout)
        self._save_ended.clear()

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

    def offers(self, token: str, tab: str) -> Offers | None:
        """A tab's downloads, if it belongs to this token's visitor."""
        visitor = self._by_token.get(token)
        return visitor.tabs.get(tab) if visitor else None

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
