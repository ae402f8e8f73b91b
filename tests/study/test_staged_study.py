import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import svmea_core as svmea
from svmea_core.data.tariff.prices import Price, Tariff
from svmea_core.errors import InputError
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.study.predicting import predict_staged
from svmea_core.study.steps.protocols import (
    STAGED,
    picked_protocol,
    protocol_within,
    with_protocol,
)
from svmea_core.study.storage.file import read_study, study_bytes
from svmea_core.views.panels.protocol_card import card_page
from svmea_core.views.panels.protocols import drawn_protocols, protocol_chart, protocol_traces
from svmea_core.views.panels.summary import staged_summary
from svmea_core.views.words import percent


def longest(study):
    study = study.run(STAGED)
    offers = study[STAGED].offers
    return with_protocol(study, max(offers, key=lambda o: (len(o.protocol.stages), o.cost)))


@pytest.fixture(scope="module")
def study(heart_study):
    return longest(heart_study)


@pytest.fixture(scope="module")
def patients(study):
    return study.data.table.frame.astype(object)


@pytest.fixture(scope="module")
def scored(study, patients):
    return predict_staged(study, patients)


@pytest.mark.parametrize("prevalence", [0.05, 0.8])
def test_at_a_stated_prevalence_the_record_is_of_the_protocol_that_diagnoses(
    heart_study, patients, prevalence
):
    study = longest(svmea.with_evidence(heart_study, prevalence=prevalence))
    offer, scored = picked_protocol(study), predict_staged(study, patients)
    assert offer.staged
    assert offer.cost == pytest.approx(100 * scored["cost"].mean(), abs=1)
    positive = study.cohort.positive
    called = scored["prediction"] == study.cohort.classes[positive]
    assert (offer.own.predictions == positive).mean() == pytest.approx(called.mean(), abs=0.06)
    assert offer.own.risks.mean() == pytest.approx(offer.own.ill.mean(), abs=0.04)


@pytest.mark.parametrize("poison", [None, 1e6, "see notes"])
def test_no_value_from_a_stage_not_reached_is_used(study, patients, scored, poison):
    protocol, spoilt = picked_protocol(study).protocol, patients.copy()
    assert set(scored["stage"]) == {1, 2, 3}
    for index in (1, 2):
        spoilt.loc[scored["stage"] <= index, list(protocol.added_names(index))] = poison
    pd.testing.assert_frame_equal(predict_staged(study, spoilt), scored)


def test_an_absent_value_names_the_test_to_order(study, patients, scored):
    protocol = picked_protocol(study).protocol
    first = predict_staged(study, patients[list(protocol.added_names(0))])
    early = scored["stage"] == 1
    pd.testing.assert_frame_equal(first[early], scored[early].drop(columns="Diagnosis"))
    waiting = first[~early]
    assert waiting.filter(regex="^pr").isna().all(axis=None)
    assert set(waiting["stage"]) == {2}
    assert set(waiting["order_next"]) == {"; ".join(protocol.added_names(1))}
    name, gap = protocol.added_names(0)[0], patients.copy()
    gap.loc[0, name] = None
    assert predict_staged(study, gap).loc[0, ["stage", "order_next"]].tolist() == [1, name]


def test_a_patient_with_no_values_keeps_their_row(study, patients, scored):
    gap = patients.copy()
    gap.loc[1] = None
    again = predict_staged(study, gap)
    assert again.loc[1, "order_next"] == "; ".join(picked_protocol(study).protocol.added_names(0))
    pd.testing.assert_frame_equal(again.drop(1), scored.drop(1))


def test_each_patient_pays_the_tariff_for_the_tests_taken(study, scored):
    stages = picked_protocol(study).protocol.stages
    for number, costs in scored.groupby("stage")["cost"]:
        names = [name for stage in stages[:number] for name in stage.model.names]
        assert set(costs) == {study.tariff.cost(names) / 100}


@pytest.mark.parametrize(
    "point", [None, OperatingPoint("cost", missed_case=5), OperatingPoint("sensitivity", 0.9)]
)
def test_labels_follow_the_probability_and_the_cut_offs_on_show(study, patients, point):
    study = longest(replace(study, settings=replace(study.settings, operating=point)))
    *early, last = picked_protocol(study).protocol.stages
    scored, positive = predict_staged(study, patients), study.cohort.positive
    disease = study.cohort.classes[positive]
    risk, ill = scored[f"probability_{disease}"], scored["prediction"] == disease
    for number, stage in enumerate(early, 1):
        here = scored["stage"] == number
        assert (risk[here & ill] >= stage.cutoffs[positive]).all()
        assert (risk[here & ~ill] <= 1 - stage.cutoffs[1 - positive]).all()
    here = scored["stage"] == len(early) + 1
    assert here.any()
    assert (ill == (risk > last.model.thresholds[positive]))[here].all()
    if point and point.aim == "cost":
        assert last.model.thresholds[positive] == pytest.approx(1 / 6)


def test_three_classes(iris_study):
    study = longest(iris_study)
    scored = predict_staged(study, study.data.table)
    assert scored["stage"].nunique() > 1
    assert (
        scored["prediction"] == np.array(study.cohort.classes)[study.cohort.labels]
    ).mean() > 0.9


def test_a_budget_caps_the_mean_cost(study):
    for budget in (100, 2_000, 10_000):
        offer = picked_protocol(protocol_within(study, budget))
        assert max(offer.cost, offer.planned_cost) <= budget
    best = max(study[STAGED].offers, key=lambda offer: offer.search_score)
    assert picked_protocol(protocol_within(study, 10**6)) is best
    with pytest.raises(InputError, match="No protocol fits"):
        protocol_within(study, 50)


def test_a_pick_keeps_the_result_and_a_new_visit_rule_does_not(study):
    assert picked_protocol(with_protocol(study, None)).recommended
    staging = replace(study.settings.staging, new_visits=True)
    assert study.out_of_date(STAGED) is False
    assert replace(study, settings=replace(study.settings, staging=staging)).out_of_date(STAGED)


def test_the_result_survives_the_study_file_and_the_summary_is_plain_json(study):
    back = read_study(io.BytesIO(study_bytes(study)), "study")[STAGED]
    assert [offer.cost for offer in back.offers] == [offer.cost for offer in study[STAGED].offers]
    protocols = json.loads(json.dumps(staged_summary(study), allow_nan=False))["protocols"]
    assert sum(protocol["recommended"] for protocol in protocols) == 1
    for protocol in protocols:
        assert sum(stage["share"] for stage in protocol["stages"]) == pytest.approx(1)
        assert sum(s["price"] for s in protocol["stages"]) == pytest.approx(protocol["worst_cost"])


def test_users_text_stays_text_on_the_card_and_the_chart():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 6
    frame = pd.DataFrame(
        {
            "<i>cheap": labels.clip(0, 3) + rng.normal(0, 0.2, 300),
            "<i>dear": labels + rng.normal(0, 0.2, 300),
            "<i>kind": [f"<i>{label}" for label in labels],
        }
    )
    tariff = Tariff({"<i>cheap": Price(100), "<i>dear": Price(900, "<i>lab")}, {"<i>lab": 50})
    settings = svmea.Settings(effort="quick")
    study = longest(svmea.new_study(frame, target="<i>kind", costs=tariff, settings=settings))
    card = card_page(study, picked_protocol(study))
    assert "<i>" not in card
    assert all(f"&lt;i&gt;{word}" in card for word in ("cheap", "dear", "kind", "lab", "5"))
    (trace,) = protocol_traces(study, drawn_protocols(study))
    assert "&lt;i&gt;cheap" in trace.hovertext[-1]
    assert len(protocol_chart(study).data) == 2


def test_cut_offs_near_certainty_keep_their_digits():
    assert [percent(p) for p in (0.5, 0.00046, 0.9975)] == ["50.0%", "0.046%", "99.75%"]
