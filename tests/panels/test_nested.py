from dataclasses import replace

import numpy as np
import pytest

from svmea_core import FRONT, estimate, workers
from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.cross_validation import Plan
from svmea_core.panels import nested
from svmea_core.panels.curve import Records, recommend
from svmea_core.panels.pareto import pareto_set
from svmea_core.panels.settings import EFFORTS, Effort
from svmea_core.svm.recipe import Recipe
from svmea_core.work import finish

TINY = Effort(candidates=60, rows=600, outer_folds=5, repeats=2)


def search(cohort, effort=TINY):
    return finish(nested.validate_front(cohort, Tariff(), Recipe(), effort))


@pytest.fixture(scope="module")
def cohort(make_cohort):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(100, 8))
    return make_cohort(values, values[:, :3].sum(axis=1) + rng.normal(size=100) > 0)


def test_shuffled_labels_score_chance_though_the_search_is_fooled(make_cohort):
    rng = np.random.default_rng(0)
    noise = make_cohort(rng.normal(size=(300, 100)), rng.permutation(300) % 2)
    result = search(noise, EFFORTS["quick"])
    scores = [estimate(offer.validated.held_out, "balanced_accuracy") for offer in result.offers]
    recommended = scores[result.offers.index(result.recommended)]
    assert recommended.low < 0.5 < recommended.high
    assert np.mean([score.value for score in scores]) == pytest.approx(0.5, abs=0.05)
    assert (
        max(estimate(offer.own.held_out, "balanced_accuracy").value for offer in result.offers)
        > 0.6
    )


def test_a_lucky_guess_does_not_push_the_dearer_tiers_off_the_front(make_cohort):
    rng, tops = np.random.default_rng(0), []
    for _ in range(12):
        front = search(make_cohort(rng.normal(size=(100, 6)), rng.permutation(100) % 2))
        tops.append(len(front.offers[-1].names))
    assert tops.count(6) >= 11


@pytest.mark.parametrize(("width", "advised"), [(6, 1), (10_000, 0)])
def test_the_more_tests_all_tests_are_the_more_they_must_lead(cohort, width, advised):
    """A lead of a few points, which ten thousand tests can have over three by luck."""
    whole = finish(nested.validate_svm(cohort.select(cohort.names[:3]), Recipe(), TINY))
    blurred = 0.4 * whole.held_out.probabilities + 0.3
    few = replace(whole, held_out=replace(whole.held_out, probabilities=blurred))
    many = replace(whole, model=replace(whole.model, attributes=cohort.attributes[:1] * width))
    assert recommend([Records(few, replace(few)), Records(many, many)], Recipe()) == advised


@pytest.mark.parametrize(
    ("rows", "attributes", "repeats"),
    [(270, 13, 5), (768, 8, 3), (3163, 19, 2), (20_000, 30, 1), (200, 2000, 5), (200, 10_000, 1)],
)
def test_repeats_follow_the_tables_size(rows, attributes, repeats):
    assert EFFORTS["standard"].for_table(rows, 2, attributes).repeats == repeats


def test_a_folds_search_is_blind_to_the_rows_it_holds_out(cohort, monkeypatch):
    plan = nested.outer_plan(cohort, Recipe(), TINY)
    monkeypatch.setattr(nested, "outer_plan", lambda *_: plan)
    out = plan.unseen(0)
    spoilt = replace(
        cohort,
        values=np.where(out[:, None], 99.0, cohort.values),
        labels=np.where(out, 1 - cohort.labels, cohort.labels),
    )
    before, after = (search(each).fold_fronts[0] for each in (cohort, spoilt))
    assert (before.scored.genomes == after.scored.genomes).all()
    assert (before.scored.scores == after.scored.scores).all()
    # Only the tiers' costs come from all rows.
    others, points = (
        {p.model.names: p.model for p in after.panels},
        pareto_set(before.scored, Tariff()),
    )
    shared = [panel for panel in before.panels[:-1] if panel.model.names in others]
    assert shared
    for panel in shared:
        one, other = panel.model, others[panel.model.names]
        assert one.names == points.within(panel.cost).names
        values = one.values_of(cohort)
        assert (one.probabilities(values) == other.probabilities(values)).all()
        assert (one.thresholds == other.thresholds).all()


def test_the_first_splits_front_is_shown_while_the_repeats_run(cohort):
    seen = []
    work = nested.validate_front(cohort, Tariff(), Recipe(), replace(TINY, repeats=3))
    front = finish(work, lambda progress: seen.append(progress.snapshot))
    forming = [each for each in seen if isinstance(each, nested.FormingFront)]
    assert [(each.repeats, each.planned) for each in forming] == [(1, 3), (2, 3)]
    assert front.recommended.validated.held_out.repeats == 3


def test_the_number_of_workers_changes_nothing(cohort):
    with workers(1):
        alone = search(cohort)
    with workers(3):
        shared = search(cohort)
    for one, other in zip(alone.offers, shared.offers, strict=True):
        assert one.names == other.names
        assert (
            one.validated.held_out.probabilities == other.validated.held_out.probabilities
        ).all()


def test_each_prediction_comes_from_an_affordable_model_that_never_saw_the_row(heart_study):
    cohort = heart_study.cohort
    for offer in heart_study[FRONT].offers:
        held_out = offer.validated.held_out
        for fold, model in enumerate(offer.validated.fold_models):
            out = Plan.of(held_out).unseen(fold)
            assert heart_study.tariff.cost(model.names) <= offer.cost
            assert not set(model.inner.rows) & set(cohort.rows[out])
            said = held_out.predictions[held_out.folds == fold]
            assert (model.predict(model.values_of(cohort)[out]) == said).all()
        assert {model.names for model in offer.own.models} == {offer.names}
