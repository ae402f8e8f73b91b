from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import svmea_core as svmea
from svmea_core.data.cohort import Attribute
from svmea_core.data.examples import load_example
from svmea_core.data.names import without_unit
from svmea_core.explain.counterfactual import counterfactual, is_fixed
from svmea_core.explain.flags import flag, shifted_columns, training_ranges
from svmea_core.explain.notes import reason_texts
from svmea_core.prototypes.model import Scale
from svmea_core.study.patient import explainer
from svmea_core.svm.fitting import fit_model
from svmea_core.svm.recipe import Recipe
from svmea_core.views.blocks import Caution
from svmea_core.views.explanation import patient as wording
from svmea_core.views.explanation import reasons

PIMA = load_example("pima")[0].cohort
GLUCOSE, BMI = 1, 5


@pytest.mark.parametrize("example", ["pima", "heart", "iris"])
def test_a_counterfactual_flips_the_svm_with_plausible_values_only(example):
    cohort = load_example(example)[0].cohort
    svm, ranges = fit_model(cohort, Recipe(), 1, -2), training_ranges(cohort)
    free = [j for j, name in enumerate(cohort.names) if not is_fixed(name)]
    for patient in cohort.values[:: len(cohort) // 6]:
        flip = counterfactual(svm, ranges, patient, free)
        assert svm.predict(flip.values[None])[0] == flip.label != svm.predict(patient[None])[0]
        assert set(flip.changed) <= set(free)
        kept = np.delete([patient, flip.values], flip.changed, axis=1)
        np.testing.assert_array_equal(*kept)
        for j in flip.changed:
            value = flip.values[j]
            assert np.nanmin(cohort.values[:, j]) <= value <= np.nanmax(cohort.values[:, j])
            assert value == round(value, cohort.attributes[j].decimals)
            undone = np.where(np.arange(len(patient)) == j, patient, flip.values)
            assert svm.predict(undone[None])[0] != flip.label


def test_a_counterfactual_is_as_small_as_trying_every_value_finds():
    cohort = PIMA.select([PIMA.names[GLUCOSE], PIMA.names[BMI]])
    svm, ranges = fit_model(cohort, Recipe(), 1, -2), training_ranges(cohort)
    steps = [
        np.arange(ranges.low[j], ranges.high[j] + 1e-9, step) for j, step in enumerate((1, 0.1))
    ]
    grid = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2).round(1)
    answers, scale = svm.predict(grid), Scale(svm.attributes, svm.encoder)
    for patient in cohort.values[:9]:
        others = grid[answers != svm.predict(patient[None])]
        counts = (others != patient).sum(axis=1)
        flip = counterfactual(svm, ranges, patient, [0, 1])
        places = scale.places(np.vstack([patient, flip.values, others[counts == counts.min()]]))
        found, *possible = np.abs(places[1:] - places[0]).sum(axis=1)
        assert len(flip.changed) == counts.min()
        assert found <= min(possible) + 0.01


def test_no_counterfactual_is_invented_when_nothing_may_change(heart_study):
    source = explainer(heart_study)
    case = source.examine(source.cohort.values[0])
    assert case.flip(source.svm.names) is None
    assert "No plausible change" in wording.flip_sentence(case, None)


def test_fixed_attributes_are_known_by_whole_words():
    fixed = ["Age (years)", "patientAge", "SEX", "age_at_onset", "Pregnancies", "Family history"]
    assert all(map(is_fixed, fixed))
    assert not any(map(is_fixed, ["Stage", "Dosage", "Voltage", "Trace protein", "Glucose"]))


def test_flags_tell_missing_values_from_outliers_and_other_units():
    ranges, values = training_ranges(PIMA), np.tile(PIMA.values[3], (5, 1))
    values[1:, GLUCOSE] = np.nan, 230, 5.4, 2000
    flags = flag(ranges, values)
    assert np.argwhere(flags.imputed).tolist() == [[1, GLUCOSE]]
    assert np.argwhere(flags.outside).tolist() == [[2, GLUCOSE]]
    assert np.argwhere(flags.other_units).tolist() == [[3, GLUCOSE], [4, GLUCOSE]]
    own = flag(ranges, PIMA.values)
    assert not (own.outside | own.other_units | own.unseen).any()


def test_a_whole_column_in_other_units_is_noticed():
    ranges, values = training_ranges(PIMA), PIMA.values[:40].copy()
    assert shifted_columns(ranges, values) == {}
    values[:, BMI] *= 2.2
    assert list(shifted_columns(ranges, values)) == [BMI]


@given(st.floats(1e-4, 0.9999), st.sampled_from([-1, 1]), st.integers(2, 9))
def test_rounding_never_contradicts_the_diagnosis(threshold, side, closeness):
    probability = threshold + side * threshold * (1 - threshold) * 10.0**-closeness
    pair = np.array([[1 - each, each] for each in (probability, threshold)])
    decimals = wording.safe_decimals(*pair)
    shown, bar = (float(wording.percent(each, decimals).strip("% underov")) for each in pair[:, 1])
    assert np.sign(shown - bar) == side


def test_the_pyramid_adds_up_and_a_disagreement_is_said(iris_study):
    source = explainer(iris_study)
    case = source.examine(source.cohort.values[0])
    distances = source.prototypes.distances(case.values[None])[0]
    assert case.shares.sum() == pytest.approx(np.diff(distances[list(case.contest)])[0])
    assert not isinstance(next(reasons.pyramid_view(case)), Caution)
    other = replace(case, probabilities=np.array([0.0, 0.0, 1.0]))
    said = next(reasons.pyramid_view(other))
    assert "SVM says “Virginica” and the nearest prototype “Setosa”" in said.text
    assert reasons.contest_names(other) == ("Setosa", "Virginica")


def test_a_patient_without_values_gets_no_diagnosis(heart_study):
    source = explainer(heart_study)
    assert source.examine(np.full(len(source.ranking), np.nan)) is None


def test_a_model_that_learnt_nothing_is_at_its_threshold():
    values = np.random.default_rng(3).normal(size=(2, 50)).round(2).repeat(2, axis=1)
    frame = pd.DataFrame({"a": values[0], "b": values[1], "Diagnosis": ["ill", "well"] * 50})
    study = svmea.new_study(frame, positive="ill", settings=svmea.Settings(effort="quick"))
    case = explainer(study.run(svmea.SVM, svmea.PROTOTYPES)).examine(values[:, 0])
    assert "is 50.0%, at the threshold of 50.0%" in reasons.diagnosis_sentence(case)
    assert "only prototype" in reasons.pyramid_sentence(case)


def test_reasons_round_a_calculated_value_and_keep_a_typed_one():
    values = np.array([[80 / 1.8**2], [0.1 + 0.2], [0.00123], [1234567], [0], [-56.7]])
    texts = reason_texts([Attribute("x")], values, np.ones(values.shape)).to_pylist()
    assert texts == [f"x = {each}" for each in ("24.6914", 0.3, 0.00123, 1234567, 0, -56.7)]


def test_the_sentence_gives_the_files_reasons_and_what_speaks_against(heart_study):
    source, against = explainer(heart_study), 0
    scored = svmea.predict(heart_study, heart_study.data.table.frame.head(30))
    for values, listed in zip(source.cohort.values, scored["reasons"], strict=False):
        case = source.examine(values)
        _, pro, *con = reasons.diagnosis_sentence(case).split("; ")
        names = [without_unit(name) for name in source.svm.names]
        assert [n for n in names if n in pro] == [n for n in names if n in listed]
        for clause in con:
            assert clause.startswith(names[case.shapley.values.argmin()])
            against += 1
    assert against
