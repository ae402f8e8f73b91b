"""What a panel of tests costs. Money is whole cents, so that sums and budgets compare exactly.

A panel pays once for each test it takes and once for the fee of each group it touches:

- a shared fee, such as a blood draw, is the fee of a group;
- a bundle is a group whose fee is the whole price and whose tests add nothing;
- a derived value adds nothing itself but takes the tests that it `needs`;
- a test that is always taken is on every bill;
- a test that is unavailable, or has no price, is in no panel.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.errors import InputError

Status = Literal["optional", "always", "unavailable"]
Charge = tuple[Literal["test", "fee"], str]

UNIT_COST = 100  # of every attribute, where there are no prices
MOST_CENTS = 10**12


@dataclass(frozen=True)
class Price:
    """One test's terms."""

    cents: int | None  # on top of its group's fee; None only if it is unavailable
    group: str = ""
    status: Status = "optional"
    needs: tuple[str, ...] = ()  # the tests it is calculated from


@dataclass(frozen=True)
class BillLine:
    item: str
    cents: int
    note: str = ""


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
    """Prices by attribute. With none, every attribute costs 1 and a cost is a count."""

    prices: dict[str, Price] = field(default_factory=dict)
    fees: dict[str, int] = field(default_factory=dict)  # by group
    currency: str = ""

    def __post_init__(self) -> None:
        for name, price in self.prices.items():
            self._check(name, price)
        for group, fee in self.fees.items():
            _check_amount(f"The shared fee of “{group}”", fee)

    @property
    def is_money(self) -> bool:
        return bool(self.prices)

    def show(self, cents: float) -> str:
        """An amount in words: "$18.61" or "3 tests"."""
        if self.is_money:
            space = " " if self.currency[-1:].isalpha() else ""
            return f"{'-' * int(cents < 0)}{self.currency}{space}{abs(cents) / 100:,.2f}"
        count = cents / UNIT_COST
        return counted(int(count), "test") if count % 1 == 0 else f"{count:.1f} tests"

    def offered(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of these attributes that a panel may hold."""
        return tuple(name for name in names if all(map(self._on_offer, self._taken([name]))))

    def cost(self, names: Iterable[str]) -> int:
        return sum(line.cents for line in self.bill(names))

    def bill(self, names: Iterable[str]) -> tuple[BillLine, ...]:
        """A line for each test taken, and for each shared fee after the first test to incur it."""
        panel = dict.fromkeys(names)
        taken = self._taken([*panel, *self._always])
        if refused := [name for name in taken if not self._on_offer(name)]:
            raise InputError(f"The tariff does not offer {listed(refused)}. Give each a price.")
        lines: dict[Charge, BillLine] = {}
        for name in taken:
            price = self._price(name)
            note = self._note(name, None if name in panel else taken[name])
            lines["test", name] = BillLine(name, self._cents(("test", name)), note)
            if price.group and ("fee", price.group) not in lines:
                sharing = [other for other in taken if self._price(other).group == price.group]
                lines["fee", price.group] = BillLine(
                    f"Shared fee: {price.group}",
                    self.fees[price.group],
                    f"Paid once for {listed(sharing)}",
                )
        return tuple(lines.values())

    def pricing(self, names: Sequence[str]) -> Pricing:
        offered, always = set(self.offered(names)), self._taken(self._always)
        paid = self._charges(always)
        extra = [self._charges([name]) - paid if name in offered else set() for name in names]
        uses = Counter(charge for charges in extra for charge in charges)
        shared = sorted(charge for charge, count in uses.items() if count > 1)
        own = [sum(self._cents(c) for c in charges if uses[c] == 1) for charges in extra]
        incurs = [[charge in charges for charge in shared] for charges in extra]
        return Pricing(
            available=np.array([name in offered for name in names], dtype=bool),
            always=np.array([name in always for name in names], dtype=bool),
            base=sum(map(self._cents, paid)),
            own=np.array(own, dtype=np.int64),
            incurs=np.array(incurs, dtype=np.float32).reshape(len(names), len(shared)),
            shared=np.array([self._cents(charge) for charge in shared], dtype=np.int64),
        )

    @cached_property
    def _always(self) -> tuple[str, ...]:
        return tuple(name for name, price in self.prices.items() if price.status == "always")

    def _price(self, name: str) -> Price:
        if not self.is_money:
            return Price(UNIT_COST)
        return self.prices.get(name) or Price(None, status="unavailable")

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

    def _charges(self, names: Iterable[str]) -> set[Charge]:
        charges: set[Charge] = set()
        for name in self._taken(names):
            charges.add(("test", name))
            if group := self._price(name).group:
                charges.add(("fee", group))
        return charges

    def _cents(self, charge: Charge) -> int:
        kind, name = charge
        return self.fees[name] if kind == "fee" else self._price(name).cents or 0

    def _note(self, name: str, needed_for: str | None) -> str:
        price = self._price(name)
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


def _check_amount(what: str, cents: int) -> None:
    if not 0 <= cents <= MOST_CENTS:
        raise InputError(f"{what} is {cents / 100:,.2f}. Give 0 to {MOST_CENTS // 100:,}.")


def to_cents(amount: float) -> int:
    """An amount of money as whole cents, with half a cent rounded up."""
    return int(np.floor(round(amount * 100, 4) + 0.5))
