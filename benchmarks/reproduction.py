"""Rerun the paper's Tables 6 to 8, and the book's methods, on 60:40 splits.

    python benchmarks/reproduction.py DATA_FOLDER [--splits 10] [--only paper|book] [--jobs N]

DATA_FOLDER holds the files named in PAPER and BOOK as CSV, with a header and the class last.
The tables are printed as Markdown. No choice ever looks at the 40%.
"""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from svmea_core import SVMClassifier, Tariff, new_study, workers
from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.tariff.prices import UNIT_COST
from svmea_core.evaluation.splits import assign_folds
from svmea_core.methods.catalogue import FAMILIES
from svmea_core.methods.learners import Terms
from svmea_core.methods.paper import NSGA2SVM, GeneticSVM, GridSearchSVM
from svmea_core.panels.nested import validate_front, validate_svm
from svmea_core.panels.settings import EFFORTS
from svmea_core.parallel import together
from svmea_core.svm.recipe import Recipe
from svmea_core.work import Work, finish

# Name, file and positive class.
PAPER = [
    ("German", "german_credit_numeric", "good"),
    ("Australian", "australian_credit", "approved"),
    ("Pima", "pima_diabetes", "positive"),
    ("Heart", "statlog_heart", "present"),
    ("Breast cancer", "breast_cancer_wisconsin", "malignant"),
    ("Contraceptive", "contraceptive_method", None),
    ("Ionosphere", "ionosphere", "good"),
    ("Iris", "iris", None),
    ("Sonar", "sonar", "mine"),
]
BOOK = [
    ("Pima", "pima_diabetes"),
    ("Iris", "iris"),
    ("Breast cancer", "breast_cancer_wisconsin"),
    ("Soybean, small", "soybean_small"),
    ("Soybean, large", "soybean_large"),
    ("Spam", "spambase"),
    ("Liver fibrosis", "hcv_liver_fibrosis"),
]
_ = np.nan
# The paper's Tables 6 to 8, in the order of PAPER.
PRINTED = {
    ("nsga2", "accuracy"): [79.25, 88.29, 81.03, 90.15, 96.64, 58.76, 97.74, 97.5, 92.5],
    ("nsga2", "attributes"): [16.25, 9.15, 5.35, 9.6, 6.5, 6.88, 26, 2.9, 46.15],
    ("nsga2", "sensitivity"): [94, 88, 62, 91, 97, _, 99, _, 89],
    ("nsga2", "specificity"): [41, 88, 91, 89, 95, _, 94, _, 99],
    ("nsga2", "auc"): [83.54, 88.35, 82.78, 87.54, 99.35, _, 96.13, _, 95.54],
    ("ga", "accuracy"): [85.6, 88.1, 81.5, 94.8, 96.19, 71.22, 98.56, 100, 98],
    ("ga", "attributes"): [13, 3, 3.7, 5.4, 1, 5.4, 6, 1, 15],
    ("ga", "sensitivity"): [89, 85, 78, 94, 98, _, 99, _, 98],
    ("ga", "specificity"): [77, 92, 87, 95, 89, _, 98, _, 98],
    ("ga", "auc"): [84.24, 90.19, 82.672, 90.83, 99.90, _, 100, _, 98.03],
    ("grid", "accuracy"): [76, 84.7, 77.3, 83.7, 95.3, 53.53, 89.44, 97.37, 87],
    ("grid", "sensitivity"): [89, 89, 59, 75, 98, _, 94, _, 65],
    ("grid", "specificity"): [46, 82, 88, 90, 94, _, 90, _, 90],
    ("grid", "auc"): [78.86, 75.85, 82.58, 74.95, 96.83, _, 94.24, _, 80.94],
}
ESTIMATORS = {"nsga2": NSGA2SVM, "ga": GeneticSVM, "grid": GridSearchSVM}
TITLES = {"nsga2": "NSGA-II", "ga": "GA", "grid": "Grid", "half": "svmea"}

Figures = dict[tuple[str, str], float]  # by method and measure


def load(folder: Path, file: str, positive: str | None = None) -> tuple[Cohort, pd.DataFrame]:
    """The table as svmea reads it, and its predictors as they stand in the file."""
    path = folder / f"{file}.csv"
    frame = pd.read_csv(path)
    cohort = new_study(path, target=frame.columns[-1], positive=positive).cohort
    cohort = replace(cohort, groups=pd.factorize(cohort.groups)[0])  # splits follow the file
    return cohort, frame.iloc[cohort.rows, :-1].drop(columns="sample_id", errors="ignore")


def left_out(cohort: Cohort, seed: int) -> np.ndarray:
    return assign_folds(cohort.labels, cohort.groups, 5, seed) < 2


def judged(method: str, test: Cohort, called: np.ndarray, scores: np.ndarray) -> Figures:
    figures = {"accuracy": (called == test.labels).mean()}
    if len(test.classes) == 2:
        ill = test.labels == test.positive
        figures["sensitivity"] = (called[ill] == test.positive).mean()
        figures["specificity"] = (called[~ill] != test.positive).mean()
        figures["auc"] = roc_auc_score(ill, scores[:, test.positive])
    return {(method, measure): 100 * value for measure, value in figures.items()}


def front_accuracy(search: NSGA2SVM, train: Cohort, test: Cohort) -> float:
    """The mean held-out accuracy of the front's solutions."""
    X, unseen = (search.encoder_.transform(part.values) for part in (train, test))
    accuracies = [
        SVMClassifier(C=each.C, gamma=each.gamma)
        .fit(X[:, each.attributes], train.labels)
        .score(unseen[:, each.attributes], test.labels)
        for each in search.front_
    ]
    return float(np.mean(accuracies))


def paper_split(cohort: Cohort, frame: pd.DataFrame, seed: int) -> Work[Figures]:
    out, figures = left_out(cohort, seed), {}
    # The paper counts a category's code as a number.
    numbers = replace(cohort, attributes=tuple(map(Attribute, frame)), values=frame.to_numpy(float))
    train, test = numbers.take(~out), numbers.take(out)
    for method, estimator in ESTIMATORS.items():
        model = yield from estimator(random_state=seed).fitting(train)
        scores = model.class_scores(test.values)
        figures |= judged(method, test, scores.argmax(axis=1), scores)
        figures[method, "own"] = 100 * model.solution_.search_score
        figures[method, "attributes"] = model.attributes_.sum()
        if isinstance(model, NSGA2SVM):
            figures[method, "front"] = 100 * front_accuracy(model, train, test)
            figures[method, "generations"] = model.n_generations_
    recipe, test = Recipe("accuracy", seed=seed), cohort.take(out)
    effort = EFFORTS["standard"].for_table(len(train), len(cohort.classes))
    whole = yield from validate_svm(cohort.take(~out), recipe, effort)
    nested = yield from validate_front(cohort.take(~out), Tariff(), recipe, effort, whole)
    half = nested.offers[nested.front.within(UNIT_COST * (len(frame.columns) // 2))]
    records = {"half": half.validated, "recommended": nested.recommended.validated, "all": whole}
    for method, record in records.items():
        model = record.model
        values = model.values_of(test)
        figures |= judged(method, test, model.predict(values), model.probabilities(values))
        figures[method, "attributes"] = len(model.names)
    return figures


def book_split(cohort: Cohort, seed: int) -> Work[Figures]:
    out = left_out(cohort, seed)
    train, test = cohort.take(~out), cohort.take(out)
    effort = EFFORTS["standard"].for_table(len(train), len(cohort.classes))
    terms, figures = Terms(Tariff(), Recipe("accuracy", seed=seed), effort), {}

    def record(name: str, called: np.ndarray, attributes: int) -> None:
        figures[name, "accuracy"] = 100 * (called == test.labels).mean()
        figures[name, "attributes"] = attributes

    record("The commonest class", train.counts.argmax(), 0)
    for family in FAMILIES.values():
        for key, method in family.items():
            if key not in ESTIMATORS and method.least_classes <= len(cohort.classes):
                learnt = yield from method.learn(train, terms)
                scores = learnt.scores(test.select(learnt.reads).values)
                record(method.name, learnt.diagnoses(scores), len(learnt.uses))
    nested = yield from validate_front(train, terms.tariff, terms.recipe, effort)
    model = nested.recommended.validated.model
    record("svmea's recommended panel", model.predict(model.values_of(test)), len(model.names))
    return figures


def over_splits(split: Callable[[int], Work[Figures]], splits: int) -> pd.DataFrame:
    """One row per split; the columns are (method, measure)."""
    rows = finish(together([partial(split, seed) for seed in range(splits)]))
    return pd.DataFrame([pd.Series(row) for row in rows])


def show(title: str, table: pd.DataFrame) -> None:
    def line(cells: Iterable[object]) -> str:
        words = (c if isinstance(c, str) else "–" if pd.isna(c) else f"{c:.1f}" for c in cells)
        return f"| {' | '.join(words)} |"

    rule = "|---|" + "--:|" * len(table.columns)
    print(f"\n### {title}\n", line(["", *table]), rule, *map(line, table.itertuples()), sep="\n")


def paper(folder: Path, splits: int) -> None:
    runs = pd.concat(
        {
            name: over_splits(partial(paper_split, *load(folder, file, positive)), splits)
            for name, file, positive in PAPER
        }
    )
    ours = runs.groupby(level=0, sort=False).mean()
    printed = pd.DataFrame(PRINTED, index=ours.index)
    ours.loc["**Mean**"], printed.loc["**Mean**"] = ours.mean(), printed.mean()

    def pair(table: pd.DataFrame, method: str) -> pd.Series:
        rates = table[method][["sensitivity", "specificity"]].dropna()
        return rates.map("{:.0f}".format).agg(" / ".join, axis=1).reindex(table.index)

    for method, number in (("nsga2", "Table 6"), ("ga", "Table 6"), ("grid", "Table 7")):
        columns = {
            "Printed": printed[method, "accuracy"],
            "The search's own": ours[method, "own"],
            "Held out": ours[method, "accuracy"],
            "Held out, whole front": ours[method].get("front"),
            "Attributes, printed": printed[method].get("attributes"),
            "Attributes": ours[method, "attributes"],
            "Hit rates, printed": pair(printed, method),
            "Hit rates, held out": pair(ours, method),
        }
        table = pd.DataFrame({name: each for name, each in columns.items() if each is not None})
        show(f"{TITLES[method]} ({number})", table)
    areas = {
        f"{title}, {kind}": table[method, "auc"]
        for method, title in TITLES.items()
        for kind, table in (("printed", printed), ("held out", ours))
        if method in table
    }
    show("AUC (Table 8)", pd.DataFrame(areas).dropna())
    columns = {
        "Within half": ours["half", "accuracy"],
        "Its attributes": ours["half", "attributes"],
        "Recommended": ours["recommended", "accuracy"],
        "Its attributes ": ours["recommended", "attributes"],
        "All attributes": ours["all", "accuracy"],
        "Grid, all attributes": ours["grid", "accuracy"],
        "NSGA-II": ours["nsga2", "accuracy"],
    }
    show("svmea's search", pd.DataFrame(columns))
    print(f"\nNSGA-II stopped after {ours['nsga2', 'generations'].iloc[-1]:.0f} generations.")
    for rival in ("all", "grid", "nsga2"):
        gaps = (runs["half", "accuracy"] - runs[rival, "accuracy"]).groupby(level=1).mean()
        print(
            f"Within half, less {TITLES.get(rival, 'all attributes')}: {gaps.mean():+.2f} points "
            f"(standard error over splits {gaps.sem():.2f})."
        )


def book(folder: Path, splits: int) -> None:
    columns = {}
    for name, file in BOOK:
        cohort = load(folder, file)[0]
        means = over_splits(partial(book_split, cohort), splits).mean()
        accuracy, used = means[:, "accuracy"], means[:, "attributes"]
        fewer = used.map(" ({:.1f})".format).where(used.between(1, len(cohort.names), "left"), "")
        columns[f"{name} ({len(cohort.names)})"] = accuracy.map("{:.1f}".format) + fewer
    order = max(columns.values(), key=len).index
    show("The book's methods", pd.DataFrame(columns).loc[order])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--only", choices=["paper", "book"])
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    with workers(arguments.jobs):
        for part in (paper, book):
            if arguments.only in (None, part.__name__):
                part(arguments.data_folder, arguments.splits)


if __name__ == "__main__":
    main()
