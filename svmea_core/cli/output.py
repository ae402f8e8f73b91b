"""Results go to standard output and progress to standard error. Users' text is never markup."""

import json
import math
import sys
from typing import Any

lazy import pandas as pd
lazy from rich.console import Console
lazy from rich.progress import Progress as Bar
lazy from rich.table import Table

from svmea_core.cli.shaping import export_hints
from svmea_core.work import Progress, Work, finish
lazy from svmea_core.data.codes import suspected_codes
lazy from svmea_core.data.dataset import FEW_PATIENTS
lazy from svmea_core.data.notices import with_ids
lazy from svmea_core.data.read.dialect import reading_hints
lazy from svmea_core.parallel import cluster, workers
lazy from svmea_core.study.study import Study


def watch[T](work: Work[T], jobs: int | None = None, scheduler: str | None = None) -> T:
    """Finish the work under a progress bar; off a terminal, name each stage once."""
    if jobs and scheduler:
        note("WARNING: --jobs has no effect, because the cluster decides how many cores to use.")
    console, stages = Console(stderr=True), set()
    with (
        cluster(scheduler) if scheduler else workers(jobs or -1),
        Bar(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("Starting", total=1)

        def show(progress: Progress) -> None:
            bar.update(task, completed=progress.fraction, description=progress.message)
            if bar.disable and progress.message not in stages and progress.message:
                stages.add(progress.message)
                note(f"{progress.fraction:4.0%} {progress.message}")

        return finish(work, show)


def announce(study: Study) -> None:
    """Say what was assumed about the table before any long work begins."""
    cohort, data = study.cohort, study.data
    disease = cohort.classes[cohort.positive]
    note(f"{data.size}; the disease is “{disease}” in “{data.choices.target}”.")
    for notice in (*with_ids(data), *study.tariff.notices, *hints(study)):
        note(notice)


def hints(study: Study) -> list[str]:
    """The options that answer the table's notices, which pages show too and so name none."""
    data, found = study.data, reading_hints(study.data.table)
    if suspected_codes(data.table, data.choices):
        found.append("Declare a code for missing with --missing COL=CODE.")
    if any(count < FEW_PATIENTS for count in data.class_patients.values()):
        found.append("Merge a class with --merge CLASS=OTHER, or leave it out with --merge CLASS=.")
    return found


def warn(study: Study) -> None:
    """Open questions and suspected leaks come last, where they cannot scroll out of sight."""
    for warning in study.data.warnings:
        note(f"\nWARNING: {warning}")
    for hint in export_hints(study.data):
        note(hint)
    if study.data.choices.unconfirmed:
        note("Name the diagnosis with --target COL and the disease with --positive LABEL.")
    if study.data.choices.suspects:
        note("Leave a column out with --ignore COL, or call it an honest test with --keep COL.")


def note(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(_without_nan(value), indent=2, ensure_ascii=False))


def print_table(frame: pd.DataFrame) -> None:
    table = Table(box=None, pad_edge=False)
    for name in frame.columns:
        table.add_column(str(name), overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*map(str, row))
    width = None if sys.stdout.isatty() else 160
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN or infinity, so an undefined figure becomes null."""
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
