import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import svmea_core as svmea
from svmea_core.prototypes.card.stages import decides
from svmea_core.study.steps.card import STAGE_CARDS
from svmea_core.study.steps.protocols import with_protocol
from svmea_core.views.explanation.sheets import cautions, panel_sheet


def by_hand(card, patient, column=None):
    """The documented rule, from the JSON alone."""
    total = card["start"][column] if column else 0
    for line in card["lines"]:
        value, points = patient[line["attribute"]], 0
        if pd.isna(value):
            points = line["if_missing"]
        elif value == line["is"] if "is" in line else value >= line["from"]:
            points = line["points"]
        total += points[column] if column and points else points
    return total


def awkward(study, card):
    """Patients at and just under each threshold, with gaps and with unknown categories."""
    rng, frame = np.random.default_rng(0), study.data.table.frame.astype(object)
    frame = frame.sample(140, random_state=0, ignore_index=True)
    for line in card["lines"]:
        odd = ["Never seen"] if "is" in line else [line["from"], line["from"] - 1e-9]
        for value in (*odd, None):
            frame.loc[rng.random(len(frame)) < 0.08, line["attribute"]] = value
    return frame


def test_the_json_adds_up_to_the_points_of_predict(command, heart_study, heart_file, tmp_path):
    card = json.loads(command("card", heart_file, "--json").out)
    patients = awkward(heart_study, card)
    patients.to_csv(tmp_path / "new.csv", index=False)
    scored = pd.read_csv(io.StringIO(command("predict", heart_file, tmp_path / "new.csv").out))
    totals = np.array([by_hand(card, patient) for _, patient in patients.iterrows()])
    assert scored["card_points"].tolist() == totals.tolist()
    assert ((scored["card_prediction"] == card["disease"]) == (totals >= card["cutoff"])).all()
    assert card["cutoff"] in totals
    assert any("is" in line and line["if_missing"] for line in card["lines"])


def test_with_more_classes_the_first_highest_column_wins(iris_study):
    card = json.loads(json.dumps(svmea.summarise_card(iris_study)))
    patients = awkward(iris_study, card)
    scored = svmea.predict(iris_study, patients).dropna(subset="prediction")
    for row, result in scored.iterrows():
        totals = {name: by_hand(card, patients.loc[row], name) for name in card["start"]}
        assert totals == {name: result[f"card_points_{name}"] for name in totals}
        assert result["card_prediction"] == max(totals, key=totals.get)
        assert result["card_points"] == max(totals.values())


def test_the_file_is_small_and_replaces_only_a_card(command, heart_file, tmp_path):
    out = tmp_path / "card.html"
    for _ in range(2):
        assert command("card", heart_file, "--out", out).code == 0
    page = out.read_text(encoding="utf-8")
    assert len(page) < 40_000
    assert all(said in page for said in ("research tool", "270 patients", "agreement with the SVM"))
    out.write_text("<p>Minutes</p>")
    assert "is not a card" in command("card", heart_file, "--out", out).code
    assert "or more means “Heart disease”" in command("card", heart_file).out


def test_a_card_holds_no_single_patients_value_or_category():
    rng, ill = np.random.default_rng(0), np.arange(120) % 2
    frame = pd.DataFrame({"marker": rng.normal(50 + 9 * ill, 6).round(3), "Diagnosis": ill})
    frame["site"] = np.where(rng.random(120) < 0.2 + 0.6 * ill, "lung", "skin")
    frame.loc[[1, 3], ["marker", "site"]] = 987.654, "pineal"
    study = svmea.new_study(frame, target="Diagnosis", settings=svmea.Settings(effort="quick"))
    page = svmea.card_html(study)
    assert "lung" in page
    assert not [
        cell for cell in ("pineal", "987", *map("{:.3f}".format, frame["marker"])) if cell in page
    ]


def test_a_card_that_cannot_follow_the_svm_says_so(heart_study):
    sheet = panel_sheet(heart_study)
    record, svm = sheet.record, sheet.record.svm
    assert cautions(replace(sheet, record=replace(record, held_out=svm))) == []
    astray = replace(svm, predictions=svm.predictions ^ (np.arange(270) % 5 == 0))
    (said,) = cautions(replace(sheet, record=replace(record, held_out=astray)))
    assert "cannot follow the SVM closely: they disagree on 20%" in said


def test_the_stages_cards_follow_the_protocol(heart_study):
    offer = next(offer for offer in reversed(heart_study[svmea.STAGED].offers) if offer.staged)
    study = with_protocol(heart_study, offer).run(STAGE_CARDS)
    frame, stages = study.data.table.frame, svmea.summarise_card(study, staged=True)["stages"]

    def followed(patient):
        for number, card in enumerate(stages, 1):
            total = by_hand(card, patient)
            ends = [(-np.inf if b["from"] is None else b["from"]) for b in card["bands"]]
            band = card["bands"][np.searchsorted(ends, total, "right") - 1]
            if band["decides"]:
                return number, band["prediction"]
        pytest.fail("The last stage decides everyone.")

    numbers, calls = map(np.array, zip(*(followed(p) for _, p in frame.iterrows()), strict=True))
    scored, first = svmea.predict_staged(study, frame), study[STAGE_CARDS].stages[0]
    assert (calls == scored["prediction"]).mean() > 0.9
    assert (numbers == scored["stage"]).mean() > 0.8
    card = first.validated.card
    totals = card.totals(study.cohort.select(card.names).values)
    assert np.array_equal(numbers == 1, decides(card, first.sure, totals))


def test_a_study_of_the_first_release_gets_cards_from_its_own_prototypes():
    study = svmea.open_study(Path(__file__).parents[1] / "study/fixtures/0.1.0/clinic.svmea")
    offer = next(offer for offer in reversed(study[svmea.STAGED].offers) if offer.staged)
    carded = with_protocol(study, offer).run(svmea.CARD, STAGE_CARDS)
    assert carded[svmea.PROTOTYPES] is study[svmea.PROTOTYPES]
    assert carded[svmea.CARD].agreement.value > 0.85
    assert len(carded[STAGE_CARDS].stages) == len(offer.protocol.stages)
