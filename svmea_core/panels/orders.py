"""What a search chooses among: orders, each of which reports one value or a bundle of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmea_core.data.tariff.prices import Pricing, Tariff


@dataclass(frozen=True, eq=False)
class Orders:
    """A choice is a row of booleans over the orders; a mask is one over the attributes."""

    members: np.ndarray  # (orders, attributes) bool: the values that a panel takes from each order
    pricing: Pricing  # over the attributes

    @classmethod
    def of(cls, tariff: Tariff, names: Sequence[str]) -> Orders:
        """Each order with all of its values that are among these attributes."""
        order_of = {
            value: number
            for number, line in enumerate(tariff.items(names))
            for value in line.values
        }
        owners = np.array([order_of[name] for name in names])
        return cls(np.unique(owners)[:, None] == owners, tariff.pricing(names))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def always(self) -> np.ndarray:
        """The choice of the orders that every patient has."""
        return self.choices(self.pricing.always)

    def masks(self, choices: np.ndarray) -> np.ndarray:
        return choices[..., self.members.argmax(axis=0)] & self.members.any(axis=0)

    def choices(self, masks: np.ndarray) -> np.ndarray:
        return masks.astype(np.float32) @ self.members.T > 0

    def costs(self, choices: np.ndarray) -> np.ndarray:
        return self.pricing.costs(self.masks(choices))

    def best(self, merit: np.ndarray) -> np.ndarray:
        """For each order, the highest merit among its values."""
        return np.where(self.members, merit, -np.inf).max(axis=1)

    def keeping(self, useful: np.ndarray, merit: np.ndarray) -> Orders:
        """With only the useful values of each bundle, and at least its best."""
        kept = useful | (merit >= self.best(merit)[:, None])
        return Orders(self.members & kept, self.pricing)
