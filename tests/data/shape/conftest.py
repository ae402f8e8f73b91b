"""Made-up exports, with the right answer beside them."""

import numpy as np
import pandas as pd
import pytest

from svmea_core.data.read.reading import read_table

TESTS = {"CRP": ("mg/L", 20), "Glucose": ("mmol/L", 6), "Hb": ("g/L", 135), "K": ("mmol/L", 4)}


@pytest.fixture
def saved():
    """A data frame as it is read from a CSV file."""

    def read(frame, name="export.csv", options=None, **dialect):
        return read_table(frame.to_csv(index=False, **dialect).encode(), name, options)

    return read


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Patient ID": [f"P{number:03}" for number in range(40)],
            "Age": random.integers(12, 90, 40),
            "Admitted": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 300, 40), "D"),
            "Outcome": random.permutation(["died", "survived"] * 20),
        }
    )


@pytest.fixture
def results(people):
    """One result a row, shuffled: four tests on up to four days, a fifth of them not ordered."""
    random = np.random.default_rng(1)
    rows = [
        (
            id,
            admitted + pd.Timedelta(days=day, hours=8),
            test,
            round(size * random.uniform(0.7, 1.3), 1),
            unit,
        )
        for id, admitted in zip(people["Patient ID"], people["Admitted"], strict=True)
        for day in (0, 1, 4, 9)
        for test, (unit, size) in TESTS.items()
        if random.random() < 0.8
    ]
    frame = pd.DataFrame(rows, columns=["Patient ID", "Collected", "Test", "Result", "Unit"])
    return frame.sample(frac=1, random_state=2).reset_index(drop=True)


@pytest.fixture
def pivoted():
    """The reference: pandas' own pivot."""

    def pivot(results, which="first"):
        ordered = results.sort_values("Collected")
        return ordered.pivot_table("Result", "Patient ID", "Test", which).rename_axis(columns=None)

    return pivot


@pytest.fixture
def by_id():
    def index(table, columns=TESTS, id="Patient ID"):
        return table.frame.astype({id: "str"}).set_index(id)[list(columns)]

    return index
