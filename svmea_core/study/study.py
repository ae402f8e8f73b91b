"""A study: data, tariff, settings, the picked panel and every result, as one immutable value."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from svmea_core.data.cohort import Cohort
from svmea_core.data.dataset import Dataset
from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.memo import Memo
from svmea_core.panels.settings import Edit, Effort
from svmea_core.study.inputs import DATA, Input, causes, in_words
from svmea_core.study.results import Origin, this_release, worth_keeping
from svmea_core.study.results import Result as Result
from svmea_core.study.settings import Settings
from svmea_core.work import Work, finish, portion


@dataclass(frozen=True)
class Step[T]:
    """One computation on a study.

    `inputs` names everything the result depends on, apart from the data, which always counts.
    `needs` names the steps whose results `compute` reads. `companions` run straight after it,
    because its result is only shown beside theirs. A step that `leads` runs before all others in
    a plan, because its result changes their inputs.
    """

    name: str
    result_type: type[T]
    inputs: Callable[[Study], tuple[Input, ...]]
    compute: Callable[[Study], Work[T]]
    needs: Callable[[Study], tuple[Step[Any], ...]] = lambda study: ()
    companions: tuple[Step[Any], ...] = ()
    leads: bool = False
    weight: float = 1.0  # its rough share of the time, for the progress bar
    effort: Callable[[Study], Effort] | None = None  # None if it only builds on other results

    def values(self, study: Study) -> dict[Input, object]:
        """The value that each of its inputs has in this study."""
        return {each: study.value(each) for each in (DATA, *self.inputs(study))}

    def stamp(self, study: Study) -> str:
        """A short key that changes whenever an input does."""
        return hashlib.sha256(repr([*self.values(study).values()]).encode()).hexdigest()[:20]

    def changes(self, before: Study, after: Study) -> tuple[Input, ...]:
        """What the user changed, of the things that this step depends on."""
        return causes(after.differing(self.values(before)))


@dataclass(frozen=True, eq=False)
class Study(Memo):
    """Data, prices, settings, the picked panel and the results worked out from them.

    Change it with `dataclasses.replace`. A result whose inputs changed is out of date until they
    are changed back.

    Parameters
    ----------
    data : Dataset
        The table and the choices made about it.
    tariff : Tariff
        The prices.
    settings : Settings
        How models are searched for and judged.
    pick : tuple of str or None
        The picked panel's tests. None follows the recommendation.
    results : tuple of Result
        Oldest first, current or not.
    saved_data : Dataset or None
        The data as they were opened. Going back to their choices restores their cohort, which
        another release might derive differently.
    edit : Edit or None
        The searched panel that the pick was made from; see `with_panel`.
    """

    data: Dataset
    tariff: Tariff = field(default_factory=Tariff)
    settings: Settings = field(default_factory=Settings)
    pick: tuple[str, ...] | None = None
    results: tuple[Result, ...] = ()
    saved_data: Dataset | None = field(default=None, repr=False)
    edit: Edit | None = None

    def __post_init__(self) -> None:
        saved = self.saved_data
        if saved and all(
            getattr(saved, f.name) == getattr(self.data, f.name) for f in fields(saved)
        ):
            object.__setattr__(self, "data", saved)
        if self.tariff.together != self.data.bundles:
            object.__setattr__(self, "tariff", replace(self.tariff, together=self.data.bundles))

    @property
    def cohort(self) -> Cohort:
        return self.data.cohort

    @cached_property
    def _values(self) -> dict[Input, object]:
        return {}

    def value(self, of: Input) -> object:
        """An input's present value; None if it has none because the data are refused."""
        if of not in self._values:
            try:
                self._values[of] = of.of(self)
            except InputError:
                self._values[of] = None
        return self._values[of]

    def differing(self, values: dict[Input, object]) -> tuple[Input, ...]:
        """The inputs that no longer have these values."""
        now = self.value
        return tuple(each for each, was in values.items() if was != now(each))

    def is_current(self, result: Result) -> bool:
        return not self.differing(result.inputs)

    def changes(self, result: Result) -> tuple[Input, ...]:
        """What the user has changed since the result was made; nothing if it is current."""
        return causes(self.differing(result.inputs))

    def _made(self, step: Step[Any]) -> list[Result]:
        return [result for result in reversed(self.results) if result.step == step.name]

    def result(self, step: Step[Any]) -> Result | None:
        """The step's result for the present inputs, with its origin, if there is one."""
        return next(filter(self.is_current, self._made(step)), None)

    def get[T](self, step: Step[T]) -> T | None:
        """The step's result for the present inputs, if there is one."""
        result = self.result(step)
        return result.value if result else None

    def __getitem__[T](self, step: Step[T]) -> T:
        value = self.get(step)
        if value is None:
            raise LookupError(f"The study has no current result for the step {step.name!r}.")
        return value

    def latest[T](self, step: Step[T]) -> T | None:
        """The step's newest result, even if it is out of date."""
        return next((result.value for result in self._made(step)), None)

    def out_of_date(self, step: Step[Any]) -> bool:
        """Whether the step was run, but on other inputs."""
        return self.cause(step) is not None

    def cause(self, step: Step[Any]) -> str | None:
        """What changed to put the step out of date, such as "the prices"; None if it is not."""
        nearest = min(map(self.changes, self._made(step)), key=len, default=())
        return in_words(nearest) if nearest else None

    @property
    def earlier_results(self) -> tuple[Result, ...]:
        """The results that an earlier release made, and those built on them."""
        return tuple(result for result in self.results if result.origin.earlier)

    def without_earlier_results(self) -> Study:
        """The study without `earlier_results`, and with its cohort as this release derives it."""
        results = tuple(result for result in self.results if not result.origin.earlier)
        return replace(self, data=replace(self.data), results=results, saved_data=None)

    def with_results(self, *results: Result) -> Study:
        """Add results, such as those of a job that ran on an earlier copy of this study."""
        whole = replace(self, results=(*self.results, *results))
        return replace(self, results=worth_keeping(whole.results, whole.is_current))

    def plan(self, *steps: Step[Any]) -> tuple[Step[Any], ...]:
        """These steps in order, with the needs and companions that have no current result."""
        leading = [step for step in _in_order(self, steps) if step.leads]
        ordered = _in_order(self, (*leading, *steps))
        return tuple(step for step in ordered if step in steps or self.get(step) is None)

    def work(
        self, *steps: Step[Any], done: Callable[[Result], object] | None = None
    ) -> Work[Study]:
        """Compute what the plan lacks. `done` receives each result as soon as it is there."""
        study, start, plan = self, 0.0, self.plan(*steps)
        for step in plan:
            end = start + step.weight / sum(planned.weight for planned in plan)
            if study.get(step) is None:
                value = yield from portion(step.compute(study), start, end, step=step.name)
                result = Result(step.name, step.values(study), _origin(study, step), value)
                study = study.with_results(result)
                if done:
                    done(result)
            start = end
        return study

    def run(self, *steps: Step[Any]) -> Study:
        """The study with these steps' results."""
        return finish(self.work(*steps))


def _origin(study: Study, step: Step[Any]) -> Origin:
    """A step builds on the current results whose inputs are all among its own."""
    inputs, cohort = step.values(study).keys(), study.cohort
    bases = [r for r in study.results if r.inputs.keys() <= inputs and study.is_current(r)]
    efforts = [base.origin.effort for base in sorted(bases, key=lambda base: -len(base.inputs))]
    return Origin(
        release=this_release(),
        effort=step.effort(study) if step.effort else next(iter(efforts), None),
        cohort=study.data.fingerprint,
        rows=len(cohort),
        patients=cohort.n_patients,
        rests_on=next((base.origin.oldest for base in bases if base.origin.earlier), None),
    )


def _in_order(study: Study, steps: tuple[Step[Any], ...]) -> list[Step[Any]]:
    ordered = [
        each
        for step in steps
        for each in (*_in_order(study, step.needs(study)), step, *step.companions)
    ]
    return list(dict.fromkeys(ordered))
