from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import svmea_core as svmea
from svmea_core.study.steps.front import pareto_panels


@pytest.mark.parametrize("page", ["svm", "panels"])
def test_without_a_table_the_page_offers_the_data_step(open_page, page):
    assert "needs a table" in open_page(page).words


def test_training_shows_the_held_out_scores(open_page, iris_study):
    app = open_page("svm", replace(iris_study, results=())).press("Train the SVM")
    held_out = iris_study[svmea.SVM].held_out
    shown = {metric.label: metric.value for metric in app.metric}
    assert shown["Accuracy"] == f"{(held_out.predictions == held_out.labels).mean():.1%}"
    about = {"Sensitivity for Virginica", "Specificity for Virginica"}
    assert set(shown) == {"Balanced accuracy", "Accuracy", "AUC", *about}


def test_a_changed_setting_hides_the_old_scores(open_page, heart_study):
    app = open_page("svm", heart_study)
    app.session_state["expert"] = True
    app.run()
    next(box for box in app.selectbox if box.label == "What to aim for").set_value("auc").run()
    assert not app.metric
    assert "bring it up to date" in app.words


def test_every_control_shows_the_pick_however_it_was_made(open_page, heart_study):
    app, offered = open_page("panels", heart_study), svmea.offered_panels(heart_study)
    budget = offered[2].cost / 100 + 0.5
    app.field("budget").set_value(budget).run()
    assert app.study.pick == offered[2].names
    assert app.field("budget").value == budget
    assert app.field("panel").index == 2
    assert app.tables[0]["Price"].iloc[-1] == heart_study.tariff.show(offered[2].cost)
    app.field("budget").set_value(0.5).run()
    assert "No panel fits" in app.words
    app.field("panel").select_index(0).run()
    assert app.field("budget").value == offered[0].cost / 100
    assert app.field("orders").value == list(offered[0].names)
    assert "Panel 1 reaches" in app.words
    assert "Panel 1 reaches" in open_page("svm", app.study).words
    assert svmea.picked(app.press("Use the recommendation").study).recommended


def test_a_changed_panel_is_tested_at_once_and_one_begun_afresh_has_its_own_record(
    open_page, heart_study
):
    app, advised = open_page("panels", heart_study), svmea.picked(heart_study)
    app.field("orders").unselect("Thallium scan").run().finish_job()
    changed = svmea.picked(app.study)
    assert set(advised.names) - set(changed.names) == {"Thallium scan"}
    assert all("Thallium scan" not in model.names for model in changed.nested.fold_models)
    assert f"Your panel reaches {changed.score.value:.1%}" in app.words
    assert app.tables[0]["Price"].iloc[-1] == heart_study.tariff.show(changed.cost)
    app.field("orders").set_value([]).run()
    app.field("orders").select("Resting ECG").run().finish_job()
    assert (svmea.picked(app.study).names, svmea.picked(app.study).nested) == (
        ("Resting ECG",),
        None,
    )


def test_any_point_of_the_pareto_set_can_be_picked(open_page, heart_study):
    app, points = open_page("panels", heart_study), pareto_panels(heart_study).panels
    tiers = {panel.names for panel in svmea.offered_panels(heart_study)}
    index = next(index for index, point in enumerate(points) if point.names not in tiers)
    app.session_state["fold The full Pareto set"] = True
    app.run().field("pareto point").set_value(index).run().finish_job()
    assert svmea.picked(app.study).names == points[index].names
    assert svmea.picked(app.study).nested


def test_bundles_are_orders_and_a_rare_test_is_counted(open_page):
    rng, ill = np.random.default_rng(0), np.arange(200) % 2
    frame = pd.DataFrame(rng.normal(ill[:, None], 1, (200, 4)), columns=["Hb", "WBC", "CRP", "TnI"])
    frame.loc[40:, "TnI"] = np.nan
    count = svmea.Price(600, bundle="Blood count")
    tariff = svmea.Tariff(
        {"Hb": count, "WBC": count, "CRP": svmea.Price(900), "TnI": svmea.Price(4000)}
    )
    frame["diagnosis"] = np.where(ill, "ill", "well")
    study = svmea.new_study(frame, costs=tariff, settings=svmea.Settings(effort="quick"))
    app = open_page("panels", study.run(svmea.FRONT))
    assert "Only 40 of 200 patients had “TnI”. That is too few to recommend it" in app.words
    assert app.field("orders").value == ["CRP", "Blood count"]
    assert app.tables[0]["The bill"].iloc[-1] == "Total, 2 orders, 3 values"
    assert app.tables[0]["Folds that chose it"].tolist() == ["10 of 10", "10 of 10", ""]
    app.field("orders").select("TnI").run().finish_job()
    assert "TnI (40 of 200 patients had it)" in app.tables[0]["The bill"].tolist()


def test_new_prices_show_a_provisional_front_until_the_search_is_repeated(open_page, heart_study):
    fees = dict.fromkeys(heart_study.tariff.fees, 500)
    app = open_page("panels", replace(heart_study, tariff=replace(heart_study.tariff, fees=fees)))
    assert "Provisional front" in app.words
    assert "Provisional" not in app.press("Search at the new prices").words
    assert "reaches" in app.words


@pytest.mark.parametrize("page", ["svm", "panels", "evidence", "report"])
def test_a_suspected_leak_is_named_wherever_the_figures_are_shown(open_page, heart_study, page):
    data = heart_study.data
    choices = replace(data.choices, suspects={"Thallium scan": "it is nearly always right"})
    app = open_page(page, replace(heart_study, data=replace(data, choices=choices))).finish_job()
    assert "“Thallium scan” may give the diagnosis away" in app.words
