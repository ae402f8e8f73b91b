"""Say so when an option cannot have any effect on this table. None is ignored in silence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from svmea_core.cli.output import note

if TYPE_CHECKING:
    from svmea_core import ReadOptions, Study
    from svmea_core.data.table import Table


def note_idle(options: Mapping[str, object], reason: str) -> None:
    """`options` holds a true value for each option that was given."""
    for option in filter(options.get, options):
        note(f"WARNING: {option} has no effect, because {reason}.")


def check_reading(read: ReadOptions, table: Table, example: bool = False) -> None:
    text = table.format == "text"
    if example or not table.sheets:
        note_idle({"--sheet": read.sheet}, "the file has no sheets")
    if example or not text:
        note_idle({"--pad-rows": read.pad_rows}, "the table has no short rows to fill")
    if example or (table.sheets and not text):
        note_idle({"--encoding": read.encoding}, "the table's encoding is known")
    if example:
        note_idle(
            {"--decimal": read.decimal, "--read": read.answers}, "an example is read as it is"
        )


def check_settings(study: Study) -> None:
    settings = study.settings
    if len(study.cohort.classes) == 2:
        note_idle({"--scheme": settings.svm.scheme != "ovo"}, "there are only two classes")
    if not study.tariff.is_money:
        note_idle({"--count": settings.count_attributes}, "tests without prices are always counted")
    if not study.tariff.fees:
        note_idle({"--new-visits": settings.staging.new_visits}, "no tests share a fee")
