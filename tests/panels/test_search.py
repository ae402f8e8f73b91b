import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmea_core.data.tariff.prices import Price, Tariff
from svmea_core.panels.front import MOST_PANELS, find_front, non_dominated, shortlist
from svmea_core.panels.scoring import brier_accuracy, masks_of
from svmea_core.panels.settings import Effort
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

SMALL = Effort(candidates=150, rows=600, outer_folds=5)


@given(st.integers(0, 10_000))
def test_the_front_is_exactly_the_undominated_points(seed):
    costs, scores = np.random.default_rng(seed).integers(0, 12, (2, 40))
    points = set(zip(costs, scores, strict=True))
    best = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)]
    assert [(costs[i], scores[i]) for i in non_dominated(costs, scores)] == sorted(best)


def test_a_shortlist_is_short_and_starts_at_the_cheapest():
    costs = np.arange(200)
    kept = shortlist(costs, 0.5 + np.sqrt(costs) / 40)
    assert len(kept) == MOST_PANELS
    assert kept[0] == 0


@pytest.mark.parametrize(("k", "right"), [(2, 0.8), (3, 0.6), (2, 0.5)])
def test_the_search_score_is_the_accuracy_of_an_equally_sure_model(k, right):
    wrong = round(100 * (1 - right) / (k - 1))
    labels = np.repeat(np.arange(k), [round(100 * right), *[wrong] * (k - 1)])
    probabilities = np.tile(np.bincount(labels) / 100, (100, 1))
    assert brier_accuracy(probabilities, labels, np.ones(100)) == pytest.approx(right, abs=1e-6)


@pytest.mark.parametrize("width", [6, 25, 400])
@pytest.mark.parametrize("objective", ["balanced_accuracy", "auc", "specificity"])
def test_the_search_finds_the_two_attributes_that_matter(make_cohort, width, objective):
    values = np.random.default_rng(0).normal(size=(160, width))
    cohort = make_cohort(values, values[:, 2] + values[:, 5] > 0)
    front = finish(find_front(cohort, Tariff(), Recipe(objective), SMALL))
    assert front.panels[front.recommended].model.names == ("x2", "x5")
    assert len(np.unique(front.scored.genomes, axis=0)) == len(front.scored.genomes) <= 150


def test_few_attributes_are_swept_and_compulsory_tests_are_in_every_panel(make_cohort):
    values = np.random.default_rng(0).normal(size=(100, 6))
    prices = {f"x{i}": Price(100 * i) for i in range(5)} | {"x5": Price(30, status="always")}
    cohort = make_cohort(values, values[:, 2] > 0)
    front = finish(find_front(cohort, Tariff(prices), Recipe(), SMALL))
    masks = np.unique(masks_of(front.scored.genomes), axis=0)
    assert len(masks) == 2**5
    assert masks[:, 5].all()
    assert front.panels[0].cost == 30


def test_known_scores_change_no_result(make_cohort):
    values = np.random.default_rng(0).normal(size=(100, 12))
    cohort = make_cohort(values, values[:, :3].sum(axis=1) > 0)
    tariff = Tariff({name: Price(100 + 50 * i) for i, name in enumerate(cohort.names)})
    known = finish(find_front(cohort, Tariff(), Recipe(), SMALL)).scored
    fresh, helped = (finish(find_front(cohort, tariff, Recipe(), SMALL, k)) for k in (None, known))
    assert (fresh.scored.genomes == helped.scored.genomes).all()
    assert fresh.scored.scores == pytest.approx(helped.scored.scores, abs=1e-12)


def test_a_very_wide_table_does_not_fill_the_panel_with_lucky_attributes(make_cohort):
    rng = np.random.default_rng(0)
    ill, values = np.arange(200) % 2, rng.normal(size=(200, 10_000))
    values[:, :3] += 0.9 * ill[:, None]
    front = finish(find_front(make_cohort(values, ill), Tariff(), Recipe(), SMALL))
    names = front.panels[front.recommended].model.names
    assert {"x0", "x1", "x2"} <= set(names)
    assert len(names) <= 6
