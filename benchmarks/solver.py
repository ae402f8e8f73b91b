"""One cross-validated candidate on one core, beside scikit-learn's SVC.

The candidates are a random sample of those that the default search tried on each table, with its
rows, folds and class weights. When scikit-learn-intelex is installed, the peer on each table is the
faster of its SVC and scikit-learn's.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scale import Timing
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from svmea_core import new_study
from svmea_core.panels.pareto import search_panels
from svmea_core.panels.scoring import masks_of, tunings_of
from svmea_core.panels.settings import EFFORTS
from svmea_core.panels.space import SearchSpace
from svmea_core.svm.fitting import Training
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

SETS = (
    *("statlog_heart", "pima_diabetes", "sonar", "german_credit_numeric", "spambase"),
    *("australian_credit", "ionosphere", "breast_cancer_wisconsin"),
)
SAMPLE = 60

Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]  # columns, Cs and gammas


def tried(folder: Path, name: str) -> tuple[Training, Candidates]:
    costs, effort = folder / f"{name}.costs.csv", EFFORTS["standard"]
    study = new_study(folder / f"{name}.csv", costs=costs if costs.exists() else None)
    space = SearchSpace.of(study.cohort.in_order(), study.tariff, Recipe(), effort.rows)
    scored, training = finish(search_panels(space, effort.candidates, 0)), space.scorer.training
    genomes = np.random.default_rng(0).permutation(scored.genomes)[:SAMPLE]
    columns = masks_of(genomes)[:, training.encoder.owners]
    log_c, log_gamma = tunings_of(genomes).astype(float).T
    return training, (columns, 2**log_c, training.gammas(columns, log_gamma))


def peers() -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {"scikit-learn": SVC}
    if find_spec("sklearnex"):
        from sklearnex.svm import SVC as IntelSVC

        found["intelex"] = partial(IntelSVC, n_jobs=1)
    return found


def peer_decisions(
    make: Callable[..., Any], training: Training, *candidates: np.ndarray
) -> np.ndarray:
    labels, weights = training.cohort.labels, dict(enumerate(training.class_weights))
    values = np.empty((len(candidates[0]), len(labels)))
    for row, mask, C, gamma in zip(values, *candidates, strict=True):
        X = training.X[:, mask]
        for held in np.unique(training.folds)[:, None] == training.folds:
            model = make(C=C, gamma=gamma, class_weight=weights).fit(X[~held], labels[~held])
            row[held] = model.decision_function(X[held])
    return values


def timed(decide: Callable[..., np.ndarray], candidates: Candidates) -> tuple[float, np.ndarray]:
    """CPU seconds per candidate, after one to warm up, and the decision values."""
    decide(*(part[:1] for part in candidates))
    start = time.process_time()
    values = decide(*candidates)
    return (time.process_time() - start) / len(values), values


def speed(folder: Path) -> list[Timing | str]:
    with threadpool_limits(1):  # idle BLAS threads spin, which would count as the solver's time
        return list(_timings(folder))


def _timings(folder: Path) -> Iterator[Timing | str]:
    agreements = []
    for name in SETS:
        training, candidates = tried(folder, name)
        seconds, values = timed(training.validator.decisions, candidates)
        theirs = {
            peer: timed(partial(peer_decisions, make, training), candidates)
            for peer, make in peers().items()
        }
        fastest = min(theirs, key=lambda peer: theirs[peer][0])
        agreements.append(np.mean((values[..., 0] > 0) == (theirs["scikit-learn"][1] > 0)))
        yield f"One candidate, {name}", fastest, theirs[fastest][0], seconds
    yield f"The lowest share of held-out predictions equal to SVC's was {min(agreements):.3%}."
