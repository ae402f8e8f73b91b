"""How much faster are exact Shapley values than KernelSHAP, and how fast is batch scoring?

    python benchmarks/patient.py DATA_FOLDER

KernelSHAP runs with its default sampling, on the same SVM, patients and background. It calls
svmea's own decision function, which is quicker than scikit-learn's.
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import shap
from prototypes import load, tuned_svm

from svmea_core import MAIN_STEPS, new_study
from svmea_core.explain.shapley import background_rows, log_odds, shapley
from svmea_core.study.predicting import panel_scorer
from svmea_core.study.scored_file import csv_chunks

SETS = ("pima_diabetes", "statlog_heart", "ionosphere")
PATIENTS = 5
BATCH = 1_000_000


def speed(folder: Path) -> list[tuple[str, str, float, float]]:
    """CPU seconds per patient."""
    rows = []
    for name in SETS:
        cohort = load(Path(folder), name)
        svm = tuned_svm(cohort)
        background = cohort.values[background_rows(svm, len(cohort), seed=0)]
        peer = shap.KernelExplainer(partial(log_odds, svm, label=1, rival=0), background)
        methods = (
            partial(peer.shap_values, silent=True),
            partial(shapley, svm, background=background, label=1, rival=0),
        )
        seconds = []
        for method in methods:
            method(cohort.values[-1])  # loads compiled code
            start = time.process_time()
            for patient in cohort.values[:PATIENTS]:
                method(patient)
            seconds.append((time.process_time() - start) / PATIENTS)
        rows.append((f"Shapley values, {name}", "KernelSHAP", *seconds))
    return rows


def batch_seconds() -> float:
    """CPU seconds to turn a million of Pima's rows into CSV with reasons and flags."""
    study = new_study("pima").run(*MAIN_STEPS)
    table = study.data.table
    drawn = np.random.default_rng(0).integers(len(table.frame), size=BATCH)
    table = replace(table, frame=table.frame.iloc[drawn].reset_index(drop=True))
    start = time.process_time()
    scorer = panel_scorer(study)
    for _ in csv_chunks(scorer.blocks(scorer.read(table))):
        pass
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rows = speed(parser.parse_args().folder)
    for work, peer, theirs, ours in rows:
        print(f"{work}: {1e3 * ours:.1f} ms; {peer}: {1e3 * theirs:.0f} ms; {theirs / ours:.0f}×")
    print(f"Geometric mean: {geometric_mean(theirs / ours for *_, theirs, ours in rows):.0f}×")
    print(f"{BATCH:,} patients scored: {batch_seconds():.1f} s")


if __name__ == "__main__":
    main()
