"""Every feature through the Python API, on a small, a large and a wide table."""

import io
import time
from collections.abc import Iterator
from pathlib import Path

from scale import table

import svmea_core as svmea
from svmea_core.study.steps.plans import REPORT_STEPS
from svmea_core.study.storage.file import read_study, study_bytes
from svmea_core.work import finish


def _laps(study: svmea.Study) -> dict[str, float]:
    ends = {"": time.perf_counter()}

    def lap(name: str, _: object = None) -> None:
        ends[name] = time.perf_counter()

    study = finish(study.work(*REPORT_STEPS, done=lambda result: lap(result.step)))
    lap("summary", svmea.summarise(study))
    patient = svmea.picked(study).validated.model.values_of(study.cohort)[0]
    lap("one patient", svmea.explainer(study).examine(patient))
    lap("predict", svmea.predict(study, study.data.table))
    lap("report", svmea.report_html(study))
    lap("save", saved := study_bytes(study))
    lap("open", read_study(io.BytesIO(saved), "study"))
    lap("methods", study.run(*svmea.comparison_steps(study)))
    times = list(ends.values())
    return {
        name: end - start
        for name, start, end in zip(list(ends)[1:], times, times[1:], strict=False)
    }


def speed(folder: Path) -> Iterator[str]:
    """No peer does these, so they are given in seconds."""
    _laps(svmea.new_study("iris"))  # loads the kernels
    sources = {
        "heart": "heart",
        "100,000 x 30": table(100_000, 30),
        "200 x 10,000": table(200, 10_000),
    }
    for name, source in sources.items():
        laps = _laps(svmea.new_study(source))
        yield f"Seconds on {name}: " + ", ".join(
            f"{step} {each:.2f}" for step, each in laps.items()
        )
