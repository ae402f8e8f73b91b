"""The named things that results depend on, by which a study says why one is out of date."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from svmea_core.data.tariff.prices import Tariff
from svmea_core.evaluation.operating import OperatingPoint
from svmea_core.svm.spec import SvmSpec

if TYPE_CHECKING:
    from svmea_core.study.study import Study

INPUTS: dict[str, Input] = {}  # every input declared so far, by its key


@dataclass(frozen=True, eq=False)
class Input:
    """One thing that a step depends on. Its values are compared with `==`."""

    key: str  # in the study file, so it never changes
    words: str  # for messages: "the prices"
    kind: Any  # the type of its value
    of: Callable[[Study], object]
    derived: bool = False  # other inputs can change it, so it is blamed only when they are not

    def __post_init__(self) -> None:
        INPUTS[self.key] = self


def setting(key: str, words: str, kind: Any, path: str, derived: bool = False) -> Input:
    """The input that is the attribute `path` of the study's settings."""
    return Input(key, words, kind, attrgetter(f"settings.{path}"), derived)


def causes(changed: Iterable[Input]) -> tuple[Input, ...]:
    """Of inputs that have changed, those that the user changed."""
    changed = tuple(changed)
    return tuple(each for each in changed if not each.derived) or changed


def in_words(inputs: Iterable[Input]) -> str:
    """Such as "the prices, the seed and the effort"."""
    *first, last = dict.fromkeys(each.words for each in inputs)
    return f"{', '.join(first)} and {last}" if first else last


DATA = Input("data", "the data", str, attrgetter("data.fingerprint"))
PRICES = Input("prices", "the prices", Tariff, attrgetter("tariff"))
SEED = setting("seed", "the seed", int, "seed")
METRIC = setting("metric", "the measure to aim for", str, "metric")
REQUIRED = setting("sensitivity", "the required sensitivity", float, "recipe.required_sensitivity")
KERNEL = setting("svm", "the SVM's kernel or scheme", SvmSpec, "svm")
SCALING = setting("scaling", "the scaling", str, "scaling")
EFFORT = setting("effort", "the effort", str, "effort")
COUNTING = setting("counting", "the choice to count tests", bool, "count_attributes")
OPERATING_POINT = setting(
    "operating point",
    "the threshold or the prevalence",
    OperatingPoint,
    "operating_point",
    derived=True,
)
RECIPE = (METRIC, REQUIRED, KERNEL, SCALING, SEED)
