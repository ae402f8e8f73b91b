"""A long export to a cohort, against pandas. Usage: python benchmarks/shaping.py"""

import io
import multiprocessing
import resource
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from reading import seconds

from svmea_core.data.pipeline import make_dataset
from svmea_core.data.read.reading import read_table

TESTS, VISITS = 25, 2
MOST_RATIO, MOST_GROWTH, MOST_BYTES = 3, 12, 1.5 * 2**30
KINDS = {  # how many results share a time of day; with 0 there are only dates and plain numbers
    "plain numbers and dates": 0,
    "bounds and words, a time for each draw": TESTS,
    "bounds and words, a time for each result": 1,
}


def long_csv(rows: int, shared: int) -> bytes:
    """Patient, date, test, value, unit, age and outcome, in the order of the dates."""
    rng = np.random.default_rng(0)
    row = np.arange(rows)
    patient, test = row // (TESTS * VISITS), row % TESTS
    ill = rng.random(patient[-1] + 1) < 0.3
    day = rng.integers(0, 1000, len(ill))[patient] + row // TESTS % VISITS
    minutes = 1440 * day + (rng.integers(0, 1440, rows)[row // shared] if shared else 0)
    values = pd.Series((rng.lognormal(test / 5, 0.3) * (1 + 0.1 * ill[patient])).round(2))
    if shared:
        values = values.astype(str).mask(values < 0.5, "<0.5").mask(row % 997 == 0, "haemolysed")
    frame = pd.DataFrame(
        {
            "patient_id": "P" + pd.Series(patient).astype(str),
            "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(minutes, "min"),
            "test": "Test " + pd.Series(test).astype(str),
            "value": values,
            "unit": np.array(["mg/L", "mmol/L", "U/L"])[test % 3],
            "age": rng.integers(18, 95, len(ill))[patient],
            "outcome": np.where(ill[patient], "died", "survived"),
        }
    )
    return frame.sort_values("date").to_csv(index=False).encode()


def with_pandas(raw: bytes) -> None:
    """The least possible: it trusts the file's order, and leaves values with words as text."""
    frame = pd.read_csv(io.BytesIO(raw))
    frame.pivot_table(index="patient_id", columns="test", values="value", aggfunc="first")


def with_careful_pandas(raw: bytes) -> None:
    """The same table as svmea's: numbers, and the first by date whatever the file's order."""
    frame = pd.read_csv(io.BytesIO(raw), parse_dates=["date"]).sort_values("date")
    if frame["value"].dtype != float:
        frame["value"] = pd.to_numeric(frame["value"].str.lstrip("<"), errors="coerce")
    index = ["patient_id", "age", "outcome"]
    frame.pivot_table(index=index, columns="test", values="value", aggfunc="first")


def with_svmea(raw: bytes) -> None:
    """Read, recognise, pivot, guess the roles, look for leaks and make the cohort."""
    cohort = make_dataset(read_table(raw, "export.csv")).cohort
    assert len(cohort.names) == TESTS + 1


def peak_bytes(path: Path) -> int:
    """Of the whole process, with its imports."""
    with_svmea(path.read_bytes())
    status = Path("/proc/self/status")
    if status.exists():  # getrusage also counts the process that started this one
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    missed = False
    for kind, shared in KINDS.items():
        small, large = long_csv(100_000, shared), long_csv(1_000_000, shared)
        works = [partial(work, large) for work in (with_pandas, with_careful_pandas, with_svmea)]
        peer, careful, ours, tenth = seconds(*works, partial(with_svmea, small), repeats=3)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "export.csv")).write_bytes(large)
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                peak = pool.apply(peak_bytes, [path])
        print(
            f"1,000,000 rows, {kind}: {ours:.2f} s, {ours / peer:.1f} times read_csv and "
            f"pivot_table, {ours / careful:.1f} times those with dates and numbers parsed, "
            f"{ours / tenth:.1f} times 100,000 rows, {peak / 2**30:.2f} GB"
        )
        missed |= ours > MOST_RATIO * peer or ours > MOST_GROWTH * tenth or peak > MOST_BYTES
    sys.exit(missed)


if __name__ == "__main__":
    main()
