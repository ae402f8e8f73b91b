from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svmea_core.errors import InputError
from svmea_core.explain.notes import DISAGREEMENT, NO_VALUES
from svmea_core.study import scorer
from svmea_core.study.panels import ALL_TESTS
from svmea_core.study.patient import explainer, row_sentence
from svmea_core.study.predicting import panel_scorer, predict
from svmea_core.study.start import load_table
from svmea_core.study.steps.prototypes import PROTOTYPES


@pytest.fixture(scope="module")
def study(heart_study):
    return replace(heart_study, pick=ALL_TESTS).run(PROTOTYPES)


@pytest.fixture
def frame(study):
    return study.data.table.frame.drop(columns="Diagnosis").astype(object)


def test_blocks_change_nothing_and_ids_keep_their_order(study, frame, monkeypatch):
    frame = frame.assign(MRN=10**14 - np.arange(len(frame)), cost="own")
    whole = predict(study, frame)
    monkeypatch.setattr(scorer, "BLOCK_CELLS", 600)
    assert max(map(len, panel_scorer(study).blocks(load_table(frame)))) == 40
    pd.testing.assert_frame_equal(predict(study, frame), whole, rtol=1e-5)
    assert whole["MRN"].astype(str).tolist() == frame["MRN"].astype(str).tolist()
    assert set(whole["input_cost"]) == {"own"}


def test_reasons_are_each_patients_largest_shapley_values(study, frame):
    scored, source = predict(study, frame), explainer(study)
    for row, values in enumerate(source.cohort.values):
        case = source.examine(values)
        agreed, pushes = case.label == case.prototype_label, case.shapley.values
        least = min(0.05 * np.abs(pushes).sum(), np.abs(pushes).max() / 2)
        top = [j for j in np.argsort(-pushes, kind="stable")[:3] if pushes[j] > least]
        cells = [frame[source.cohort.names[j]].iloc[row] for j in top]
        texts = [cell if isinstance(cell, str) else f"{cell:g}" for cell in cells]
        expected = [
            f"{source.cohort.names[j]} = {text}" for j, text in zip(top, texts, strict=True)
        ]
        assert scored["reasons"][row] == "; ".join(expected)
        assert scored["flags"][row] == ("" if agreed else DISAGREEMENT)


def test_each_kind_of_doubt_is_flagged_by_name(study, frame):
    frame = frame.head(6).assign(ID=list("abcdef"))
    frame.loc[0, ["Sex", "Age (years)"]] = None
    frame.loc[1, "Chest pain"] = "Stabbing"
    frame.loc[2, "Age (years)"] = 95
    frame.loc[3, "Cholesterol (mg/dL)"] = 5.2
    frame.iloc[4, :13] = None
    frame.iloc[5, :9] = None
    scored = predict(study, frame)
    assert [text.replace(DISAGREEMENT, "").strip("; ") for text in scored["flags"][:5]] == [
        "Imputed: Age (years), Sex",
        "Unseen category: Chest pain",
        "Out of range: Age (years)",
        "Probably other units: Cholesterol (mg/dL)",
        NO_VALUES,
    ]
    assert scored["flags"][5].endswith("Peak heart rate (bpm) and 3 more")
    assert scored["prediction"].isna().tolist() == [False] * 4 + [True, False]
    assert scored.filter(like="probability").iloc[4].isna().all()
    assert "Sex" not in scored["reasons"][0]
    assert scored["reasons"][4] == ""


def test_a_missing_column_is_refused_by_name(study, frame):
    with pytest.raises(InputError, match="ST slope"):
        predict(study, frame.drop(columns="ST slope"))


def test_a_row_of_the_study_comes_with_a_held_out_answer(study):
    assert "Row 1 is recorded as “Heart disease”. A model that never saw" in row_sentence(study, 0)


def test_ids_that_look_alike_stay_two_patients(study, frame):
    ids = ["ab-1", "AB1", "ab 1"]
    scored = predict(study, frame.head(3).assign(**{"Patient ID": ids}))
    assert scored["Patient ID"].tolist() == ids


def test_two_columns_for_one_test_are_refused(study, frame):
    with pytest.raises(InputError, match="each mean “Sex”"):
        predict(study, frame.rename(columns={"Sex": "sex"}).assign(SEX="Male"))
