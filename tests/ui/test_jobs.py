"""Background jobs and the visitor store, with steps that the test holds and releases."""

import threading
from dataclasses import replace

import pytest

from svmea_core.data.examples import load_example
from svmea_core.errors import InputError
from svmea_core.study.inputs import SEED
from svmea_core.study.study import Step, Study
from svmea_core.ui.server.visitors import Replacement, Visitor, Visitors
from svmea_core.work import Progress

PATIENCE = 30


class Held:
    """A step that keeps yielding until it is released, then returns its name or raises."""

    def __init__(self, name, *, released=False, error=None, needs=()):
        self.started, self.release, self.closed = (threading.Event() for _ in range(3))
        self.error = error
        self.step = Step(name, str, lambda study: (SEED,), self.work, lambda _: needs)
        if released:
            self.release.set()

    def work(self, study):
        try:
            yield Progress(0.5, "Half-way", f"snapshot of {self.step.name}")
            self.started.set()
            while not self.release.wait(0.005):
                yield Progress(0.5, "Half-way")
            if self.error:
                raise self.error
            return self.step.name
        finally:
            self.closed.set()


@pytest.fixture(scope="module")
def study():
    return Study(*load_example("iris"))


@pytest.fixture
def visitors():
    visitors = Visitors(limit=3)
    yield visitors
    visitors.clear()


@pytest.fixture
def visitor(visitors, study):
    visitor = visitors.get("first")
    visitor.put(study)
    return visitor


def begin(visitor, *held):
    visitor.start("Job", *(each.step for each in held))
    assert held[-1].started.wait(PATIENCE)
    return visitor.job


def end(visitor, held):
    held.release.set()
    assert visitor.job.wait(PATIENCE)
    visitor.collect()


def test_a_result_joins_the_study_as_it_is_when_the_job_ends(visitor, study):
    held = Held("a")
    begin(visitor, held)
    visitor.put(replace(study, pick=("changed meanwhile",)))
    end(visitor, held)
    assert (visitor.study[held.step], visitor.study.pick) == ("a", ("changed meanwhile",))
    assert (visitor.job, visitor.failure) == (None, None)


def test_a_result_for_settings_changed_meanwhile_is_out_of_date(visitor, study):
    held = Held("a")
    begin(visitor, held)
    visitor.put(replace(study, settings=replace(study.settings, seed=99)))
    end(visitor, held)
    assert visitor.study.out_of_date(held.step)


def test_progress_spans_the_steps_and_each_keeps_its_own_snapshot(visitor):
    need = Held("need", released=True)
    job = begin(visitor, Held("a", needs=(need.step,)))
    assert job.progress.fraction == 0.75
    assert job.snapshots == {"need": "snapshot of need", "a": "snapshot of a"}


def test_cancel_closes_the_work_and_keeps_finished_steps(visitor):
    done, held = Held("done", released=True), Held("a")
    begin(visitor, done, held)
    visitor.cancel()
    assert visitor.job is None
    assert held.closed.wait(PATIENCE)
    assert (visitor.study.get(done.step), visitor.study.get(held.step)) == ("done", None)


def test_other_data_cancels_the_job_and_takes_none_of_its_results(visitor):
    held = Held("a")
    begin(visitor, Held("done", released=True), held)
    visitor.put(Study(*load_example("heart")))
    assert held.closed.wait(PATIENCE)
    visitor.collect()
    assert visitor.study.results == ()


def test_a_refusal_is_passed_on_and_the_next_job_runs(visitor):
    failing, working = Held("a", error=InputError("Too few patients.")), Held("a")
    begin(visitor, failing)
    end(visitor, failing)
    assert visitor.failure == ("Job", "Too few patients.")
    begin(visitor, working)
    end(visitor, working)
    assert (visitor.study[working.step], visitor.failure) == ("a", None)


def test_a_crash_shows_and_logs_no_values(visitor, caplog):
    held = Held("a", error=KeyError("a patient's name"))
    begin(visitor, held)
    end(visitor, held)
    assert "KeyError" in visitor.failure[1]
    assert "KeyError" in caplog.text
    assert "patient's name" not in visitor.failure[1] + caplog.text


def test_visitors_take_turns(visitors, visitor, study):
    first, second, other = Held("a"), Held("b"), visitors.get("second")
    begin(visitor, first)
    other.put(study)
    other.start("Job", second.step)
    assert not second.started.wait(0.05)
    assert (visitor.job.state, other.job.state) == ("running", "queued")
    end(visitor, first)
    end(other, second)
    assert [result.value for result in visitor.study.results] == ["a"]
    assert [result.value for result in other.study.results] == ["b"]


def test_a_job_cancelled_in_the_queue_never_starts(visitor, study):
    first, second, other = Held("a"), Held("b"), Visitor()
    begin(visitor, first)
    other.put(study)
    other.start("Job", second.step)
    waiting = other.job
    other.cancel()
    end(visitor, first)
    assert waiting.wait(PATIENCE)
    assert not second.started.is_set()


def test_visitors_without_a_study_never_push_out_one_with_a_study(visitors, visitor, study):
    for token in "abcdefgh":
        assert visitors.get(token).study is None
    assert len(visitors) == 3
    assert visitors.get("first").study is study


def test_the_longest_unseen_study_goes_first(visitors, study):
    for token in ("first", "second", "third", "first", "fourth"):
        visitors.get(token).replace(Replacement("Open", study, opened=True))
    assert visitors.get("first").study is study
    assert visitors.get("second").study is None


def test_unsaved_work_is_replaced_only_with_leave(visitors, study):
    visitor = visitors.get("first")
    visitor.replace(Replacement("Open", study, opened=True))
    assert not visitor.unsaved
    visitor.put(edited := replace(study, pick=()))
    visitor.replace(Replacement("Close", None))
    assert visitor.study is edited
    visitor.decide(replace=False)
    assert visitor.unsaved
    visitor.save_ended(edited, sent=False)
    assert visitor.unsaved
    visitor.save_ended(edited, sent=True)
    visitor.replace(Replacement("Close", None))
    assert visitor.study is None


def test_a_full_server_refuses_a_newcomer_rather_than_drop_unsaved_work(visitors, study):
    for token in "abc":
        visitors.get(token).put(study)
    with pytest.raises(InputError, match="unsaved work for 3 visitors"):
        visitors.get("d")
    visitors.get("b").last_seen -= 8 * 86_400
    visitors.get("d").replace(Replacement("Open", study, opened=True))
    assert visitors.get("a").study is visitors.get("c").study is study


def test_a_replacement_is_unsaved_and_undo_brings_back_the_saved_study(visitors, study):
    visitor = visitors.get("first")
    visitor.replace(Replacement("Open", study, opened=True))
    visitor.replace(Replacement("Remove", replace(study, pick=())))
    assert (visitor.unsaved, visitor.last_action) == (True, "Remove")
    visitor.undo()
    assert (visitor.study, visitor.unsaved, visitor.can_undo) == (study, False, False)


def test_undo_keeps_results_that_were_worked_out_since(visitor, study):
    held = Held("a")
    visitor.put(replace(study, pick=()))
    begin(visitor, held)
    end(visitor, held)
    visitor.undo()
    assert (visitor.study.pick, visitor.study[held.step]) == (None, "a")


def test_closing_leaves_nothing_to_undo(visitor, study):
    visitor.put(replace(study, pick=()))
    visitor.put(None)
    assert not visitor.can_undo
