"""Changes to a tariff, as the price editor makes them. Each gives a new tariff or a refusal.

An order is named as on a bill: by its bundle, or else by its test.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from svmea_core.data.names import listed, name_key
from svmea_core.data.tariff.prices import Price, Status, Tariff
from svmea_core.errors import InputError


def order_tests(tariff: Tariff, names: Iterable[str] = ()) -> dict[str, list[str]]:
    """The tests of each order, for these attributes and for every other that has a price."""
    orders = defaultdict(list)
    for name in dict.fromkeys(names) | tariff.prices:
        orders[_terms(tariff, name).bundle or name].append(name)
    return dict(orders)


def unpriced(tariff: Tariff, names: Sequence[str]) -> list[str]:
    return [name for name in names if name not in tariff.prices]


def with_price(tariff: Tariff, tests: Sequence[str], cents: int | None) -> Tariff:
    """The tests at this price. None leaves them without one, and so in no panel."""
    changed = {}
    for name in tests:
        price = _terms(tariff, name)
        if cents is None and price.bundle:
            raise InputError(f"The bundle “{price.bundle}” needs a price (0 if it is free).")
        changed[name] = replace(price, cents=0 if cents is None and price.needs else cents)
    return _with(tariff, changed)


def with_bundle(tariff: Tariff, bundle: str, tests: Sequence[str]) -> Tariff:
    """The bundle with just these tests. One that leaves it has no price until it is given one."""
    old = {name: price for name, price in tariff.prices.items() if price.bundle == bundle}
    terms = max(old.values(), key=lambda price: price.cents is not None)
    changed = {name: replace(price, cents=None, group="", bundle="") for name, price in old.items()}
    return _with(tariff, changed | _bundled(tariff, tests, terms))


def with_new_bundle(tariff: Tariff, bundle: str, tests: Sequence[str], cents: int | None) -> Tariff:
    """The bundle shares the fee that its tests did, if they agree on one."""
    _check_new("bundle", bundle, {price.bundle for price in tariff.prices.values()}, tests, cents)
    groups = {_terms(tariff, name).group for name in tests} - {""}
    if len(groups) > 1:
        raise InputError(f"A bundle shares one fee; its tests share {listed(sorted(groups))}.")
    return _with(tariff, _bundled(tariff, tests, Price(cents, "".join(groups), bundle=bundle)))


def with_fee(tariff: Tariff, group: str, cents: int | None) -> Tariff:
    if cents is None:
        raise InputError(f"The shared fee “{group}” has no amount. Give it one.")
    return replace(tariff, fees=tariff.fees | {group: cents})


def with_sharers(tariff: Tariff, group: str, orders: Collection[str]) -> Tariff:
    """The fee shared by just these orders. One that no order shares is removed."""
    prices = {
        name: replace(price, group=group)
        if (price.bundle or name) in orders
        else replace(price, group="" if price.group == group else price.group)
        for name, price in tariff.prices.items()
    }
    fees = {name: fee for name, fee in tariff.fees.items() if orders or name != group}
    return replace(tariff, prices=prices, fees=fees)


def with_new_fee(tariff: Tariff, group: str, orders: Sequence[str], cents: int | None) -> Tariff:
    _check_new("shared fee", group, tariff.fees, orders, cents)
    return with_sharers(with_fee(tariff, group, cents), group, orders)


def with_status(tariff: Tariff, status: Status, tests: Collection[str]) -> Tariff:
    """Just these tests have the status. Those that lose it become optional."""
    had = [name for name, price in tariff.prices.items() if price.status == status]
    changed = {name: replace(tariff.prices[name], status="optional") for name in had}
    return _with(tariff, changed | {n: replace(_terms(tariff, n), status=status) for n in tests})


def with_needs(tariff: Tariff, name: str, needs: Sequence[str]) -> Tariff:
    """A derived value is free unless it has a price. One that is derived no more is not."""
    price = _terms(tariff, name)
    cents = price.cents if price.bundle or price.group else price.cents or None
    cents = cents or 0 if needs else cents
    return _with(tariff, {name: replace(price, cents=cents, needs=tuple(needs))})


def _terms(tariff: Tariff, name: str) -> Price:
    return tariff.prices.get(name, Price(None, bundle=tariff.together.get(name, "")))


def _bundled(tariff: Tariff, tests: Sequence[str], terms: Price) -> dict[str, Price]:
    own = {name: _terms(tariff, name) for name in tests}
    return {name: replace(terms, status=p.status, needs=p.needs) for name, p in own.items()}


def _with(tariff: Tariff, changed: Mapping[str, Price]) -> Tariff:
    prices = {**tariff.prices, **changed}
    kept = {n: p for n, p in prices.items() if p.cents is not None or p.status != "optional"}
    return replace(tariff, prices=kept)


def _check_new(
    kind: str, name: str, taken: Iterable[str], members: Sequence[str], cents: int | None
) -> None:
    if not name or not members or cents is None:
        raise InputError(f"A new {kind} needs a name, a price and at least one test.")
    if name_key(name) in map(name_key, taken):
        raise InputError(f"There is a {kind} “{name}” already. Change it, or choose another name.")
