import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from svmea_core.data.tariff.prices import Price, Tariff
from svmea_core.panels.additive import RIDGE, Additive
from svmea_core.panels.orders import Orders
from svmea_core.panels.pareto import non_dominated, pareto_set, search_panels
from svmea_core.panels.scoring import brier_accuracy, masks_of
from svmea_core.panels.space import SearchSpace
from svmea_core.panels.staged.choice import MOST_PROTOCOLS, shortlist
from svmea_core.svm.fitting import prepare
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish


def search(cohort, tariff=None, objective="balanced_accuracy", known=None):
    space = SearchSpace.of(cohort, tariff or Tariff(), Recipe(objective), 600)
    return finish(search_panels(space, 150, 0, known))


@given(st.integers(0, 10_000))
def test_the_front_is_exactly_the_undominated_points(seed):
    costs, scores = np.random.default_rng(seed).integers(0, 12, (2, 40))
    points = set(zip(costs, scores, strict=True))
    best = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)]
    assert [(costs[i], scores[i]) for i in non_dominated(costs, scores)] == sorted(best)


def test_a_shortlist_is_short_and_starts_at_the_cheapest():
    costs = np.arange(200)
    kept = shortlist(costs, 0.5 + np.sqrt(costs) / 40)
    assert len(kept) == MOST_PROTOCOLS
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
    scored = search(cohort, objective=objective)
    assert pareto_set(scored, Tariff()).within(200).names == ("x2", "x5")
    assert len(np.unique(scored.genomes, axis=0)) == len(scored.genomes) <= 150


def test_the_search_finds_attributes_that_only_help_together(make_cohort):
    values = np.random.default_rng(0).normal(size=(200, 10))
    scored = search(make_cohort(values, values[:, 3] * values[:, 7] > 0))
    assert pareto_set(scored, Tariff()).within(200).names == ("x3", "x7")


def test_few_attributes_are_swept_and_compulsory_tests_are_in_every_panel(make_cohort):
    values = np.random.default_rng(0).normal(size=(100, 6))
    tariff = Tariff(
        {f"x{i}": Price(100 * i) for i in range(5)} | {"x5": Price(30, status="always")}
    )
    scored = search(make_cohort(values, values[:, 2] > 0), tariff)
    masks = np.unique(masks_of(scored.genomes), axis=0)
    assert len(masks) == 2**5
    assert masks[:, 5].all()
    assert pareto_set(scored, tariff).costs[0] == 30


def test_a_bundle_is_one_choice_and_brings_its_useful_values(make_cohort):
    values = np.random.default_rng(0).normal(size=(200, 22))
    prices = {f"x{i}": Price(600, bundle="count") for i in range(20)}
    tariff = Tariff(prices | {"x20": Price(100), "x21": Price(100)})
    scored = search(make_cohort(values, values[:, :3].sum(axis=1) > 0), tariff)
    masks = np.unique(masks_of(scored.genomes), axis=0)
    assert len(masks) == 2**3 - 1
    read = set(pareto_set(scored, tariff).within(600).names)
    assert {"x0", "x1", "x2"} <= read
    assert len(read) < 12


def test_known_scores_change_no_result(make_cohort):
    values = np.random.default_rng(0).normal(size=(100, 12))
    cohort = make_cohort(values, values[:, :3].sum(axis=1) > 0)
    tariff = Tariff({name: Price(100 + 50 * i) for i, name in enumerate(cohort.names)})
    fresh, helped = (search(cohort, tariff, known=known) for known in (None, search(cohort)))
    assert (fresh.genomes == helped.genomes).all()
    assert fresh.scores == pytest.approx(helped.scores, abs=1e-12)


def test_the_additive_model_is_ridge_regression_and_its_path_forward_selection(make_cohort):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 2, (120, 5)).astype(float)
    risk = values @ [1, 2, 0, 3, 1] + rng.normal(size=120)
    ill = risk > np.median(risk)
    cohort = make_cohort(values, ill)
    additive = Additive.of(prepare(cohort, Recipe(), 600))
    X, y = (values - values.mean(axis=0)) / values.std(axis=0), 2.0 * ill - 1

    def explained(mask):
        return Ridge(RIDGE * 120).fit(X[:, mask], y).predict(X[:, mask]) @ y / 120

    path, before = additive.path(Orders.of(Tariff(), cohort.names)), np.zeros(5, bool)
    for mask, share in zip(path, additive.explained(path), strict=True):
        best = max(explained(before | single) for single in np.eye(5, dtype=bool)[~before])
        assert share == pytest.approx(explained(mask)) == pytest.approx(best)
        before = mask


def test_a_very_wide_table_does_not_fill_the_panel_with_lucky_attributes(make_cohort):
    rng = np.random.default_rng(0)
    ill, values = np.arange(200) % 2, rng.normal(size=(200, 10_000))
    values[:, :3] += 0.9 * ill[:, None]
    names = pareto_set(search(make_cohort(values, ill)), Tariff()).panels[-1].names
    assert {"x0", "x1", "x2"} <= set(names)
    assert len(names) <= 6
