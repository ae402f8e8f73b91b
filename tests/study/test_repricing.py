from dataclasses import replace

import pytest

import svmea_core as svmea
from svmea_core.panels.scoring import Scorer
from svmea_core.study.steps.front import pareto_panels


@pytest.fixture
def repriced(heart_study):
    """The thallium scan becomes nearly free, and fluoroscopy is withdrawn."""
    tariff = heart_study.tariff
    prices = tariff.prices | {
        "Thallium scan": svmea.Price(50),
        "Vessels on fluoroscopy": svmea.Price(None, status="unavailable"),
    }
    return replace(heart_study, tariff=replace(tariff, prices=prices))


def test_scored_panels_are_ranked_at_the_new_prices(repriced):
    front = pareto_panels(repriced)
    costs = [repriced.tariff.cost(panel.names) for panel in front.panels]
    assert costs == sorted(costs) == front.snapshot.costs[front.snapshot.front].tolist()
    assert front.panels[0].names == ("Thallium scan",)
    assert pareto_panels(replace(repriced, settings=svmea.Settings(seed=3))) is None


def test_a_new_search_reuses_the_scores_and_finds_what_a_fresh_one_does(heart_study, monkeypatch):
    scored, score = [], Scorer.__call__
    monkeypatch.setattr(
        Scorer, "__call__", lambda s, batch: scored.append(len(batch)) or score(s, batch)
    )
    fees = dict.fromkeys(heart_study.tariff.fees, 500)
    edited = replace(heart_study, tariff=replace(heart_study.tariff, fees=fees))
    reused = edited.run(svmea.FRONT)
    with_reuse = sum(scored)
    scored.clear()
    without_front = tuple(result for result in edited.results if result.step != "front")
    fresh = replace(edited, results=without_front).run(svmea.FRONT)
    assert with_reuse < 0.9 * sum(scored)
    assert svmea.summarise(reused)["panels"] == svmea.summarise(fresh)["panels"]


def test_searching_on_the_count_still_prices_the_panels(heart_study):
    settings = replace(heart_study.settings, count_attributes=True)
    study = replace(heart_study, settings=settings).run(svmea.FRONT)
    sizes = [len(panel.names) for panel in svmea.offered_panels(study)]
    assert sizes == sorted(set(sizes))
    assert svmea.picked(study).cost == study.tariff.cost(svmea.picked(study).names)


def test_a_price_edit_keeps_the_pick_and_its_prototypes(heart_study):
    fees = dict.fromkeys(heart_study.tariff.fees, 500)
    edited = replace(heart_study, tariff=replace(heart_study.tariff, fees=fees))
    before, after = svmea.picked(heart_study), svmea.picked(edited)
    assert edited.cause(svmea.FRONT) == "the prices"
    assert (after.names, after.score) == (before.names, before.score)
    assert after.cost == edited.tariff.cost(before.names) != before.cost
    assert edited[svmea.PROTOTYPES] is heart_study[svmea.PROTOTYPES]
