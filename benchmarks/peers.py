"""FasterRisk and FIGS, each in a Python of its own: they need older libraries than svmea does.

`ask` runs this file there. A task holds `values` (training rows, then unseen ones), the training
rows' `labels` and a `size`.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

THRESHOLDS = 20  # of an attribute, at its training quantiles


def ask(python: str, peer: str, **task: object) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "task.npz"), **task)
        printed = subprocess.check_output([python, "-I", __file__, peer, file], text=True)
    return json.loads(printed.splitlines()[-1])


def fasterrisk(values: np.ndarray, labels: np.ndarray, size: np.ndarray) -> dict:
    """At its defaults, with this many lines: the fit's CPU seconds and the unseen rows' risks."""
    from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

    columns, rows = [], len(labels)
    for column in values.T:
        shares = np.arange(THRESHOLDS) / THRESHOLDS
        levels = np.unique(np.quantile(column[:rows], shares, method="lower"))
        columns += [column > level for level in levels if (column[:rows] > level).any()]
    X = np.column_stack(columns).astype(float)
    start = time.process_time()
    search = RiskScoreOptimizer(X[:rows], np.where(labels, 1, -1), min(int(size), X.shape[1]))
    search.optimize()
    seconds = time.process_time() - start
    risks = RiskScoreClassifier(*search.get_models(0)).predict_prob(X[rows:])
    return {"seconds": seconds, "risks": risks.tolist()}


def figs(values: np.ndarray, labels: np.ndarray, size: np.ndarray) -> dict:
    """With this many rules: the unseen rows' labels."""
    from imodels import FIGSClassifier

    model = FIGSClassifier(max_rules=int(size), random_state=0).fit(values[: len(labels)], labels)
    return {"labels": model.predict(values[len(labels) :]).tolist()}


if __name__ == "__main__":
    print(json.dumps({"fasterrisk": fasterrisk, "figs": figs}[sys.argv[1]](**np.load(sys.argv[2]))))
