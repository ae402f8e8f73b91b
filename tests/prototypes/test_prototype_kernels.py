import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from svmea_core.data.cohort import Attribute
from svmea_core.prototypes import kernels
from svmea_core.prototypes.model import Scale
from svmea_core.prototypes.search import team_agreement
from svmea_core.prototypes.space import Space

RNG = np.random.default_rng(0)
PATIENTS = RNG.random((4, 60), dtype=np.float32)
ANSWERS = RNG.integers(3, size=60, dtype=np.int32)
LABELS = np.array([0, 0, 1, 2], dtype=np.int32)
GENES = RNG.random((4, 4), dtype=np.float32)
WEIGHTS = np.array([1, 2, 0.5, 3], dtype=np.float32)


def test_distances_match_scipy():
    expected = cdist(GENES, PATIENTS.T, "cityblock", w=WEIGHTS)
    assert kernels.distances(PATIENTS, GENES, WEIGHTS) == pytest.approx(expected, rel=1e-5)


def test_team_agreement_matches_assembling_each_team():
    rng = np.random.default_rng(1)
    traits, teams = rng.random((4, 5, 60), dtype=np.float32), rng.integers(5, size=(3, 4))
    results = team_agreement(traits, 1, teams, LABELS, ANSWERS)
    for individual, team in np.ndindex(5, 3):
        members = np.where(np.arange(4) == 1, individual, teams[team])
        given = LABELS[traits[np.arange(4), members].argmin(axis=0)]
        assert results[individual, team] == pytest.approx((given == ANSWERS).mean())


def test_slopes_match_finite_differences_of_the_loss():
    def loss(point):
        point = point.reshape(5, 4)
        nearness = -cdist(point[:4], PATIENTS.T, "cityblock", w=np.exp(point[4]))
        own = logsumexp(nearness, axis=0, b=LABELS[:, None] == ANSWERS)
        return (logsumexp(nearness, axis=0) - own).mean()

    expected = approx_fprime(np.vstack([GENES, np.log(WEIGHTS)]).astype(float).ravel(), loss)
    slopes = kernels.loss_slopes(PATIENTS, ANSWERS, LABELS, GENES, WEIGHTS)
    assert slopes.ravel() == pytest.approx(expected, abs=1e-5)


def test_repair_clips_numbers_and_picks_a_category_that_the_class_has():
    genes = np.array([[2, 0.9, 0.2, 0.4], [-1, 0.1, 0.6, 0.4]], dtype=np.float32)
    low, high = np.array([[0.25, 0, 0, 0], [0.75, 0, 1, 1]], dtype=np.float32)
    space = Space(Scale((Attribute("x"), Attribute("y", ("a", "b", "c"))), None))
    assert space.repaired(genes, low, high).tolist() == [[0.75, 0, 0, 1], [0.25, 0, 1, 0]]
