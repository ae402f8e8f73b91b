"""The front of panels, and staged protocols."""

from typing import Any

import numpy as np

RECORDS = {
    "Effort": "candidates rows outer_folds repeats",
    "Scored": "names genomes scores",
    "FittedPanel": "model cost search_score",
    "Front": "panels scored",
    "Offer": "cost search_score recommended validated own",
    "NestedFront": "offers front fold_fronts basis",
    "NamedPanel": "own nested",
    "Edit": "origin result",
    "StagingSettings": "most_stages new_visits pick",
    "Stage": "model cutoffs price",
    "Protocol": "stages",
    "ProtocolOffer": (
        "name protocol planned_cost search_score recommended held_out stopped shares cost both"
    ),
    "ProtocolFront": "offers",
}


def _priced_as_held_out(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 took a protocol's shares and cost from the folds' own protocols."""
    prices = [stage["price"] for stage in old["protocol"]["stages"]]
    shares = np.bincount(old["stopped"], minlength=len(prices)) / len(old["stopped"])
    cost = round(float(old["spent"].mean())) if len(prices) > 1 else prices[0]
    kept = {key: value for key, value in old.items() if key != "spent"}
    return kept | {"shares": shares.tolist(), "cost": cost}


FROM_1 = {
    "ProtocolOffer": _priced_as_held_out,
    # A new search must not start from the scores of another release.
    "NestedFront": lambda old: old | {"basis": ""},
}
