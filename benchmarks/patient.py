"""How fast are exact Shapley values, do the reasons agree with KernelSHAP, how fast is a file?

    python benchmarks/patient.py DATA_FOLDER

KernelSHAP runs with its default sampling, on the same SVM and patients, with 100 of the table's
rows as its background. It calls svmea's own decision function, which is quicker than
scikit-learn's.
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import shap
from prototypes import load, tuned_svm

from svmea_core import MAIN_STEPS, new_study
from svmea_core.explain.reasons import main_reasons, pushes
from svmea_core.explain.shapley import Background, log_odds
from svmea_core.study.predicting import panel_scorer
from svmea_core.study.scored_file import csv_chunks

SETS = ("pima_diabetes", "statlog_heart", "ionosphere")
PATIENTS = 30
BATCH = 1_000_000


def compared(folder: Path, name: str, patients: int) -> tuple[float, float, np.ndarray]:
    """CPU seconds a patient of KernelSHAP and of svmea, and whether KernelSHAP too gives each of
    the reasons a push towards the diagnosis."""
    cohort = load(Path(folder), name)
    svm, rows = tuned_svm(cohort), np.random.default_rng(0).permutation(cohort.values)
    rows = svm.encoder.impute(rows)
    peer = shap.KernelExplainer(partial(log_odds, svm, label=1, rival=0), rows[-100:])
    background, rows = Background.of(svm, cohort.values), rows[:patients]
    methods = (
        partial(peer.shap_values, l1_reg=False, silent=True),
        partial(background.shapley, label=1, rival=0),
    )
    seconds, found = [], []
    for method in methods:
        method(rows[-1])  # loads compiled code
        start = time.process_time()
        found.append([method(patient) for patient in rows])
        seconds.append((time.process_time() - start) / patients)
    ranked, counting = main_reasons(rows, pushes(background, rows, svm.probabilities(rows)))
    theirs = np.array(found[0]) * np.where(svm.predict(rows) == 1, 1, -1)[:, None]
    return seconds[0], seconds[1], np.take_along_axis(theirs, ranked, axis=1)[counting] > 0


def speed(folder: Path) -> list[tuple[str, str, float, float]]:
    """CPU seconds per patient."""
    return [
        (f"Shapley values, {name}", "KernelSHAP", *compared(folder, name, 5)[:2]) for name in SETS
    ]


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
    folder = parser.parse_args().folder
    for name in SETS:
        theirs, ours, agreed = compared(folder, name, PATIENTS)
        print(f"{name}: {1e3 * ours:.1f} ms a patient; KernelSHAP {theirs / ours:.0f} times that")
        print(f"  KernelSHAP has the same sign for {agreed.sum()} of {len(agreed)} reasons")
    print(f"{BATCH:,} patients scored: {batch_seconds():.1f} s")


if __name__ == "__main__":
    main()
