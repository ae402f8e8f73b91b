"""What a panel of tests costs. Money is whole cents, so that sums and budgets compare exactly.

A panel pays once for each order it takes and once for the fee of each group it touches:

- an order is a single test, or a bundle whose values all come for one price;
- a shared fee, such as a blood draw, is the fee of a group of orders;
- a derived value adds nothing itself but takes the tests that it `needs`;
- a test that is always taken is on every bill;
- a test that is unavailable, or has no price, is in no panel.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.errors import InputError

Status = Literal["optional", "always", "unavailable"]
Charge = tuple[Literal["order", "fee"], str]

UNIT_COST = 100  # of every attribute, where there are no prices
MOST_CENTS = 10**12


@dataclass(frozen=True)
class Price:
    """One test's terms.

    Parameters
    ----------
    cents : int or None
        The price on top of the group's fee. None only if the test is unavailable.
    group : str
        The name of the fee that the test shares.
    status : {"optional", "always", "unavailable"}
        Whether the test may be, must be or cannot be in a panel.
    needs : tuple of str
        The tests that a derived value is calculated from.
    bundle : str
        The order that the test is a value of. All its tests state the bundle's `cents` and
        `group`, and a panel pays these once.
    """

    cents: int | None
    group: str = ""
    status: Status = "optional"
    needs: tuple[str, ...] = ()
    bundle: str = ""


@dataclass(frozen=True)
class BillLine:
    """An order, a value that costs nothing or, with no `values`, a shared fee."""

    item: str
    cents: int  # without the group's fee
    note: str = ""
    values: tuple[str, ...] = ()  # the attributes that the panel takes from it
    group: str = ""  # the fee that it shares


@dataclass(frozen=True, eq=False)
class Pricing:
    """A tariff laid out over some attributes, to price many panels at once."""

    available: np.ndarray  # (d,) bool: may be in a panel
    always: np.ndarray  # (d,) bool: taken and paid for whatever the panel
    base: int  # what every panel pays
    own: np.ndarray  # (d,) the cents that only this attribute incurs
    incurs: np.ndarray  # (d, s) 1.0 where the attribute incurs the shared charge
    shared: np.ndarray  # (s,) the cents of each charge that several attributes incur

    def costs(self, masks: np.ndarray) -> np.ndarray:
        """The cents of each panel, given as a row of (m, d) booleans."""
        if masks[..., ~self.available].any():
            raise ValueError("A panel holds an attribute that is not available.")
        return self.base + masks @ self.own + (masks @ self.incurs > 0) @ self.shared


@dataclass(frozen=True)
class Tariff:
    """Prices by attribute. With none, every attribute costs 1 and a cost is a count.

    Parameters
    ----------
    prices : dict of str to Price
        The terms of each attribute. One that is left out is in no panel.
    fees : dict of str to int
        The cents of each group's shared fee.
    currency : str
        The sign or code shown before an amount.
    notices : tuple of str
        What was left unused in the file that the tariff was read from.
    together : dict of str to str
        For attributes that come from one test, such as the halves of 120/80, that test. They are
        one order until a price says otherwise. A study sets it from its data.
    """

    prices: dict[str, Price] = field(default_factory=dict)
    fees: dict[str, int] = field(default_factory=dict)
    currency: str = ""
    notices: tuple[str, ...] = field(default=(), compare=False, repr=False)
    together: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for group, fee in self.fees.items():
            _check_amount(f"The shared fee of “{group}”", fee)
        for name, price in self.prices.items():
            self._check(name, price)
        _check_bundles(self.prices)

    @property
    def is_money(self) -> bool:
        return bool(self.prices)

    @cached_property
    def has_bundles(self) -> bool:
        priced = any(price.bundle for price in self._terms.values())
        return priced if self.is_money else bool(self.together)

    def show(self, cents: float) -> str:
        """An amount in words: "$18.61" or "3 tests"."""
        if self.is_money:
            space = " " if self.currency[-1:].isalpha() else ""
            return f"{'-' * int(cents < 0)}{self.currency}{space}{abs(cents) / 100:,.2f}"
        count = cents / UNIT_COST
        return counted(int(count), "test") if count % 1 == 0 else f"{count:.1f} tests"

    def size(self, names: Sequence[str]) -> str:
        """A panel's size in words: "3 tests" or, if there are bundles, "4 orders, 15 values"."""
        if not self.has_bundles:
            return counted(len(names), "test")
        return f"{counted(len(self.orders(names)), 'order')}, {counted(len(names), 'value')}"

    def offered(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of these attributes that a panel may hold."""
        return tuple(name for name in names if all(map(self._on_offer, self._taken([name]))))

    def cost(self, names: Iterable[str]) -> int:
        return sum(line.cents for line in self.bill(names))

    def items(self, names: Iterable[str]) -> tuple[BillLine, ...]:
        """A line for each bundle and each other test that a panel takes, free ones included.

        Each attribute is among the `values` of one line, so a search may choose among the lines.
        """
        panel = dict.fromkeys(names)
        taken = self._taken([*panel, *self._always])
        if refused := [name for name in taken if not self._on_offer(name)]:
            raise InputError(f"The tariff does not offer {listed(refused)}. Give each a price.")
        values = defaultdict(list)
        for name in taken:
            values[self._price(name).bundle or name].append(name)
        lines = []
        for item, (first, *others) in values.items():
            price = self._price(first)
            note = self._note([first, *others], None if first in panel else taken[first])
            lines.append(BillLine(item, price.cents or 0, note, (first, *others), price.group))
        return tuple(lines)

    def orders(self, names: Iterable[str]) -> tuple[BillLine, ...]:
        """The bundles and single tests that a panel pays for. Age, if it is free, is no order."""
        return tuple(line for line in self.items(names) if line.cents or line.group)

    def bill(self, names: Iterable[str]) -> tuple[BillLine, ...]:
        """A panel's `items`, with each shared fee after the first order to incur it."""
        items = self.items(names)
        sharing = defaultdict(list)
        for line in items:
            sharing[line.group].append(line.item)
        lines = []
        for line in items:
            lines.append(line)
            if line.group and (orders := sharing.pop(line.group, None)):
                note = f"Paid once for {listed(orders)}"
                lines.append(BillLine(f"Shared fee: {line.group}", self.fees[line.group], note))
        return tuple(lines)

    def pricing(self, names: Sequence[str]) -> Pricing:
        offered, always = set(self.offered(names)), self._taken(self._always)
        paid = self._charges(always)
        charges = [self._charges([name]) if name in offered else {} for name in names]
        cents = {charge: amount for each in charges for charge, amount in each.items()}
        extra = [each.keys() - paid for each in charges]
        uses = Counter(charge for each in extra for charge in each)
        shared = sorted(charge for charge, count in uses.items() if count > 1)
        own = [sum(cents[charge] for charge in each if uses[charge] == 1) for each in extra]
        incurs = [[charge in each for charge in shared] for each in extra]
        return Pricing(
            available=np.array([name in offered for name in names], dtype=bool),
            always=np.array([name in always for name in names], dtype=bool),
            base=sum(paid.values()),
            own=np.array(own, dtype=np.int64),
            incurs=np.array(incurs, dtype=np.float32).reshape(len(names), len(shared)),
            shared=np.array([cents[charge] for charge in shared], dtype=np.int64),
        )

    @cached_property
    def _always(self) -> tuple[str, ...]:
        return tuple(name for name, price in self.prices.items() if price.status == "always")

    @cached_property
    def _terms(self) -> dict[str, Price]:
        """The prices, with a fee whose tests all add nothing stated as the bundle that it is."""
        members = defaultdict(list)
        for price in self.prices.values():
            members[price.group].append(price)
        names = {*self.prices, *(price.bundle for price in self.prices.values())}
        bundles = {
            group
            for group in self.fees.keys() - names
            if len(members[group]) > 1 and not any(p.cents or p.bundle for p in members[group])
        }
        return {
            name: Price(self.fees[p.group], "", p.status, p.needs, p.group)
            if p.group in bundles
            else p
            for name, p in self.prices.items()
        }

    def _price(self, name: str) -> Price:
        if not self.is_money:
            return Price(UNIT_COST, bundle=self.together.get(name, ""))
        return self._terms.get(name) or Price(None, status="unavailable")

    def _on_offer(self, name: str) -> bool:
        return self._price(name).status != "unavailable"

    def _taken(self, names: Iterable[str]) -> dict[str, str]:
        """These tests and all that they need, each with the test that brought it in."""
        taken = {name: name for name in names}
        queue = list(taken)
        for name in queue:
            for need in self._price(name).needs:
                if need not in taken:
                    taken[need] = name
                    queue.append(need)
        return taken

    def _charges(self, names: Iterable[str]) -> dict[Charge, int]:
        charges: dict[Charge, int] = {}
        for name in self._taken(names):
            price = self._price(name)
            charges["order", price.bundle or name] = price.cents or 0
            if price.group:
                charges["fee", price.group] = self.fees[price.group]
        return charges

    def _note(self, values: Sequence[str], needed_for: str | None) -> str:
        price = self._price(values[0])
        if price.bundle:
            return f"{counted(len(values), 'value')}: {listed(values)}"
        if price.status == "always":
            return "Always taken"
        if needed_for:
            return f"Needed for “{needed_for}”"
        if price.needs:
            return f"Calculated from {listed(price.needs)}"
        return f"Covered by the fee for “{price.group}”" if price.group and not price.cents else ""

    def _check(self, name: str, price: Price) -> None:
        if price.cents is not None:
            _check_amount(f"The price of “{name}”", price.cents)
        elif price.status != "unavailable":
            raise InputError(
                f"“{name}” has no price. Give it one (0 if it is free) or mark it unavailable."
            )
        if price.group and price.group not in self.fees:
            raise InputError(
                f"“{name}” shares the fee “{price.group}”, which is not listed. Add it."
            )
        if unknown := [need for need in price.needs if need not in self.prices]:
            raise InputError(f"“{name}” is calculated from {listed(unknown)}, which needs a price.")
        if name in self._taken(price.needs):
            raise InputError(f"“{name}” is calculated from itself. Name the tests that it needs.")
        if price.status == "always" and not self.offered([name]):
            raise InputError(f"“{name}” is always taken but needs an unavailable test. Change one.")


def _check_bundles(prices: dict[str, Price]) -> None:
    firsts: dict[str, str] = {}
    for name, price in prices.items():
        if not price.bundle or price.cents is None:
            continue
        first = firsts.setdefault(price.bundle, name)
        if (price.cents, price.group) != (prices[first].cents, prices[first].group):
            raise InputError(
                f"The bundle “{price.bundle}” has two prices: {listed([first, name])} differ in "
                "price or in shared fee. Give one for the whole bundle."
            )
        if price.bundle in prices and prices[price.bundle].bundle != price.bundle:
            raise InputError(
                f"“{price.bundle}” names a bundle and another test. Rename the bundle."
            )


def _check_amount(what: str, cents: int) -> None:
    if not 0 <= cents <= MOST_CENTS:
        raise InputError(f"{what} is {cents / 100:,.2f}. Give 0 to {MOST_CENTS // 100:,}.")


def to_cents(amount: float) -> int:
    """An amount of money as whole cents, with half a cent rounded up."""
    return int(np.floor(round(amount * 100, 4) + 0.5))
