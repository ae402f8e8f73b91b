"""How closely does the points card follow the SVM, and how does it compare with FasterRisk?

    python benchmarks/card.py DATA_FOLDER [--fasterrisk PYTHON] [--all-tests]

The tables are those of prototypes.py. Each gets a quick study, and the figures are those of its
recommended panel in the first repeat of its outer folds. PYTHON is an interpreter that has
FasterRisk, which gets each fold's training rows and tests, and as many lines as that fold's card.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from peers import ask
from prototypes import TABLES, study_of
from sklearn.metrics import roc_auc_score

from svmea_core import ALL_TESTS, CARD, FRONT, SVM, Settings, Study, picked
from svmea_core.evaluation.cross_validation import Fold, Plan, in_folds
from svmea_core.parallel import workers
from svmea_core.prototypes.card.fitting import fit_card
from svmea_core.prototypes.card.validation import said_by
from svmea_core.prototypes.extraction import extract
from svmea_core.svm.model import Model
from svmea_core.work import Work, finish


def auc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """In points; with more than two classes, the mean of each against the rest."""
    return 100 * np.mean([roc_auc_score(labels == c, probabilities[:, c]) for c in set(labels)])


def fasterrisk(python: str, svm: Model, fold: Fold, lines: int) -> dict[str, float]:
    """It has the SVM's imputation and one-hot columns, and learns the true diagnoses."""
    training, unseen = fold.training, fold.unseen
    values = svm.encoder.transform(np.vstack([svm.values_of(training), svm.values_of(unseen)]))
    found = ask(python, "fasterrisk", values=values, labels=training.labels, size=max(lines, 1))
    peer = 100 * roc_auc_score(unseen.labels == 1, found["risks"])
    return {"FasterRisk": peer, "its seconds": found["seconds"]}


def measured(study: Study, python: str | None) -> dict[str, float]:
    """Means over the folds. The seconds are those of prototypes and card, given the SVM."""
    settings, validated = study.settings, picked(study).validated

    def in_fold(fold: Fold, svm: Model) -> Work[dict[str, float]]:
        start = time.process_time()
        prototypes = yield from extract(svm, fold.training, settings.prototypes, settings.seed)
        card = fit_card(svm, prototypes, fold.training, settings.operating_point, settings.seed)
        seconds = time.process_time() - start
        probabilities, calls = said_by(card, svm, fold.unseen)
        values, labels = svm.values_of(fold.unseen), fold.unseen.labels
        row = {
            "tests": len(svm.names),
            "lines": len(card.lines),
            "disagree": 100 * (calls != svm.predict(values)).mean(),
            "SVM": auc(labels, svm.probabilities(values)),
            "card": auc(labels, probabilities),
            "seconds": seconds,
        }
        binary = python and len(study.cohort.classes) == 2
        return row | (fasterrisk(python, svm, fold, len(card.lines)) if binary else {})

    plan = Plan.of(validated.held_out.first(1))
    with workers(1):
        rows = finish(
            in_folds(in_fold, study.cohort, plan, "", validated.fold_models[: plan.count])
        )
    return {"classes": len(study.cohort.classes), **pd.DataFrame(rows).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fasterrisk", metavar="PYTHON")
    parser.add_argument("--all-tests", action="store_true")
    arguments, rows = parser.parse_args(), {}
    for name in TABLES:
        study = study_of(arguments.folder, name, Settings(effort="quick"))
        study = replace(study, pick=ALL_TESTS).run(SVM) if arguments.all_tests else study.run(FRONT)
        rows[name] = measured(study.run(CARD), arguments.fasterrisk)
    table = pd.DataFrame(rows).T
    means = {
        "two classes": table.classes == 2,
        "more classes": table.classes > 2,
        "all": table.classes > 0,
    }
    means = pd.DataFrame({title: table[kept].mean() for title, kept in means.items()}).T
    print(pd.concat([table, means]).round(2).to_string())


if __name__ == "__main__":
    main()
