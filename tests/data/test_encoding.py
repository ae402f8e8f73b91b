import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler

from svmea_core.data.cohort import Attribute
from svmea_core.data.scaling import fit_encoder

NUMBERS = (Attribute("a"), Attribute("b"))


def test_minmax_equals_scikit_learns():
    rng = np.random.default_rng(0)
    train, new = rng.lognormal(size=(101, 2)), rng.lognormal(size=(30, 2)) * 2
    train[:10, 0] = new[:5, 1] = np.nan
    imputer = SimpleImputer(strategy="median").fit(train)
    expected = MinMaxScaler(clip=True).fit(train).transform(imputer.transform(new))
    assert fit_encoder(train, NUMBERS, "minmax").transform(new) == pytest.approx(expected)


def test_a_typing_error_barely_moves_the_other_patients():
    clean = np.random.default_rng(0).normal(120, 15, (300, 2))
    typed = clean.copy()
    typed[0] = 12_000
    before, after = (fit_encoder(v, NUMBERS).transform(clean[1:]) for v in (clean, typed))
    assert np.abs(before - after).max() < 0.04


def test_any_two_categories_are_one_apart_and_missing_is_the_commonest():
    attributes = (Attribute("pain", ("none", "mild", "severe")), Attribute("sex", ("f", "m")))
    encoder = fit_encoder(np.array([[0, 0], [2, 1], [2, 1], [1, 1.0]]), attributes)
    X = encoder.transform(np.array([[2, 1], [0, 1], [1, 1], [2, 0], [np.nan, np.nan]]))
    assert ((X - X[0]) ** 2).sum(axis=1) == pytest.approx([0, 1, 1, 1, 0])


def test_empty_and_constant_columns_encode_as_zero():
    values = np.column_stack([np.full(9, np.nan), np.full(9, 3.0)])
    assert not fit_encoder(values, NUMBERS).transform(np.array([[5.0, np.nan]])).any()
