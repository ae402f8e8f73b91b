"""External validation: the frozen model, with its thresholds, on a second table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.data.shape.replay import joined
from svmea_core.data.table import Table, without_codes
from svmea_core.errors import InputError
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.shift import Shift, shift
from svmea_core.evidence.like_with_like import compare
from svmea_core.evidence.practice import rule_record
from svmea_core.evidence.second_table import SecondTable, lay_out
from svmea_core.evidence.verdict import Verdict
from svmea_core.memo import memoised
from svmea_core.study.evidence.verdict import (
    differing_tests,
    picked_verdict,
    verdict_against,
    with_evidence,
)
from svmea_core.study.panels import picked
from svmea_core.study.start import Source, load_table, load_tables
from svmea_core.study.study import Study


@dataclass(frozen=True, eq=False)
class External:
    name: str
    held_out: HeldOut
    rows_in_both: tuple[int, ...]  # counted from 1; they are left out of every figure
    shifts: tuple[Shift, ...]  # the largest first
    verdict: Verdict | None  # if the table has what today's practice needs too
    notices: tuple[str, ...]  # they quote no cell, unlike those of `reading`
    reading: tuple[str, ...]


def with_external(
    study: Study, source: Table | Source, join: Table | Source | Sequence[Table | Source] = ()
) -> Study:
    """The study with a second table, which takes the study's steps.

    Parameters
    ----------
    study : Study
    source : path or DataFrame
        It is refused if it does not match the study's table.
    join : path, DataFrame or a sequence of them
        Tables whose columns are added to it by patient id, such as its outcomes.

    Returns
    -------
    Study
    """
    table = source if isinstance(source, Table) else load_table(source)
    table = joined(study.data.steps, table, load_tables(join))
    lay_out(table, study.data)
    return with_evidence(study, external=table)


@memoised
def validate_externally(study: Study) -> External | None:
    """Score the picked panel, frozen, on the study's second table.

    Parameters
    ----------
    study : Study

    Returns
    -------
    External or None
        With `held_out`, `verdict`, `shifts` and `notices`; None without a second table.
    """
    if (table := study.settings.evidence.external) is None:
        return None
    second, model = lay_out(table, study.data), picked(study).validated.model
    if absent := second.lacks(model.names):
        raise InputError(
            f"“{table.name}” has no values that the study knows for {listed(absent)}, which the "
            "picked panel needs. Add them, written as in the study's table, or pick another panel."
        )
    new, notices = second.cohort, list(second.notices)
    tested = ~np.isnan(model.values_of(new)).all(axis=1)
    if untested := int((~tested).sum()):
        notices.append(f"Left out {counted(untested, 'row')} with none of the panel's values.")
    verdict = _verdict(study, second.table, second, tested)
    if isinstance(verdict, str):
        notices.append(verdict)
    shifts = [
        shift(attribute, before, after[tested])
        for attribute, before, after in zip(
            new.attributes, study.cohort.values.T, new.values.T, strict=True
        )
        if attribute.name in second.columns
    ]
    shifts.sort(key=lambda each: -np.nan_to_num(abs(each.standardised), nan=np.inf))
    return External(
        table.name,
        second.score(model).take(tested),
        second.rows_in_both,
        tuple(shifts),
        verdict if isinstance(verdict, Verdict) else None,
        tuple(notices),
        second.table.notices,
    )


def _verdict(
    study: Study, table: Table, second: SecondTable, tested: np.ndarray
) -> Verdict | str | None:
    """Like with like again, against today's best model. A sentence says why there is none."""
    if (inside := picked_verdict(study)) is None:
        return None
    today, panel, new = inside.today, picked(study), second.cohort
    ours, codes = second.score(panel.validated.model), study.data.choices.missing_codes
    needed = today.rule.columns if today.rule else today.tests
    absent = [name for name in needed if name not in second.columns]
    if absent := absent or (second.lacks(needed) if today.model else []):
        return f"{today.name} could not be scored: the table lacks {listed(absent)}."
    if today.rule:
        columns = {
            name: without_codes(table.columns[second.columns[name]], codes.get(name, ()))[new.rows]
            for name in needed
        }
        record, scored = rule_record(today.rule, columns, ours)
    else:
        assert today.model
        record, scored = second.score(today.model), np.ones(len(new), bool)
    compared = compare(new, differing_tests(study, panel), scored & tested)
    today = replace(today, held_out=record, scored=scored).on(compared.rows)
    return verdict_against(study, today, compared, panel.name, panel.cost, [ours])
