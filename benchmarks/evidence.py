"""Are the reported scores, intervals and verdicts true to their word? A simulation.

    python benchmarks/evidence.py [FIRST_SEED]

It needs no data, takes about half an hour on one core, and fails if a target is missed.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import pandas as pd
from simulation import Setting, Trial, run_trial

import svmea_core as svmea
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric
from svmea_core.evaluation.probabilities import calibration
from svmea_core.evidence.verdict import Verdict, find
from svmea_core.study.evidence.verdict import records_of, verdict_on
from svmea_core.study.panels import Panel
from svmea_core.svm.model import Model

TRIALS = {
    Setting(200, 0.5): 150,
    Setting(500, 0.1): 100,
    Setting(500, 0.5): 50,
    Setting(1000, 0.4, measured=0.2): 40,
    Setting(450, 1 / 3, diseases=2): 40,
    Setting(200, 0.5, visits=3): 150,
    Setting(300, 0.3, rule=True): 60,
}
LEAST_POWER = {str(Setting(200, 0.5)): 0.5, str(Setting(500, 0.1)): 0.4}
FIRST_SEED = 2000  # the intervals' constants were chosen on seeds below 200
METRIC: Metric = "balanced_accuracy"
MARGIN = 0.05
METRICS: tuple[Metric, ...] = (METRIC, "sensitivity", "auc")


def covers(figure: Estimate, truth: float) -> bool:
    return figure.low <= truth <= figure.high


def passes_at(verdict: Verdict, records: tuple, margin: float) -> bool:
    terms = replace(verdict.terms, margin=margin)
    finding = find(
        [each.take(verdict.compared.rows) for each in records], verdict.today.held_out, terms
    )
    return replace(verdict, terms=terms, finding=finding).outcome == "not worse"


@lru_cache(4)
def todays_truth(trial: Trial, model: Model | None) -> float:
    """That of the better of today's models, not of the one that stood in."""
    if trial.rule:
        return trial.rules_truth
    models = {model, svmea.all_tests(trial.study).validated.model}
    return max(trial.truth_of(each)[METRIC] for each in models)


def observations(trial: Trial) -> Iterator[dict[str, object]]:
    """One for each panel and protocol. NaN means that it does not bear on the question."""
    study = trial.study
    protocols = [offer for offer in study[svmea.STAGED].offers if offer.staged]
    for candidate in (*svmea.offered_panels(study), *protocols):
        row: dict[str, object] = {"setting": str(trial.setting)}
        if isinstance(candidate, Panel):
            truth, kind = trial.truth_of(candidate.validated.model), "panels"
            record = candidate.validated.held_out
            row |= {m: covers(svmea.estimate(record, m), truth[m]) for m in METRICS}
            if candidate.recommended:
                row["bias"] = candidate.score.value - truth[METRIC]
                row["recommended"] = covers(candidate.score, truth[METRIC])
                row["slope"] = calibration(record).slope.value
        else:
            truth, kind = trial.truth(candidate.protocol.stages), "protocols"
        if verdict := verdict_on(study, candidate):
            loss = todays_truth(trial, verdict.today.model) - truth[METRIC]
            passed = verdict.outcome == "not worse"
            row["paired"] = covers(verdict.test.difference, -loss)
            if loss > MARGIN:
                row[f"false pass, {kind}"] = passed
            if loss > 0.01:  # the hardest case: a margin just short of the true loss
                row[f"false pass at the margin, {kind}"] = passes_at(
                    verdict, records_of(candidate), loss
                )
            else:
                row[f"power, {kind}"] = passed
        yield row


def report(observed: list[dict[str, object]]) -> bool:
    """Print the figures, and say whether every target is met in every setting."""
    rows = pd.DataFrame(observed).set_index("setting").astype(float)
    by = rows.sort_index(axis="columns").groupby("setting", sort=False)
    means, false = by.mean(), rows.filter(like="false pass").columns
    print("Means, %", (100 * means.drop(columns="slope")).T.round(1).to_string(), "", sep="\n")
    print("The number behind each", by.count().T.to_string(), "", sep="\n")
    print("Standard error of the bias", (100 * by["bias"].sem()).round(2).to_string(), sep="\n")
    print("Median calibration slope", by["slope"].median().round(2).to_string(), "", sep="\n")
    targets = {
        "bias within 1 point": (means["bias"].abs() <= 0.01).all(),
        "the recommended panel's coverage at least 93%": (means["recommended"] >= 0.93).all(),
        "every coverage at least 90%": (means[[*METRICS, "paired"]] >= 0.9).all(axis=None),
        "at most 5% false passes": not (means[false] > 0.05).any(axis=None),
        **{
            f"power of {least:.0%} with {setting}": means.loc[setting, "power, panels"] >= least
            for setting, least in LEAST_POWER.items()
        },
    }
    for target, met in targets.items():
        print("met:" if met else "MISSED:", target)
    return all(targets.values())


def main() -> None:
    first = int(sys.argv[1]) if len(sys.argv) > 1 else FIRST_SEED
    observed = [
        row
        for setting, count in TRIALS.items()
        for seed in range(first, first + count)
        for row in observations(run_trial(setting, seed))
    ]
    sys.exit(0 if report(observed) else 1)


if __name__ == "__main__":
    main()
