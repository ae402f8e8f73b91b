"""What does staged testing save, on held-out patients?

    python benchmarks/staged.py DATA_FOLDER [--only NAME] [--total-cost]

DATA_FOLDER holds NAME.csv and NAME.costs.csv for the names in SETS; hypothyroid is the bundled
example. The first table sets the recommended protocol beside the recommended fixed panel.
--total-cost prints Turney's total instead: mean test cost plus a price for each wrong diagnosis.
Every figure is a mean over seeds. The panel and the protocol are chosen along the held-out curve,
which flatters their totals a little beside the tree's.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from svmea_core import Settings, new_study
from svmea_core.data.cohort import Cohort
from svmea_core.data.scaling import fit_encoder
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.held_out import HeldOut
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.splits import assign_folds
from svmea_core.study.panels import offered_panels, picked
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.svm import orderable_cohort
from svmea_core.study.study import Study
from svmea_core.views.panels.protocols import gain_sentence

SETS = {  # name: seeds
    "statlog_heart": 10,
    "ann_thyroid": 3,
    "pima_diabetes": 5,
    "hepatitis": 10,
    "hypothyroid": 5,
}
TOTAL_COST_SEEDS = 3
ERROR_PRICES = np.array([50, 200, 1000])
MOST_DEPTH = 8
LEAF_SIZES = (1, 5, 20)


def staged_study(folder: Path, name: str, settings: Settings) -> Study:
    if name == "hypothyroid":
        return new_study(name, settings=settings).run(STAGED)
    ignore = ["fti"] if name == "ann_thyroid" else []
    table, costs = folder / f"{name}.csv", folder / f"{name}.costs.csv"
    return new_study(table, costs=costs, ignore=ignore, settings=settings).run(STAGED)


def saving(study: Study) -> dict[str, float]:
    panel, offer = picked(study), study[STAGED].recommended
    fixed, staged = 100 * panel.score.value, 100 * estimate(offer.held_out, panel.metric).value
    return {
        "panel score": fixed,
        "protocol score": staged if offer.staged else fixed,
        "difference": (staged - fixed) * offer.staged,
        "panel price": panel.cost / 100,
        "protocol cost": offer.cost / 100,
        "saving %": 100 * (1 - offer.cost / panel.cost),
        "told no gain %": 100 * ("gains nothing" in gain_sentence(study)),
    }


def total_costs(study: Study) -> pd.DataFrame:
    """A row per price of an error. Each method picks by its own estimate of the total."""

    def total(spent: float, held_out: HeldOut, price: float) -> float:
        return spent + price * np.mean(held_out.predictions != held_out.labels)

    cohort, rows = orderable_cohort(study), []
    folds = study[STAGED].recommended.held_out.first(1).folds
    trees = tree_totals(cohort, folds, study.tariff, study.settings.seed)
    for price, tree in zip(ERROR_PRICES, trees, strict=True):
        panel = min(offered_panels(study), key=lambda p: p.cost / 100 - price * p.score.value)
        offer = min(study[STAGED].offers, key=lambda o: o.cost / 100 - price * o.search_score)
        rows.append(
            {
                "error price": price,
                "protocol": total(offer.cost / 100, offer.held_out, price),
                "fixed panel": total(panel.cost / 100, panel.validated.held_out, price),
                "tree": tree,
                "no tests": price * (1 - cohort.counts.max() / len(cohort)),
            }
        )
    return pd.DataFrame(rows)


def tree_totals(cohort: Cohort, folds: np.ndarray, tariff: Tariff, seed: int) -> np.ndarray:
    """The held-out total at each price of a tree whose depth, leaf size and dearest test are
    tuned for that total inside each fold of the study's first split."""
    prices = {name: tariff.cost([name]) for name in cohort.names}
    tiers = [[name for name in prices if prices[name] <= cap] for cap in sorted({*prices.values()})]
    grid, totals = list(product(tiers, LEAF_SIZES)), np.zeros(len(ERROR_PRICES))
    for fold in range(folds.max() + 1):
        training = cohort.take(folds != fold)
        inner = assign_folds(training.labels, training.groups, 5, seed + 1)
        tuning = sum(
            np.array([_tree(training.select(n), inner == k, leaf, tariff) for n, leaf in grid])
            for k in range(5)
        )
        for index in range(len(ERROR_PRICES)):
            best, depth = np.unravel_index(tuning[..., index].argmin(), tuning.shape[:2])
            names, leaf = grid[best]
            totals[index] += _tree(cohort.select(names), folds == fold, leaf, tariff)[depth, index]
    return totals / len(cohort)


def _tree(cohort: Cohort, out: np.ndarray, leaf: int, tariff: Tariff) -> np.ndarray:
    """Summed totals (depths, prices) of the rows left out, who pay for the tests on their path."""
    encoder = fit_encoder(cohort.values[~out], cohort.attributes, "minmax")
    X = encoder.transform(cohort.values).astype(np.float32)
    fitted = DecisionTreeClassifier(max_depth=MOST_DEPTH, min_samples_leaf=leaf, random_state=0)
    tree, X = fitted.fit(X[~out], cohort.labels[~out]).tree_, X[out]
    pricing, totals = tariff.pricing(cohort.names), []
    nodes, ordered = np.zeros(len(X), int), np.zeros((len(X), len(cohort.names)), bool)
    for _ in range(MOST_DEPTH):
        rows = np.flatnonzero(tree.children_left[nodes] >= 0)
        at = nodes[rows]
        ordered[rows, encoder.owners[tree.feature[at]]] = True
        left = X[rows, tree.feature[at]] <= tree.threshold[at]
        nodes[rows] = np.where(left, tree.children_left[at], tree.children_right[at])
        wrong = fitted.classes_[tree.value[nodes, 0].argmax(axis=1)] != cohort.labels[out]
        totals.append(pricing.costs(ordered).sum() / 100 + ERROR_PRICES * wrong.sum())
    return np.array(totals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SETS, action="append")
    parser.add_argument("--total-cost", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.only or SETS:
        if arguments.total_cost:  # every error has one price, so the aim is plain accuracy
            settings = [Settings(seed, "accuracy") for seed in range(TOTAL_COST_SEEDS)]
            runs = [total_costs(staged_study(arguments.folder, name, each)) for each in settings]
            table = pd.concat(runs).groupby("error price").mean()
        else:
            settings = [Settings(seed) for seed in range(SETS[name])]
            runs = [saving(staged_study(arguments.folder, name, each)) for each in settings]
            table = pd.DataFrame(runs).agg(["mean", "sem", "min", "max"])
        print(f"{name}, {len(runs)} seeds\n{table.round(2).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
