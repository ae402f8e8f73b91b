"""The front of panels, and staged protocols."""

RECORDS = {
    "Effort": "candidates rows outer_folds repeats",
    "Scored": "names genomes scores",
    "FittedPanel": "model cost search_score",
    "Front": "panels scored",
    "Offer": "cost search_score recommended validated",
    "NestedFront": "offers front fold_fronts basis",
    "StagingSettings": "most_stages new_visits pick",
    "Stage": "model cutoffs price",
    "Protocol": "stages",
    "ProtocolOffer": "name protocol planned_cost search_score recommended held_out stopped spent",
    "ProtocolFront": "offers",
}

FROM_1 = {
    # A new search must not start from the scores of another release.
    "NestedFront": lambda old: old | {"basis": ""},
}
