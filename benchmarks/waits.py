"""The waits that users meet, beside an earlier release in the same run.

    python benchmarks/waits.py DATA_FOLDER CHECKOUT [PART ...]

CHECKOUT holds the release, as `git worktree add CHECKOUT a532eda` makes it. It runs with the
libraries that are installed here.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from scale import ROOT, command, table
from sklearn.datasets import make_classification

IN_PYTHON = """
import sys, time, svmea_core as svmea
svmea.new_study("iris", settings=svmea.Settings(effort="quick")).run(*svmea.MAIN_STEPS)
times = []
with svmea.workers(1):
    for seed in range(int(sys.argv[2])):
        study = svmea.new_study(sys.argv[1], settings=svmea.Settings(seed))
        start = time.process_time()
        study.run(*svmea.MAIN_STEPS)
        times.append(time.process_time() - start)
print(min(times))
"""

Figures = Iterator[tuple[str, float]]


def study_seconds(checkout: Path, source: object, runs: int) -> float:
    """CPU seconds of "Run everything" on one core, the least of these runs."""
    arguments = [sys.executable, "-c", IN_PYTHON, str(source), str(runs)]
    return float(subprocess.check_output(arguments, cwd=checkout))


def five_patients(checkout: Path, study: Path, patients: pd.DataFrame) -> Figures:
    patients[:5].to_csv(file := study.with_suffix(".csv"), index=False)
    used = [command("predict", study, file, checkout=checkout) for _ in range(3)]
    yield f"svmea predict on five patients, {study.stem}, s", min(each.seconds for each in used)
    yield "Its peak memory, MB", used[0].megabytes


def first(checkout: Path, scratch: Path, _: Path) -> Figures:
    environment = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
    cold, warm = (
        command("run", "heart", checkout=checkout, environment=environment).seconds
        for _ in range(2)
    )
    yield "The first svmea run heart, s", cold
    yield "Of that, compiling, s", cold - warm


def predict(checkout: Path, scratch: Path, _: Path) -> Figures:
    command("run", "heart", "--out", study := scratch / "heart.svmea", checkout=checkout)
    yield from five_patients(checkout, study, pd.read_csv(ROOT / "datasets/heart.csv"))


def studies(checkout: Path, _: Path, folder: Path) -> Figures:
    files = [folder / f"{name}.csv" for name in ("sonar", "ann_thyroid", "soybean_large")]
    for source in ("iris", "hepatitis", "heart", "pima", "hypothyroid", *files):
        yield f"A whole study, {Path(source).stem}, CPU s", study_seconds(checkout, source, 2)


def classes(checkout: Path, scratch: Path, _: Path) -> Figures:
    X, y = make_classification(
        2000, 20, n_informative=10, n_classes=40, n_clusters_per_class=1, random_state=1
    )
    frame = pd.DataFrame(X.round(3)).add_prefix("x").assign(diagnosis=[f"kind {k}" for k in y])
    frame.to_csv(file := scratch / "classes.csv", index=False)
    yield "A whole study, 2,000 x 20 in 40 classes, CPU s", study_seconds(checkout, file, 1)


def large(checkout: Path, scratch: Path, _: Path) -> Figures:
    (frame := table(600_000, 30)).to_csv(file := scratch / "table.csv", index=False)
    used = command("run", file, "--out", study := scratch / "large.svmea", checkout=checkout)
    yield "svmea run, 600,000 x 30, s", used.seconds
    yield "Its peak memory, MB", used.megabytes
    yield from five_patients(checkout, study, frame)


PARTS: dict[str, Callable[[Path, Path, Path], Figures]] = {
    part.__name__: part for part in (first, predict, studies, classes, large)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
            sides = (
                PARTS[name](checkout, Path(scratch), arguments.folder.resolve())
                for checkout, scratch in ((arguments.checkout, old), (ROOT, new))
            )
            for (work, before), (_, now) in zip(*sides, strict=True):
                print(f"{work}: {now:.4g} against {before:.4g}; {now / before:.2f}", flush=True)


if __name__ == "__main__":
    main()
