"""Reading and profiling a CSV file, against pandas.read_csv. Usage: python benchmarks/reading.py"""

import io
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from svmea_core.data.dataset import Dataset, describe
from svmea_core.data.read.reading import read_table
from svmea_core.data.roles import guess_choices

SHAPES = ((10_000, 30), (100_000, 30), (200, 10_000))
MOST_RATIO, MOST_GROWTH = 5, 12


def clean_csv(rows: int, columns: int) -> bytes:
    """An id, counts, measurements with a few gaps, three columns of labels and a diagnosis."""
    rng = np.random.default_rng(0)
    values = rng.lognormal(2, 0.5, (rows, columns - 5)).round(2)
    values[:, ::5] = (values[:, ::5] * 10).round()
    values[:, 1::5][rng.random(values[:, 1::5].shape) < 0.02] = np.nan
    frame = pd.DataFrame(values).add_prefix("test ")
    labels = {name: rng.choice(["low", "normal", "high"], rows) for name in ("a", "b", "c")}
    ill = values[:, 2] + rng.normal(0, 4, rows) > 10
    frame = frame.assign(id=np.arange(rows), **labels, diagnosis=np.where(ill, "ill", "well"))
    return frame.to_csv(index=False, float_format="%g").encode()


def profile(raw: bytes) -> None:
    """All that `svmea inspect` does: read, guess roles, look for leaks, codes and duplicates."""
    table = read_table(raw, "clean.csv")
    describe(Dataset(table, guess_choices(table)))


def seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The least CPU time of each, taken in turns."""
    times = np.empty((repeats, len(works)))
    for repeat, position in np.ndindex(times.shape):
        start = time.process_time()
        works[position]()
        times[repeat, position] = time.process_time() - start
    return times.min(axis=0).tolist()


def speed(folder: Path | None = None) -> list[tuple[str, str, float, float]]:
    """The tables are generated, so no folder is needed."""
    results = []
    for rows, columns in SHAPES:
        raw = clean_csv(rows, columns)
        peer, ours = seconds(lambda raw=raw: pd.read_csv(io.BytesIO(raw)), partial(profile, raw))
        results.append((f"Read and profile {rows:,} x {columns:,}", "pandas.read_csv", peer, ours))
    return results


def main() -> None:
    small, large, _ = results = speed()
    for work, name, peer, ours in results:
        print(f"{work}: {ours:.3f} s, {ours / peer:.1f} times {name} ({peer:.3f} s)")
    growth = large[3] / small[3]
    print(f"Ten times the rows take {growth:.1f} times as long.")
    if large[3] > MOST_RATIO * large[2] or growth > MOST_GROWTH:
        sys.exit(f"Over the targets of {MOST_RATIO} times pandas and {MOST_GROWTH} times as long.")


if __name__ == "__main__":
    main()
