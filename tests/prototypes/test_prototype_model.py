from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmea_core.data.cohort import Attribute
from svmea_core.data.scaling import fit_encoder
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.views.explanation.prototypes import prototype_names
from svmea_core.views.explanation.thresholds import votes

ATTRIBUTES = (
    Attribute("Glucose", unit="mg/dL", decimals=0),
    Attribute("Pain", categories=("none", "mild", "severe")),
    Attribute("Ratio", decimals=1),
)
TRAINING = np.array([[50, 0, 0], [100, 0, 1], [250, 2, 10]], dtype=float)
CLASSES = ("Well", "Ill")


def build(labels, values, scaling="minmax"):
    scale = Scale(ATTRIBUTES, fit_encoder(TRAINING, ATTRIBUTES, scaling))
    cares = np.ones((len(labels), 3), dtype=bool)
    weights = np.array([0.5, 0.3, 0.2])
    return PrototypeModel(scale, np.array(labels), np.array(values, float), cares, weights)


def patients(rng, count):
    return rng.integers([50, 0, 0], [251, 3, 11], size=(count, 3)).astype(float)


MODEL = build([0, 1], [[90, 0, 6], [171, 2, 2]])


def test_distance_is_the_weighted_mean_gap():
    expected = [0.5 * 20 / 200 + 0.3 + 0.2 * 0.1, 0.5 * 61 / 200 + 0.3 + 0.2 * 0.3]
    assert MODEL.distances(np.array([[110.0, 1, 5]]))[0] == pytest.approx(expected)


def test_a_missing_value_counts_as_the_usual_one():
    assert MODEL.distances(np.full((1, 3), np.nan)) == pytest.approx(MODEL.distances(TRAINING[[1]]))


def test_distance_is_averaged_over_the_attributes_cared_about():
    pruned = replace(MODEL, cares=np.array([[True, False, False], [True, True, True]]))
    assert pruned.distances(np.array([[110.0, 1, 5]]))[0, 0] == pytest.approx(20 / 200)


@given(st.integers(0, 1000))
def test_shares_add_up_to_the_margin(seed):
    rng = np.random.default_rng(seed)
    model = build([0, 0, 1, 2], patients(rng, 4), "robust")
    model = replace(model, cares=(rng.random((4, 3)) < 0.7) | [True, False, False])
    values = np.where(rng.random((20, 3)) < 0.1, np.nan, patients(rng, 20))
    margins = [
        row[model.labels != model.labels[row.argmin()]].min() - row.min()
        for row in model.distances(values)
    ]
    assert model.shares(values).sum(axis=1) == pytest.approx(margins)


@pytest.mark.parametrize("scaling", ["minmax", "robust", "rank"])
def test_an_attribute_casts_no_vote_at_its_turning_point(scaling):
    model = build([0, 1], MODEL.values, scaling)
    turns = model.turning_points(0, 1)
    assert np.isnan(turns).tolist() == [False, True, False]
    assert model.shares(turns[None])[0, [0, 2]] == pytest.approx(0)


def test_an_attribute_with_one_value_in_both_prototypes_has_no_importance():
    model = build([0, 1], [[90, 1, 6], [170, 1, 2]])
    importance = model.importance(patients(np.random.default_rng(0), 50))
    assert importance[1] == 0
    assert importance.sum() == pytest.approx(1)
    assert votes(model, (1, 0), CLASSES)[1] == "Favours neither"


def test_votes_hold_for_every_recordable_value():
    assert votes(MODEL, (1, 0), CLASSES) == [
        "Above 130 mg/dL favours Ill",
        "“severe” favours Ill",
        "Below 4.0 favours Ill",
    ]
    assert votes(MODEL, (0, 1), CLASSES)[0] == "Below 131 mg/dL favours Well"


def test_only_a_class_with_several_prototypes_numbers_them():
    model = build([0, 1, 1], TRAINING)
    assert prototype_names(model, CLASSES) == ["Well", "Ill (type 1)", "Ill (type 2)"]
