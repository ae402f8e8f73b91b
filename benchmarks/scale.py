"""Whole runs through the command line: the examples, two workers, and large and wide tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from search import PeerProblem, arena, peer_search
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svmea_core as svmea
from svmea_core.work import finish

ROOT = Path(__file__).resolve().parents[1]
SVMEA = (sys.executable, "-c", "from svmea_core.cli.main import main; main()")  # of the folder
Timing = tuple[str, str, float, float]


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def command(
    *arguments: object, checkout: Path = ROOT, environment: dict[str, str] | None = None
) -> Usage:
    """Wall time and peak memory of one svmea command, start-up included. Needs a POSIX system."""
    # A child's peak counts its parent's memory at the fork, so a small process stands between.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", measure, *SVMEA, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=checkout,
        env=environment,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Usage(
        time.perf_counter() - start,
        int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10),
    )


def table(rows: int, attributes: int) -> pd.DataFrame:
    """Two overlapping classes: ten attributes matter, and one label in five is drawn at random."""
    X, y = make_classification(
        rows, attributes, n_informative=10, flip_y=0.2, class_sep=0.8, random_state=1
    )
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(diagnosis=np.where(y, "ill", "well"))


def whole_runs(folder: Path) -> Iterator[Timing]:
    command("run", "iris")  # compiles, if that has not happened yet
    for example, name in [("pima", "pima_diabetes"), ("heart", "statlog_heart")]:
        peer_seconds, _ = peer_search(PeerProblem(arena(folder, name, 0)))
        yield (
            f"svmea run {example}",
            "one pymoo search",
            peer_seconds,
            command("run", example).seconds,
        )


def two_workers(folder: Path) -> Iterator[Timing | str]:
    svmea.new_study("iris").run(*svmea.MAIN_STEPS)
    for source in ("pima", "heart", folder / "german_credit_numeric.csv", folder / "spambase.csv"):
        study, name = svmea.new_study(source), Path(source).stem
        in_turns = [[_study_seconds(study, jobs) for jobs in (1, 2)] for _ in range(5)]
        one, two = np.median(in_turns, 0)
        yield f"The validated front on two workers, {name}", "one worker", one[1], two[1]
        yield (
            f"The whole study was {one[2] / two[2]:.2f} times faster, and showed its first "
            f"provisional front after {two[0] / two[2]:.1%} of its time."
        )


def _study_seconds(study: svmea.Study, jobs: int) -> tuple[float, float, float]:
    """Seconds to the first picture of the front, to the validated front and to the end."""
    start, pictures, results = time.perf_counter(), [], []
    with svmea.workers(jobs):
        finish(
            study.work(*svmea.MAIN_STEPS, done=lambda _: results.append(time.perf_counter())),
            lambda progress: progress.snapshot and pictures.append(time.perf_counter()),
        )
    return pictures[0] - start, results[0] - start, results[-1] - start


def large_tables(folder: Path) -> Iterator[Timing | str]:
    everyone = table(120_000, 30)
    large, unseen = everyone[:100_000], everyone[100_000:]
    X, y = large.iloc[:, :-1].to_numpy(), large["diagnosis"].to_numpy()
    start = time.perf_counter()
    make_pipeline(StandardScaler(), SVC()).fit(X[:50_000], y[:50_000])
    peer = "one SVC fit on 50,000 rows", time.perf_counter() - start
    with tempfile.TemporaryDirectory() as scratch:
        usage, file = {}, Path(scratch, "table.csv")
        for name, frame in [
            ("tenth", large[:10_000]),
            ("wide", table(200, 10_000)),
            ("large", large),
        ]:
            frame.to_csv(file, index=False)
            usage[name] = used = command("run", file, "--out", Path(scratch, name))
            yield f"svmea run, {len(frame):,} x {frame.shape[1] - 1:,}", *peer, used.seconds
            yield f"Its peak memory was {used.megabytes:,.0f} MB."
        yield (
            f"Ten times the rows took {usage['large'].seconds / usage['tenth'].seconds:.1f} times "
            f"the time and {usage['large'].megabytes / usage['tenth'].megabytes:.1f} times the "
            "memory."
        )
        model = svmea.open_study(Path(scratch, "large"))[svmea.SVM].model
        new, truth = unseen.iloc[:, :-1].to_numpy(), unseen["diagnosis"].to_numpy()
        exact = make_pipeline(StandardScaler(), SVC()).fit(X[:20_000], y[:20_000])
        ours = balanced_accuracy_score(
            truth == "well", model.predict(unseen[list(model.names)].to_numpy())
        )
        theirs = balanced_accuracy_score(truth, exact.predict(new))
        yield f"On new rows the final model scored {ours:.1%}, and SVC on 20,000 rows {theirs:.1%}."
        pd.concat([large] * 10).iloc[:, :-1].round(2).to_csv(file, index=False)
        used = command("predict", Path(scratch, "large"), file)
        yield (
            f"Scoring 1,000,000 patients ({os.path.getsize(file) >> 20} MB) took "
            f"{used.seconds:.0f} s and {used.megabytes:,.0f} MB."
        )
