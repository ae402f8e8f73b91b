"""How often do the prototypes disagree with the SVM on unseen patients, beside other surrogates?

    python benchmarks/prototypes.py DATA_FOLDER PYTHON

The files named in TABLES are in DATA_FOLDER, or in a folder beside it. No constant of extraction or
of the card was chosen on them. Each is split in thirds, and the SVM has all its attributes. The
peers learn from every real and synthetic patient that extraction saw. PYTHON is an interpreter that
has imodels, for FIGS.
"""

import argparse
import time
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from peers import ask
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from svmea_core import Settings, Study, new_study
from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.splits import assign_folds
from svmea_core.panels.tuning import tuned_model
from svmea_core.prototypes.extraction import extract, question
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

# Each file with its diagnosis, where that is not the last column, and the columns to leave out.
TABLES: dict[str, dict[str, Any]] = {
    "australian_credit.csv": {},
    "german_credit_numeric.csv": {},
    "sonar.csv": {},
    "spambase.csv": {},
    "kidney_disease.csv": {"target": "classification"},
    "ovarian_supplementary_data_1.csv": {"target": "TYPE"},
    "lowbwt.sav": {"target": "LOW", "ignore": ["BWT"]},
    "breast.cancer.arff": {"target": "Class"},
    "Immunotherapy.csv": {"target": "Result_of_Treatment"},
    "hcv_liver_fibrosis.csv": {},
    "ann_thyroid.csv": {},
    "contraceptive_method.csv": {},
}
SEARCH_ROWS = 1500  # on which the SVM is tuned
SIZE = 12  # leaves of the tree, and rules of FIGS
DEFAULT = PrototypeSettings()


def study_of(folder: Path, name: str, settings: Settings | None = None) -> Study:
    path = next(chain(folder.glob(name), folder.parent.glob(f"*/{name}")))
    choices = TABLES.get(name) or {"target": pd.read_csv(path, nrows=0).columns[-1]}
    return new_study(path, settings=settings, **choices)


def load(folder: Path, name: str) -> Cohort:
    return study_of(folder, f"{name}.csv").cohort


def tuned_svm(cohort: Cohort, seed: int = 0) -> Model:
    return finish(tuned_model(cohort, Recipe(seed=seed), SEARCH_ROWS))


def peer_disagreement(svm: Model, training: Cohort, unseen: np.ndarray, python: str) -> list[float]:
    """That of the tree, FIGS and a logistic regression."""
    asked = finish(question(svm, training, DEFAULT, 0))
    X = svm.encoder.transform(np.vstack([each.values for each in asked]))
    y = np.concatenate([each.answers for each in asked])
    new = svm.encoder.transform(unseen)
    given = (
        DecisionTreeClassifier(max_leaf_nodes=SIZE, random_state=0).fit(X, y).predict(new),
        ask(python, "figs", values=np.vstack([X, new]), labels=y, size=SIZE)["labels"],
        LogisticRegression(alpha=0.01, max_iter=1000).fit(X, y).predict(new),
    )
    return [100 * float((each != svm.predict(unseen)).mean()) for each in given]


def disagreement(folder: Path, python: str) -> pd.DataFrame:
    """Per table, mean percentages over the thirds."""
    rows = []
    for name in TABLES:
        cohort = study_of(folder, name).cohort
        folds = assign_folds(cohort.labels, cohort.groups, 3, 0)
        for fold in range(3):
            training, unseen = cohort.take(folds != fold), cohort.values[folds == fold]
            svm = tuned_svm(training)
            model = finish(extract(svm, training, DEFAULT, 0))
            ours = 100 * (model.predict(unseen) != svm.predict(unseen)).mean()
            per_class = len(model.labels) / len(set(model.labels))
            rows.append((name, per_class, ours, *peer_disagreement(svm, training, unseen, python)))
    table = pd.DataFrame(rows, columns=["table", "per_class", "ours", "tree", "FIGS", "logistic"])
    table = table.groupby("table", sort=False).mean()
    return table.assign(better=table[["tree", "FIGS"]].min(axis=1))


def speed(folder: Path) -> list[tuple[str, str, float, float]]:
    """CPU seconds of one default extraction on Pima, beside a grid search of SVC."""
    cohort = load(Path(folder), "pima_diabetes")
    svm = tuned_svm(cohort)
    finish(extract(svm, cohort, DEFAULT, 0))  # loads the compiled kernels
    grid = {"C": np.logspace(-1, 3, 5, base=4), "gamma": np.logspace(-3, 1, 5, base=4)}
    start = time.process_time()
    GridSearchCV(SVC(), grid, cv=5).fit(svm.encoder.transform(cohort.values), cohort.labels)
    between = time.process_time()
    finish(extract(svm, cohort, DEFAULT, 0))
    peer = "GridSearchCV of SVC, 25 settings, 5 folds"
    return [("Extract prototypes, Pima", peer, between - start, time.process_time() - between)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("python")
    arguments = parser.parse_args()
    table = disagreement(arguments.folder, arguments.python)
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(2).to_string())
    ratio = table.ours.mean() / table.better.mean()
    print(f"Mean disagreement: {ratio:.0%} of that of the better of the tree and FIGS")
    for work, peer, theirs, ours in speed(arguments.folder):
        print(f"{work}: {ours:.2f} s; {peer}: {theirs:.2f} s")


if __name__ == "__main__":
    main()
