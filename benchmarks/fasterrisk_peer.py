"""Fit FasterRisk at its defaults, for card.py. It pins old libraries, so it runs in its own Python.

    python benchmarks/fasterrisk_peer.py TASK.npz

The task holds `values` (training rows, then unseen ones), `ill` and `lines`. The last line of
output is JSON with the CPU seconds of the fit and the unseen rows' risks.
"""

import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

THRESHOLDS = 20  # of an attribute, at its training quantiles


def main() -> None:
    task = np.load(sys.argv[1])
    values, ill = task["values"], task["ill"]
    columns = []
    for column in values.T:
        shares = np.arange(THRESHOLDS) / THRESHOLDS
        levels = np.unique(np.quantile(column[: len(ill)], shares, method="lower"))
        columns += [column > level for level in levels if (column[: len(ill)] > level).any()]
    X = np.column_stack(columns).astype(float)
    start = time.process_time()
    search = RiskScoreOptimizer(
        X[: len(ill)], np.where(ill, 1, -1), min(int(task["lines"]), X.shape[1])
    )
    search.optimize()
    seconds = time.process_time() - start
    risks = RiskScoreClassifier(*search.get_models(0)).predict_prob(X[len(ill) :])
    print(json.dumps({"seconds": seconds, "risks": risks.tolist()}))


if __name__ == "__main__":
    main()
