"""Start background work from a page, and show its progress."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import streamlit as st

from svmea_core.study.inputs import in_words
from svmea_core.study.study import Step
from svmea_core.ui.server.jobs import Job
from svmea_core.ui.session import require_study, stop_page, visitor
from svmea_core.ui.text import literal

_PROGRESS_SECONDS = 0.4
_LIVE_CHART_SECONDS = 0.7


def start(label: str, *steps: Step[Any]) -> NoReturn:
    """Run the steps in the background and redraw the page. Call it under `if st.button(...)`."""
    visitor().start(label, *steps)
    st.rerun()


def running() -> bool:
    """Whether this visitor has a job under way."""
    return visitor().job is not None


def require_result[T](step: Step[T], label: str, live: Callable[[Any], None] | None = None) -> T:
    """The step's current result. Without one, offer it or show its progress, and stop the page.

    `label` is the button's text. `live` draws the step's newest snapshot while it runs.
    """
    study = require_study()
    result = study.get(step)
    if result is not None:
        return result
    job = visitor().job
    if job and step in job.plan:
        with st.container(border=True):
            show_job(job, "page")
        if live:
            _show_live(job, step, live)
        stop_page()
    if cause := study.cause(step):
        st.info(
            f"This was worked out before {cause} changed. Run it again to bring it up to date, "
            "or undo the change to see the last result, which is kept.",
            icon=":material/update:",
        )
    if st.button(label, key=f"start {step.name}", type="primary", disabled=job is not None):
        start(label, step)
    if job:
        st.caption(f"Available once “{literal(job.label)}” has finished or been cancelled.")
    stop_page()


def require_results(
    steps: Sequence[Step[Any]], label: str, live: Callable[[Any], None] | None = None
) -> None:
    """As `require_result`, for quick steps: they start unasked, but only once, so Cancel holds."""
    study, key = require_study(), f"started {label}"
    missing = [step for step in steps if study.get(step) is None]
    stamps = {step.stamp(study) for step in missing}
    if not missing:
        st.session_state.pop(key, None)
    elif not running() and not stamps <= st.session_state.get(key, set()):
        st.session_state[key] = stamps
        start(label, *missing)
    for step in missing:
        require_result(step, label, live)


def show_job(job: Job, place: str) -> None:
    """The job's name, its moving progress bar and Cancel. `place` is unique on the page."""
    st.markdown(f"**{literal(job.label)}**")
    _show_progress(job)
    st.button("Cancel", key=f"cancel {place}", on_click=visitor().cancel, icon=":material/close:")


def show_overtaken(job: Job) -> None:
    """Say so if the study has changed in a way that the running job does not follow."""
    study = require_study()
    # With the results that have arrived since, the two differ by the user's edits alone.
    begun = replace(job.study, results=study.results)
    waiting = [step for step in job.plan if begun.get(step) is None]
    if changed := [each for step in waiting for each in step.changes(begun, study)]:
        st.warning(
            f"“{literal(job.label)}” began before {in_words(changed)} changed, and goes on "
            "without that change.",
            icon=":material/update:",
        )
        if st.button("Start again with the change"):
            start(job.label, *job.plan)


def show_failure() -> None:
    """Say why the last job failed, until that is dismissed or another job starts."""
    if failure := visitor().failure:
        label, error = failure
        message = f"“{label}” did not finish. {error} Your data and earlier results are kept."
        st.error(literal(message), icon=":material/error:")
        st.button("Dismiss", key="dismiss failure", on_click=_dismiss_failure, type="tertiary")


def _dismiss_failure() -> None:
    visitor().failure = None


@st.fragment(run_every=_PROGRESS_SECONDS)
def _show_progress(job: Job) -> None:
    if job.has_results or not job.active:
        st.rerun()
    if job.progress is None:
        st.progress(0.0, "Waiting for another job to finish")
    else:
        fraction = min(max(job.progress.fraction, 0.0), 1.0)
        st.progress(fraction, literal(f"{fraction:.0%} · {job.progress.message or 'Starting'}"))


@st.fragment(run_every=_LIVE_CHART_SECONDS)
def _show_live(job: Job, step: Step[Any], live: Callable[[Any], None]) -> None:
    if step.name in job.snapshots:
        live(job.snapshots[step.name])
