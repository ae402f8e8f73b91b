"""The step that validates a picked panel that is not among the front's tiers."""

from svmea_core.memo import memoised
from svmea_core.panels.named import NamedPanel, validate_named
from svmea_core.panels.pareto import pareto_set
from svmea_core.study.inputs import Input
from svmea_core.study.steps.front import FRONT, pareto_panels, search_tariff, standing_front
from svmea_core.study.steps.svm import SVM, effort, orderable, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _on_offer(study: Study, names: tuple[str, ...] | None) -> tuple[str, ...]:
    wanted = set(names or ())
    return tuple(name for name in orderable(study) if name in wanted)


@memoised
def wanted_tests(study: Study) -> tuple[str, ...]:
    """The pick, without the tests that have since left the table or the tariff."""
    return _on_offer(study, study.pick)


def edited_from(study: Study) -> tuple[str, ...]:
    """The searched panel that the user changed to get the pick, if that is how it came about."""
    return study.edit.origin if study.edit and study.edit.result == study.pick else ()


def searched_origin(study: Study) -> tuple[str, ...]:
    """The panel, chosen by a search on these patients, that the pick is or was made from."""
    fronts = [result.value for result in study.results if result.step == FRONT.name]
    searched = [offer.names for front in fronts for offer in front.offers]
    if points := pareto_panels(study):
        searched += [panel.names for panel in points.panels]
    pick = study.pick or ()
    found = set(pick) in map(set, searched) and set(pick) != set(orderable(study))
    return edited_from(study) or (pick if found else ())


def _validate(study: Study) -> Work[NamedPanel]:
    origin, tariff = _on_offer(study, searched_origin(study)), search_tariff(study)
    folds = (standing_front(study) or study[FRONT]).fold_fronts if origin else ()
    stand_ins = [
        pareto_set(each.scored, tariff).within(tariff.cost(origin)).names for each in folds
    ]
    cohort, recipe = orderable_cohort(study), study.settings.recipe
    return validate_named(cohort, wanted_tests(study), recipe, effort(study), origin, stand_ins)


_WANTED = Input("named tests", "the picked panel", tuple[str, ...], wanted_tests, derived=True)
EDITED = Input("edited from", "the picked panel", tuple[str, ...], edited_from, derived=True)
NAMED = Step(
    "named panel",
    NamedPanel,
    inputs=lambda study: (*SVM.inputs(study), _WANTED, EDITED),
    compute=_validate,
    needs=lambda study: () if standing_front(study) else (FRONT,),
    leads=True,
    weight=2,
    effort=effort,
)
