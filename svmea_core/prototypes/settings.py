"""What the user can choose about prototype extraction."""

from dataclasses import dataclass
from typing import Literal

from svmea_core.errors import InputError
from svmea_core.evolution.coevolution import Credit as Credit

Approach = Literal["pedagogical", "decompositional"]

LIMITS = {
    "per_class": (1, 3),
    "population": (2, 200),
    "generations": (1, 500),
    "synthetic": (0, 20_000),
    "archive": (0, 50),
    "climbs": (0, 500),
    "pruning": (0, 50),
}


@dataclass(frozen=True)
class PrototypeSettings:
    """How prototypes are extracted from an SVM.

    Parameters
    ----------
    per_class : int
        The most prototypes a class may have. It gets one, and another only for a distinct kind of
        patient that clearly helps.
    population, generations : int
        Of coevolution, which has a population for each prototype.
    credit : {"best", "mean", "worst"}
        Which of its teams' results an individual is credited with.
    synthetic : int
        Synthetic patients that the SVM labels, beside the real ones.
    refine : bool
        Whether the evolved prototypes are refined locally and their attributes weighted.
    approach : {"pedagogical", "decompositional"}
        Learn the SVM's diagnoses of all training rows, or of its support vectors only.
    archive : int
        How many of the best complete teams are kept. With 0 the last generation decides.
    climbs : int
        Attribute masks that a hill climber tries. With 0 every attribute is used.
    pruning : float
        The level of pruning, in percent. The pruned prototypes are the model.
    """

    per_class: int = 3
    population: int = 16
    generations: int = 20
    credit: Credit = "best"
    synthetic: int = 8_000
    refine: bool = True
    approach: Approach = "pedagogical"
    archive: int = 1
    climbs: int = 0
    pruning: float = 0.0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"Set the prototypes' {name} between {low} and {high}.")


# The book's form: one prototype per class, evolved on real rows with all attributes alike.
PLAIN = PrototypeSettings(per_class=1, population=32, generations=60, synthetic=0, refine=False)
CLIMBS = 60  # enough for a few restarts on a table of a dozen attributes
