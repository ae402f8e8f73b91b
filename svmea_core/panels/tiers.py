"""The front's price tiers: where their budgets lie, and which tests the folds agree on in each."""

from collections.abc import Sequence

import numpy as np

from svmea_core.data.tariff.prices import Tariff
from svmea_core.panels.orders import Orders
from svmea_core.panels.pareto import Candidate, ParetoSet, non_dominated
from svmea_core.panels.space import SearchSpace

MOST_TIERS = 8  # all tests included
USEFUL_CHANCE = 0.01  # an order is useful alone if a useless one would this seldom do as well
TIE_BREAK = 0.1  # the weight of an order's votes in the other tiers


def tier_budgets(space: SearchSpace) -> list[int]:
    """The budgets below all tests, spread evenly along the additive model's curve of gain against
    cost, from the cheapest useful order on. No fold or random number enters, so they are steady."""
    orders = space.orders
    singles = np.eye(len(orders), dtype=bool) | orders.always
    useful = singles[space.chances <= max(USEFUL_CHANCE, space.chances.min())]
    paths = space.additive.path(orders), space.additive.path(orders, priced=False)
    choices = np.vstack([useful[orders.costs(useful).argmin()], *paths])
    costs, gains = orders.costs(choices), space.additive.explained(orders.masks(choices))
    rising = non_dominated(costs.clip(costs[0]), gains)
    budgets, gains = costs.clip(costs[0])[rising], gains[rising]
    shares = budgets / max(budgets[-1], 1)
    places = gains / max(gains[-1], 1e-9) + 1.5 * np.sqrt(shares) + shares
    # The last budget buys every order. It is a tier of its own only if values were left unread.
    kept, last = list(range(len(budgets))), int(orders.members.any(axis=0).all())
    while len(kept) - last >= MOST_TIERS:
        # Of two close budgets the dearer goes, for it has only added cheap tests of little use.
        gaps = np.diff(places[kept])
        kept.pop(1 + int((gaps[:-1] + 0.9 * gaps[1:]).argmin()))
    return budgets[kept[: max(len(kept) - last, 1)]].tolist()


def agreed_panels(
    searches: Sequence[ParetoSet], budgets: Sequence[int], names: Sequence[str], tariff: Tariff
) -> list[Candidate]:
    """For each budget, the panel that the searches vote for; distinct, and cheapest first."""
    ballots = [[search.within(budget) for search in searches] for budget in budgets]
    voted = {name for ballot in ballots for panel in ballot for name in panel.names}
    names = [name for name in names if name in voted]
    orders = Orders.of(tariff, names)
    sets = [[set(panel.names) for panel in ballot] for ballot in ballots]
    masks = np.array([[[name in each for name in names] for each in tier] for tier in sets])
    overall = orders.choices(masks).mean(axis=(0, 1))
    by_cost = {}
    for budget, ballot, votes in zip(budgets, ballots, masks, strict=True):
        mask = _elect(orders, votes, overall, budget)
        log_c, log_gamma = np.median([panel.tuning for panel in ballot], axis=0).round().tolist()
        elected = tuple(name for name, taken in zip(names, mask, strict=True) if taken)
        by_cost[int(orders.pricing.costs(mask))] = Candidate(elected, (int(log_c), int(log_gamma)))
    return [by_cost[cost] for cost in sorted(by_cost)]


def _elect(orders: Orders, masks: np.ndarray, overall: np.ndarray, budget: int) -> np.ndarray:
    """Orders by their votes, while the budget lasts. One without a majority gets in only while
    the panel is smaller than the usual search's, as when two alike tests split the vote."""
    choices = orders.choices(masks)
    votes, usual = choices.mean(axis=0), np.median(choices.sum(axis=1))
    chosen = orders.always
    for order in np.argsort(-votes - TIE_BREAK * overall, kind="stable"):
        trial = chosen | (np.arange(len(orders)) == order)
        wanted = votes[order] > 0.5 or (votes[order] > 0 and chosen.sum() < usual)
        if wanted and (orders.costs(trial) <= budget or not chosen.any()):
            chosen = trial
    shares = masks.mean(axis=0)
    return orders.keeping(2 * shares > votes @ orders.members, shares).masks(chosen)
