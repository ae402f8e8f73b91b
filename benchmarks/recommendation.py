"""Does the recommendation hold, on patients kept aside and tables that did not tune it?

    python benchmarks/recommendation.py DATA_FOLDER [PART ...]

DATA_FOLDER holds NAME.csv for the names in SEEN, and NAME.costs.csv where prices are published. The
other tables get log-normal prices, new in each draw. The files of UNSEEN lie in a folder beside it.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from rankings import SELECTORS, Regression, within
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import recall_score, roc_auc_score
from threadpoolctl import threadpool_limits

import svmea_core as svmea
from svmea_core.data.cohort import Cohort
from svmea_core.evaluation.intervals import Estimate
from svmea_core.panels.curve import Records, headlines
from svmea_core.panels.front import NestedFront
from svmea_core.panels.nested import validate_front, validate_svm
from svmea_core.panels.settings import EFFORTS
from svmea_core.panels.tuning import tuned_model
from svmea_core.svm.model import Model
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

# The method was designed on german_credit_numeric, spambase, pima_diabetes, ionosphere,
# statlog_heart and the hypothyroid example. Its slack was chosen on other draws of these too:
SEEN = (
    *("ann_thyroid", "australian_credit", "breast_cancer_wisconsin", "contraceptive_method"),
    *("hcv_liver_fibrosis", "hepatitis", "sonar", "soybean_large"),
)
# No constant was chosen on these. Each has its diagnosis; "wdbc" comes with scikit-learn.
UNSEEN = {
    "ovarian_supplementary_data_1.csv": "TYPE",
    "kidney_disease.csv": "classification",
    "breast.cancer.arff": "Class",
    "tongji_covid.xlsx": "outcome",
    "wdbc": "target",
}
TABLES = (*UNSEEN, *SEEN)
TRAINING_ROWS, MOST_KEPT_ASIDE = 250, 2000
DRAWS, RIVAL_DRAWS, SEEDS = 5, 2, 6
FIRST_DRAW = 100

Rows = Iterator[dict[str, object]]


def load(folder: Path, name: str) -> tuple[Cohort, svmea.Tariff]:
    """The liver table's four small classes are too small for 250 rows, so it has two."""
    costs, unpriced = folder / f"{name}.costs.csv", ["fti"] * (name == "ann_thyroid")
    if name in UNSEEN:
        source = next(folder.parent.glob(f"*/{name}"), None)
        study = svmea.new_study(
            source or load_breast_cancer(as_frame=True).frame, target=UNSEEN[name]
        )
    else:
        study = svmea.new_study(
            folder / f"{name}.csv", costs=costs if costs.exists() else None, ignore=unpriced
        )
    cohort = study.cohort.select(study.tariff.offered(sorted(study.cohort.names)))
    if name == "hcv_liver_fibrosis":
        ill = np.array(["donor" not in label for label in cohort.classes])[cohort.labels]
        cohort = replace(cohort, classes=("donor", "ill"), labels=ill.astype(np.intp), positive=1)
    return cohort, study.tariff


def split(cohort: Cohort, rows: int, seed: int) -> tuple[Cohort, Cohort]:
    """About this many rows, with each class in its share, and other patients to test on."""
    rng, first = np.random.default_rng(seed), np.unique(cohort.groups, return_index=True)[1]
    shares = (rng.permutation(first[cohort.labels[first] == k]) for k in range(len(cohort.classes)))
    drawn = np.concatenate([each[: round(len(each) * rows / len(cohort))] for each in shares])
    inside = np.isin(cohort.groups, cohort.groups[drawn])
    return cohort.take(inside), cohort.take(
        rng.permutation(np.flatnonzero(~inside))[:MOST_KEPT_ASIDE]
    )


def draws(folder: Path, count: int) -> Iterator[tuple[dict, Cohort, Cohort, svmea.Tariff]]:
    """Each draw without prices and with them. A small table trains on 70% of its rows."""
    for name in TABLES:
        cohort, published = load(folder, name)
        for seed in range(FIRST_DRAW, FIRST_DRAW + count):
            training, unseen = split(cohort, min(TRAINING_ROWS, int(0.7 * len(cohort))), seed)
            cents = 100 * np.random.default_rng(seed).lognormal(2, 1, len(cohort.names))
            invented = dict(zip(cohort.names, (svmea.Price(int(c)) for c in cents), strict=True))
            for tariff in (
                svmea.Tariff(),
                published if published.is_money else svmea.Tariff(invented),
            ):
                yield (
                    {"cost": "money" if tariff.is_money else "count", "table": name},
                    training,
                    unseen,
                    tariff,
                )


def study(
    cohort: Cohort, tariff: svmea.Tariff, seed: int = 0
) -> tuple[NestedFront, Estimate, Model]:
    """The default front, the recommendation's headline, and the SVM on all tests."""
    recipe, effort = (
        Recipe(seed=seed),
        EFFORTS["standard"].for_table(len(cohort), len(cohort.classes)),
    )
    whole = finish(validate_svm(cohort, recipe, effort))
    front = finish(validate_front(cohort, tariff, recipe, effort, whole))
    scores = headlines(
        [Records(each.validated, each.own) for each in front.offers], recipe.objective
    )
    return front, scores[front.offers.index(front.recommended)], whole.model


def auc(probabilities: np.ndarray, unseen: Cohort) -> float:
    classes = np.unique(unseen.labels)
    return 100 * np.mean([roc_auc_score(unseen.labels == k, probabilities[:, k]) for k in classes])


def auc_of(model: Model, unseen: Cohort) -> float:
    return auc(model.probabilities(model.values_of(unseen)), unseen)


def loss(folder: Path) -> Rows:
    """The recommended panel against all tests, and its headline against its score elsewhere."""
    for key, training, unseen, tariff in draws(folder, DRAWS):
        front, headline, whole = study(training, tariff)
        model = front.recommended.validated.model
        truth = recall_score(unseen.labels, model.predict(model.values_of(unseen)), average="macro")
        yield key | {
            "AUC lost": auc_of(whole, unseen) - auc_of(model, unseen),
            "% of the cost": 100 * front.recommended.cost / tariff.cost(training.names),
            "bias": 100 * (headline.value - truth),
            "% covered": 100 * (headline.low <= truth <= headline.high),
            "tiers": len(front.offers),
        }


def rivals(folder: Path) -> Rows:
    """Each tier's lead in AUC over each rival at the same cost. A rival's tests are tried with its
    own regression and with svmea's tuned SVM. "priced" ranks by gain for the price."""
    for key, training, unseen, tariff in draws(folder, RIVAL_DRAWS):
        pricing, regression = tariff.pricing(training.names), Regression(training)
        alone = pricing.costs(np.eye(len(training.names), dtype=bool))
        if not tariff.is_money:  # this draw comes again with prices
            blind = {name: rank(regression, alone) for name, rank in SELECTORS.items()}
        rankings = dict(blind)
        if tariff.is_money:
            rankings |= {
                f"{name}, priced": rank(regression, alone) for name, rank in SELECTORS.items()
            }
        leads = []
        for offer in study(training, tariff)[0].offers:
            if len(offer.names) == len(training.names):
                continue
            ours, lead = auc_of(offer.validated.model, unseen), {}
            for name, ranked in rankings.items():
                mask = within(ranked, pricing, offer.cost)
                tests = training.select(np.array(training.names)[mask])
                lead[name] = ours - auc(regression.probabilities(mask, unseen), unseen)
                svm = finish(tuned_model(tests, Recipe(), len(tests)))
                lead[f"{name}, SVM"] = ours - auc_of(svm, unseen)
            leads.append(lead)
        yield key | pd.DataFrame(leads).mean().to_dict()


def seeds(folder: Path) -> Rows:
    """The same 300 rows, or all of a smaller table, under several seeds."""
    for name in TABLES:
        cohort, tariff = load(folder, name)
        sample = split(cohort, 300, 0)[0]
        runs = [study(sample, tariff, seed) for seed in range(SEEDS)]
        panels = [set(front.recommended.names) for front, _, _ in runs]
        yield {
            "cost": "300 rows" if len(cohort) > 280 else "fewer",
            "table": name,
            "score's SD": np.std([100 * headline.value for _, headline, _ in runs], ddof=1),
            "Jaccard": np.mean([len(a & b) / len(a | b) for a, b in combinations(panels, 2)]),
        }


def chance(folder: Path) -> Rows:
    """With the diagnoses shuffled."""
    for seed, (key, training, _, tariff) in enumerate(draws(folder, 2)):
        shuffled = replace(
            training, labels=np.random.default_rng(seed).permutation(training.labels)
        )
        headline, guessing = study(shuffled, tariff)[1], 1 / len(training.classes)
        yield key | {
            "cost": "both",
            "above chance": 100 * (headline.value - guessing),
            "% clearly above": 100 * (headline.low > guessing),
        }


PARTS: dict[str, Callable[[Path], Rows]] = {
    part.__name__: part for part in (loss, rivals, seeds, chance)
}


def show(name: str, rows: Rows) -> None:
    for cost, frame in pd.DataFrame(rows).groupby("cost"):
        frame = frame.drop(columns="cost").dropna(axis=1)
        table = frame.groupby("table", sort=False).mean()
        unseen = table.index.isin(UNSEEN)
        means = {"Unseen": table[unseen].mean(), "Seen": table[~unseen].mean(), "All": table.mean()}
        table = pd.concat([table, pd.DataFrame(means).T])
        spread = frame.groupby("table").sem().pow(2).sum(min_count=1) ** 0.5
        table.loc["Its standard error"] = spread / frame["table"].nunique()
        print(f"\n{name}, {cost}\n{table.dropna().round(2).to_string()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    with svmea.workers(1), threadpool_limits(1):
        for name in arguments.parts or PARTS:
            show(name, PARTS[name](arguments.folder))


if __name__ == "__main__":
    main()
