from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import svmea_core as svmea
from svmea_core.data.tariff.prices import Price, Tariff
from svmea_core.errors import InputError
from svmea_core.evaluation.metrics import estimate
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.panels.staged.charging import stage_prices
from svmea_core.panels.staged.nested import stage_records
from svmea_core.panels.staged.protocol import follow
from svmea_core.panels.staged.search import ProtocolSearch
from svmea_core.panels.staged.settings import StagingSettings
from svmea_core.study.steps.protocols import STAGED
from svmea_core.views.panels.protocols import gain_sentence
from svmea_core.work import finish

TARIFF = Tariff(
    {
        "age": Price(100, status="always"),
        "tsh": Price(2000, "blood"),
        "t4": Price(1200, "blood"),
        "t4u": Price(900, "blood"),
        "fti": Price(0, needs=("t4", "t4u")),
        "scan": Price(0, "imaging"),
        "uptake": Price(0, "imaging"),
        "hb": Price(600, "blood", bundle="count"),
        "wbc": Price(600, "blood", bundle="count"),
    },
    {"blood": 210, "imaging": 9000},
)
CHEAP_AND_DEAR = Tariff({"cheap": Price(100), "dear": Price(10_000)})


def prices(stages, new_visits):
    return stage_prices(TARIFF, [TARIFF.items(names) for names in stages], new_visits)


def study_of(columns, labels, tariff=CHEAP_AND_DEAR):
    frame = pd.DataFrame({**columns, "diagnosis": np.where(labels, "ill", "well")}).round(3)
    settings = svmea.Settings(effort="quick")
    study = svmea.new_study(
        frame, target="diagnosis", positive="ill", costs=tariff, settings=settings
    )
    return study.run(STAGED)


def with_settings(study, **changes):
    return replace(study, settings=replace(study.settings, **changes)).run(STAGED)


def on_inner_rows(protocol):
    stages = protocol.stages
    count = len(stages[0].model.inner.labels)
    return follow(stages, count, lambda index, rows: stages[index].model.inner.probabilities[rows])


@pytest.fixture(scope="module")
def screening():
    """A rare disease in more rows than the inner sample holds. A cheap test clears most people."""
    rng = np.random.default_rng(0)
    ill = rng.random(4500) < 0.1
    cheap, dear = rng.normal(size=(2, 4500)) + np.outer([3, 3], ill)
    return study_of({"cheap": cheap, "dear": dear}, ill)


@given(st.lists(st.lists(st.sampled_from(list(TARIFF.prices)), min_size=1), min_size=1, max_size=3))
def test_with_fees_paid_once_each_running_total_is_the_price_of_one_panel(stages):
    so_far = [[name for stage in stages[: n + 1] for name in stage] for n in range(len(stages))]
    assert np.cumsum(prices(stages, False)).tolist() == [TARIFF.cost(each) for each in so_far]


def test_a_new_visit_pays_a_fee_again_only_for_a_new_test():
    stages = [["tsh"], ["tsh", "fti"], ["tsh", "t4", "scan"]]
    assert prices(stages, False) == [100 + 2000 + 210, 1200 + 900, 9000]
    assert prices(stages, True) == [100 + 2000 + 210, 1200 + 900 + 210, 9000]


def test_a_bundle_is_paid_once_even_with_new_visits():
    assert prices([["hb"], ["hb", "wbc"], ["wbc", "tsh"]], True) == [910, 0, 2210]
    assert prices([["scan"], ["uptake"]], True) == [9100, 0]


@pytest.mark.parametrize("new_visits", [False, True])
def test_planned_shares_and_costs_are_those_of_walking_patients_through(heart_study, new_visits):
    settings = StagingSettings(new_visits=new_visits)
    front = heart_study[svmea.FRONT].front
    search = ProtocolSearch(front, 0, heart_study.tariff, settings, OperatingPoint())
    plans = finish(search.plans())
    assert set(plans["length"]) == {1, 2, 3}
    for plan in plans[:: len(plans) // 60]:
        protocol = search.build(plan)
        stopped = on_inner_rows(protocol).stages
        assert np.bincount(stopped, minlength=3) / len(stopped) == pytest.approx(plan["shares"])
        assert protocol.running_costs[stopped].mean() == pytest.approx(plan["cost"], abs=0.51)
        assert all(protocol.added(index) for index in range(plan["length"]))


def test_staging_finds_a_real_saving_and_plans_it_at_the_true_prevalence(screening):
    offer, panel = screening[STAGED].recommended, svmea.picked(screening)
    assert offer.protocol.added_names(0) == ("cheap",)
    assert offer.cost < 0.6 * panel.cost
    ours, theirs = (
        estimate(each, "balanced_accuracy") for each in (offer.held_out, panel.validated.held_out)
    )
    assert ours.value > theirs.value - 0.02
    assert gain_sentence(screening).startswith("Staging saves")
    stopped = on_inner_rows(offer.protocol).stages
    paid, model = offer.protocol.running_costs[stopped], offer.protocol.stages[0].model
    by_class = [paid[model.inner.labels == label].mean() for label in (0, 1)]
    assert offer.planned_cost == pytest.approx(model.priors @ by_class, abs=0.51)
    assert offer.planned_cost != pytest.approx(paid.mean(), abs=50)
    everyone = model.probabilities(model.values_of(screening.cohort))
    onward = (everyone < offer.protocol.stages[0].cutoffs).all(axis=1).mean()
    assert offer.planned_cost == pytest.approx(100 + 10_000 * onward, rel=0.05)


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_a_required_rate_holds_for_the_whole_protocol(screening, aim):
    study = with_settings(screening, operating=OperatingPoint(aim, 0.95))
    staged = [offer for offer in study[STAGED].offers if offer.staged]
    assert staged
    for offer in staged:
        model = offer.protocol.stages[-1].model
        ill = model.inner.labels == model.positive
        right = on_inner_rows(offer.protocol).predictions == model.inner.labels
        assert right[ill if aim == "sensitivity" else ~ill].mean() >= 0.948
        assert estimate(offer.held_out, aim).value > 0.92


def test_a_useless_cheap_test_gains_nothing_and_the_page_says_so():
    rng = np.random.default_rng(1)
    ill = rng.random(300) < 0.5
    study = study_of({"cheap": rng.normal(size=300), "dear": rng.normal(size=300) + 3 * ill}, ill)
    offer, panel = study[STAGED].recommended, svmea.picked(study)
    assert not offer.staged
    assert offer.cost == panel.cost
    assert (offer.held_out.predictions == panel.validated.held_out.predictions).all()
    assert gain_sentence(study).startswith("Staging gains nothing")


def test_on_noise_the_stages_own_record_is_fooled_and_the_reported_one_is_not():
    own, reported = [], []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        columns = {f"x{index}": rng.normal(size=80) for index in range(25)}
        offers = study_of(columns, np.arange(80) % 2 == 0, Tariff())[STAGED].offers
        own += [estimate(offer.own, "accuracy").value for offer in offers]
        reported += [estimate(offer.held_out, "accuracy").value for offer in offers]
    assert np.mean(own) > 0.58
    assert np.mean(reported) < 0.56


def test_a_one_stage_protocol_has_its_panels_record(heart_study):
    panels = {panel.names: panel for panel in svmea.offered_panels(heart_study)}
    fixed = [offer for offer in heart_study.run(STAGED)[STAGED].offers if not offer.staged]
    assert fixed
    for offer in fixed:
        theirs = panels[offer.protocol.added_names(0)].validated.held_out
        assert offer.held_out.probabilities == pytest.approx(theirs.probabilities)


def test_the_limit_on_stages_holds(heart_study):
    study = with_settings(heart_study, staging=StagingSettings(most_stages=2))
    assert max(len(offer.protocol.stages) for offer in study[STAGED].offers) == 2
    assert max(offer.stopped.max() for offer in study[STAGED].offers) == 1
    with pytest.raises(InputError, match="2 or 3"):
        StagingSettings(most_stages=4)


def test_the_result_does_not_depend_on_the_workers(heart_study):
    without = replace(heart_study, results=[r for r in heart_study.results if r.step != "staged"])
    runs = []
    for jobs in (1, 2):
        with svmea.workers(jobs):
            runs.append(without.run(STAGED)[STAGED].offers)
    for one, two in zip(*runs, strict=True):
        assert (one.stopped == two.stopped).all()
        assert (one.held_out.predictions == two.held_out.predictions).all()


def test_a_protocols_cost_is_that_of_its_own_stages(heart_study, screening):
    for study in (heart_study, screening):
        for offer in study[STAGED].offers:
            protocol, shares = offer.protocol, [record.share for record in stage_records(offer)]
            assert offer.cost == pytest.approx(protocol.running_costs @ shares, abs=0.51)
            assert protocol.stages[0].price <= offer.cost <= protocol.worst_cost
    offer = screening[STAGED].recommended
    paid = svmea.predict_staged(screening, screening.data.table)["cost"].mean()
    assert offer.cost / 100 == pytest.approx(paid, abs=0.01)
