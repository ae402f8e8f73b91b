"""A study: data, tariff, settings, the picked panel and every result, as one immutable value."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from svmea_core.data.cohort import Cohort
from svmea_core.data.dataset import Dataset
from svmea_core.data.tariff.prices import Tariff
from svmea_core.memo import Memo, memoised
from svmea_core.study.settings import Settings
from svmea_core.work import Work, finish, portion

T = TypeVar("T")

# Going back to a recent panel or setting finds its result again; older ones are dropped.
RESULTS_KEPT_PER_STEP = 3


@dataclass(frozen=True)
class Step(Generic[T]):
    """One computation on a study.

    `inputs` lists everything the result depends on, as plain values and frozen dataclasses.
    `needs` names the steps whose results `compute` reads. `companions` run straight after it,
    because its result is only shown beside theirs. A step that `leads` runs before all others in
    a plan, because its result changes their inputs.
    """

    name: str
    result_type: type[T]
    inputs: Callable[["Study"], object]
    compute: Callable[["Study"], Work[T]]
    needs: Callable[["Study"], tuple["Step[Any]", ...]] = lambda study: ()
    companions: tuple["Step[Any]", ...] = ()
    leads: bool = False
    weight: float = 1.0  # its rough share of the time, for the progress bar

    def stamp(self, study: "Study") -> str:
        return _stamp(study, self)


@dataclass(frozen=True, eq=False)
class Result:
    """What a step returned, stamped with the inputs it came from."""

    step: str
    stamp: str
    value: Any


@dataclass(frozen=True, eq=False)
class Study(Memo):
    """Change it with `dataclasses.replace`; results whose inputs changed stop being current."""

    data: Dataset
    tariff: Tariff = field(default_factory=Tariff)
    settings: Settings = field(default_factory=Settings)
    pick: tuple[str, ...] | None = None  # the picked panel's tests; None follows the recommendation
    results: tuple[Result, ...] = ()

    @property
    def cohort(self) -> Cohort:
        return self.data.cohort

    def get(self, step: Step[T]) -> T | None:
        """The step's result for the present inputs, if there is one."""
        made = [result for result in self.results if result.step == step.name]
        stamp = step.stamp(self) if made else None
        return next((result.value for result in made if result.stamp == stamp), None)

    def __getitem__(self, step: Step[T]) -> T:
        value = self.get(step)
        if value is None:
            raise LookupError(f"The study has no current result for the step {step.name!r}.")
        return value

    def latest(self, step: Step[T]) -> T | None:
        """The step's newest result, even if it is out of date."""
        return next((r.value for r in reversed(self.results) if r.step == step.name), None)

    def out_of_date(self, step: Step[Any]) -> bool:
        """Whether the step was run, but on other inputs."""
        return self.latest(step) is not None and self.get(step) is None

    def with_results(self, *results: Result) -> "Study":
        """Add results, such as those of a job that ran on an earlier copy of this study."""
        kept: dict[tuple[str, str], Result] = {}
        per_step: Counter[str] = Counter()
        for result in reversed((*self.results, *results)):
            key = (result.step, result.stamp)
            if key not in kept and per_step[result.step] < RESULTS_KEPT_PER_STEP:
                kept[key] = result
                per_step[result.step] += 1
        return replace(self, results=tuple(reversed(kept.values())))

    def plan(self, *steps: Step[Any]) -> tuple[Step[Any], ...]:
        """These steps in order, with the needs and companions that have no current result."""
        leading = [step for step in _in_order(self, steps) if step.leads]
        ordered = _in_order(self, (*leading, *steps))
        return tuple(step for step in ordered if step in steps or self.get(step) is None)

    def work(
        self, *steps: Step[Any], done: Callable[[Result], object] | None = None
    ) -> Work["Study"]:
        """Compute what the plan lacks. `done` receives each result as soon as it is there."""
        study, start, plan = self, 0.0, self.plan(*steps)
        for step in plan:
            end = start + step.weight / sum(planned.weight for planned in plan)
            if study.get(step) is None:
                value = yield from portion(step.compute(study), start, end, step=step.name)
                result = Result(step.name, step.stamp(study), value)
                study = study.with_results(result)
                if done:
                    done(result)
            start = end
        return study

    def run(self, *steps: Step[Any]) -> "Study":
        """The study with these steps' results."""
        return finish(self.work(*steps))


@memoised
def _stamp(study: Study, step: Step[Any]) -> str:
    inputs = (study.data.fingerprint, step.inputs(study))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]


def _in_order(study: Study, steps: tuple[Step[Any], ...]) -> list[Step[Any]]:
    ordered = [
        each
        for step in steps
        for each in (*_in_order(study, step.needs(study)), step, *step.companions)
    ]
    return list(dict.fromkeys(ordered))
