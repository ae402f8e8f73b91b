"""Which of a search's plans are offered and recommended, and what stands in for them in a fold."""

import numpy as np

from svmea_core.panels.pareto import non_dominated

MOST_PROTOCOLS = 7  # besides the contenders
LEAST_GAIN = 0.001  # a dearer plan must add this much search score to be worth listing
TOLERANCE = 0.01  # of the recommended panel's search score, that a contender may give up
HELD_OUT_LOSS = 0.02  # a contender that loses more than this on held-out patients is passed over
LEAST_SAVING = 0.1  # of the recommended panel's cost; for less, stages are not worth the trouble
SHARE_GAP = 0.1  # how far a fold's protocol may be from the one on offer in a stage's share
COST_GAP = 0.05  # and above it in mean cost, which the very same plan may be on other rows


def shortlist(costs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The front without its smallest steps, so that it stays short enough to read."""
    kept = non_dominated(costs, scores)
    while len(kept) > 1:
        gains = np.diff(scores[kept])
        if gains.min() >= LEAST_GAIN and len(kept) <= MOST_PROTOCOLS:
            break
        kept = np.delete(kept, gains.argmin() + 1)
    return kept


def contenders(plans: np.ndarray, panel: int) -> list[int]:
    """Plans that might replace this fixed panel, cheapest first, and then the panel itself.

    All are about as good as it by their search score and save enough to matter: the cheapest such
    plan, the best, and the best that costs no more than halfway between them.
    """
    saving = plans["cost"] < (1 - LEAST_SAVING) * plans["cost"][panel]
    near = plans["score"] >= plans["score"][panel] - TOLERANCE
    good = np.flatnonzero(near & saving & (plans["length"] > 1))
    if not len(good):
        return [panel]
    good = good[non_dominated(plans["cost"][good], plans["score"][good])]
    costs = plans["cost"][good]
    halfway = np.searchsorted(costs, (costs[0] + costs[-1]) / 2, "right") - 1
    return [*good[np.unique([0, halfway, len(good) - 1])].tolist(), panel]


def counterpart(plans: np.ndarray, shown: np.void) -> int:
    """A fold's own plan in place of a staged one on offer: its best at about the planned cost.
    Stages of about the same sizes come first. Nothing else about the plan on offer is looked at."""
    within = plans["cost"] <= (1 + COST_GAP) * shown["cost"]
    as_long = plans["length"] == shown["length"]
    alike = as_long & (np.abs(plans["shares"] - shown["shares"]) <= SHARE_GAP).all(axis=1)
    for allowed in (alike, plans["length"] <= shown["length"]):
        if len(among := np.flatnonzero(allowed & within)):
            return int(among[plans["score"][among].argmax()])
    return int(plans["cost"][plans["length"] == 1].argmin())
