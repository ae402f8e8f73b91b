"""The panels that a search has already scored, ranked again under other prices."""

from dataclasses import dataclass

import numpy as np

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.archive import Scored
from svmea_core.panels.front import SearchSnapshot, shortlist
from svmea_core.panels.scoring import masks_of


@dataclass(frozen=True, eq=False)
class Repriced:
    """A provisional front: the search never looked for what the new prices make attractive."""

    snapshot: SearchSnapshot
    panels: tuple[tuple[str, ...], ...]  # the tests of each point of `snapshot.front`


def reprice(scored: Scored, tariff: Tariff) -> Repriced | None:
    """None if the tariff offers none of the panels."""
    pricing = tariff.pricing(scored.names)
    masks = masks_of(scored.genomes)
    offered = ~masks[:, ~pricing.available].any(axis=1)
    if not offered.any():
        return None
    masks, scores = masks[offered], scored.scores[offered]
    costs = pricing.costs(masks)
    front = shortlist(costs, scores)
    names = np.array(scored.names, object)
    return Repriced(
        SearchSnapshot(costs, scores, front), tuple(tuple(names[masks[i]]) for i in front)
    )
