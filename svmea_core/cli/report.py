"""svmea report and svmea share"""

from pathlib import Path
from typing import Annotated

from typer import Option

from svmea_core.cli import options
from svmea_core.cli.output import note, watch
lazy from svmea_core.report.page import MARK, report_html
lazy from svmea_core.study.steps.plans import REPORT_STEPS
lazy from svmea_core.study.storage.file import open_study
lazy from svmea_core.study.storage.prototypes_file import FORMAT, prototypes_json
lazy from svmea_core.study.storage.writing import begins_with, check_destination, write_atomically


def report(
    study_file: options.StudyFile,
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write the report.")],
) -> None:
    """Write a study's report as one HTML file.

    It works offline and holds no patient rows.
    """
    check_destination(out, "report", begins_with(MARK))
    study = watch(open_study(study_file).work(*REPORT_STEPS))
    write_atomically(out, [report_html(study).encode()])
    note(f"Wrote {out}.")


def share(
    study_file: options.StudyFile,
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to write the prototypes.")],
) -> None:
    """Write the prototypes alone, with no patient rows.

    They are those of the picked panel. `svmea predict` takes the file in place of a study.
    """
    check_destination(out, "prototypes file", begins_with(FORMAT))
    write_atomically(out, [prototypes_json(open_study(study_file)).encode()])
    note(f"Wrote {out}.")
