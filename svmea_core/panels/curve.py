"""The held-out curve along the tiers: which of them stay, what each scores, and which to advise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import isotonic_regression

from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric, beats_guessing, estimate
from svmea_core.panels.scoring import smooth_score
from svmea_core.svm.model import Validated
from svmea_core.svm.recipe import Recipe

SLACK = 0.003  # the recommendation gives up at most this much of the smooth held-out score
# All tests save nothing, so they must lead the tier below by this much, and by as much again for
# each further fourfold of its tests. Ten thousand genes must not win over five by luck.
LEAD_OF_ALL = 0.02
# A single fold chooses worse tests than all folds together, which counts against every tier but
# all tests. So the curve that chooses the size leans this far towards the named panels' own.
OWN_SHARE = 0.25
NOISE = 0.5  # of the half-width of a tier's interval: a dearer tier may fall this far by luck
MOST_NOISE = 0.02


@dataclass(frozen=True, eq=False)
class Records:
    """A tier's nested record, and its named tests' own, which their selection flatters."""

    nested: Validated
    own: Validated

    def lower(self, metric: Metric) -> Validated:
        return min(self.nested, self.own, key=lambda each: estimate(each.held_out, metric).value)


def headlines(tiers: Sequence[Records], metric: Metric) -> list[Estimate]:
    """The monotone fit of the nested scores, capped by each tier's own and by every dearer tier's.

    The fit and the caps take back the luck of a tier that stands out, which is the tier that a
    reader or a rule would pick. Intervals keep their width and move with the score.
    """
    nested, own = (
        np.array([estimate(record.held_out, metric).value for record in records])
        for records in zip(*((tier.nested, tier.own) for tier in tiers), strict=True)
    )
    capped = np.minimum(isotonic_regression(nested).x, own)
    values = np.minimum.accumulate(capped[::-1])[::-1].tolist()
    return [
        _moved(estimate(tier.lower(metric).held_out, metric), value)
        for tier, value in zip(tiers, values, strict=True)
    ]


def _moved(figure: Estimate, value: float) -> Estimate:
    shift = value - figure.value
    return Estimate(value, max(figure.low + shift, 0), min(figure.high + shift, 1))


def worth_listing(tiers: Sequence[Records], metric: Metric) -> list[int]:
    """The tiers without those that are clearly worse than a cheaper one, as all tests are when
    many of them are noise. Such a tier would drag down the figures of the panels below it.

    A tier that may be guessing displaces none, or the luckiest would always be left on top.
    """
    alone = [estimate(tier.lower(metric).held_out, metric) for tier in tiers]
    floors = np.array([e.value - min(NOISE * (e.high - e.low) / 2, MOST_NOISE) for e in alone])
    floors *= [beats_guessing(tier.lower(metric).held_out) for tier in tiers]
    kept = list(range(len(tiers)))
    while True:
        shown = [each.value for each in headlines([tiers[index] for index in kept], metric)]
        dragged = (floors[kept] - shown)[:-1]
        if not (dragged > 1e-12).any():
            return kept
        kept.remove(min(kept[dragged.argmax() + 1 :], key=lambda index: alone[index].value))


def smooth_curve(tiers: Sequence[Records], recipe: Recipe, own_share: float = 0) -> np.ndarray:
    """The monotone fit of the tiers' nested search scores, capped by their own. It judges the
    probabilities, so it is far steadier than a count of correct diagnoses."""

    def smooth(record: Validated) -> float:
        held_out = record.held_out
        return smooth_score(held_out.probabilities, held_out.labels, record.model, recipe)

    nested, own = np.array([(smooth(tier.nested), smooth(tier.own)) for tier in tiers]).T
    return np.minimum(isotonic_regression(nested + own_share * (own - nested)).x, own)


def recommend(tiers: Sequence[Records], recipe: Recipe) -> int:
    """The cheapest tier near the top of the smooth held-out curve, and of the AUC's. One
    yes-or-no test can diagnose nearly as well as many, and yet rank patients far worse.

    A cheaper one that shows the same headline gets twice the slack, since a reader would see no
    reason to pay more.
    """
    aims = {recipe, replace(recipe, objective="auc")}
    curves = np.array([smooth_curve(tiers, aim, OWN_SHARE) for aim in aims])
    short = (curves.max(axis=1, keepdims=True) - curves).max(axis=0)
    short -= short.min()  # the curves may peak at different tiers
    near = short <= SLACK
    if tiers[-1].nested is tiers[-1].own:  # all tests
        sizes = [len(tier.own.model.names) for tier in tiers[-2:]]
        near[-2:] |= short[-2:] <= LEAD_OF_ALL * max(np.log2(sizes[-1] / sizes[0]) / 2, 1)
    shown = np.array([each.value for each in headlines(tiers, recipe.objective)])
    near |= (short <= 2 * SLACK) & (shown >= shown[near.argmax()] - 0.0005)
    return int(near.argmax())
