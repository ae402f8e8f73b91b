"""The steps that compare methods on the study's folds: one each, so none is run twice."""

from dataclasses import dataclass, replace
from functools import partial

from svmea_core.data.names import listed
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import Metric, estimate
from svmea_core.evaluation.paired import difference
from svmea_core.memo import memoised
from svmea_core.methods.catalogue import METHODS
from svmea_core.methods.learners import Terms
from svmea_core.methods.trial import Trial, run_trial, time_search
from svmea_core.panels.screening import MOST_ATTRIBUTES
from svmea_core.parallel import together
from svmea_core.study.inputs import EFFORT, METRIC, PRICES, SCALING, SEED, Input
from svmea_core.study.steps.front import FRONT, search_tariff
from svmea_core.study.steps.svm import TESTS, effort, orderable, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.svm.recipe import Recipe
from svmea_core.svm.spec import SvmSpec
from svmea_core.work import Work

DEFAULT = "default"
DEFAULT_NAME = "svmea's recommended panel"
DEFAULT_WHEN = "When tests cost money: it is the only one here that searches on their price."


def compared_metric(study: Study) -> Metric:
    """The study's metric. Most published methods cannot be held to a required sensitivity."""
    return "balanced_accuracy" if study.settings.metric == "specificity" else study.settings.metric


def _recipe(study: Study) -> Recipe:
    """Each method brings its own kernel, so the study's is no input to it."""
    recipe = replace(study.settings.recipe, spec=SvmSpec())
    if recipe.objective == "specificity":
        return replace(recipe, objective="balanced_accuracy")
    return recipe


def _default_trial(study: Study) -> Work[Trial]:
    """The record is the front's first split, as the other methods get. One more search times it."""
    terms = Terms(search_tariff(study), study.settings.recipe, effort(study))
    task = partial(time_search, orderable_cohort(study), terms)
    [seconds] = yield from together([task], DEFAULT_NAME)
    validated = study[FRONT].recommended.validated.at(_recipe(study).operating_point)
    held_out = validated.held_out.first(1)
    fold_attributes = tuple(m.names for m in validated.fold_models[: held_out.folds.max() + 1])
    return Trial(held_out, validated.model.names, fold_attributes, seconds)


def _trial(key: str, study: Study) -> Work[Trial]:
    terms = Terms(study.tariff, _recipe(study), effort(study))
    return run_trial(METHODS[key].learn, orderable_cohort(study), terms, METHODS[key].name)


_METRIC = Input("compared metric", METRIC.words, str, compared_metric)


def _trial_inputs(study: Study) -> tuple[Input, ...]:
    screened = len(orderable(study)) > MOST_ATTRIBUTES  # prices steer nothing but the screening
    return TESTS, _METRIC, SCALING, SEED, EFFORT, *([PRICES] if screened else [])


TRIALS: dict[str, Step[Trial]] = {
    DEFAULT: Step(
        f"method {DEFAULT}",
        Trial,
        FRONT.inputs,
        _default_trial,
        lambda study: (FRONT,),
        weight=2,
        effort=effort,
    ),
    **{
        key: Step(
            f"method {key}", Trial, _trial_inputs, partial(_trial, key), weight=2, effort=effort
        )
        for key in METHODS
    },
}


def available(study: Study) -> tuple[str, ...]:
    """The methods that suit the number of classes."""
    k = len(study.cohort.classes)
    return tuple(key for key, method in METHODS.items() if method.least_classes <= k)


def with_methods(study: Study, *keys: str) -> Study:
    """Choose the methods to compare.

    Parameters
    ----------
    study : Study
    *keys : str
        Such as "nsga2" or "cc"; docs/methods.md lists them.

    Returns
    -------
    Study
    """
    if refused := [key for key in keys if key not in (DEFAULT, *available(study))]:
        raise InputError(
            f"{listed(refused)} is no method for a table of {len(study.cohort.classes)} classes. "
            f"Choose from: {', '.join(available(study))}."
        )
    methods = replace(study.settings.methods, compared=tuple(k for k in METHODS if k in keys))
    return replace(study, settings=replace(study.settings, methods=methods))


def chosen(study: Study) -> tuple[str, ...]:
    return DEFAULT, *(key for key in available(study) if key in study.settings.methods.compared)


def comparison_steps(study: Study) -> tuple[Step[Trial], ...]:
    """List the steps that compare the chosen methods.

    Parameters
    ----------
    study : Study

    Returns
    -------
    tuple of Step
        One for each method, svmea's own first. Pass them to `Study.run`.
    """
    return tuple(TRIALS[key] for key in chosen(study))


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's line in the comparison."""

    key: str
    name: str
    when: str
    trial: Trial
    score: Estimate
    lead: Estimate  # over the default, paired
    cost: int
    fold_costs: tuple[int, ...]


@memoised
def entries(study: Study) -> tuple[Entry, ...]:
    """The chosen methods that have a current result, the default first. None without it."""
    default, metric = study.get(TRIALS[DEFAULT]), compared_metric(study)
    if default is None:
        return ()
    return tuple(
        Entry(
            key,
            METHODS[key].name if key in METHODS else DEFAULT_NAME,
            METHODS[key].when if key in METHODS else DEFAULT_WHEN,
            trial,
            estimate(trial.held_out, metric),
            difference(trial.held_out, default.held_out, metric),
            study.tariff.cost(trial.attributes),
            tuple(map(study.tariff.cost, trial.fold_attributes)),
        )
        for key in chosen(study)
        if (trial := study.get(TRIALS[key]))
    )
