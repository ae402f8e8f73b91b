"""The step that extracts prototypes from the model that the study explains."""

from dataclasses import replace

from svmea_core.prototypes.derived import Needs
from svmea_core.prototypes.settings import PrototypeSettings
from svmea_core.prototypes.validation import Extracted, pruned_and_tested, validate_prototypes
from svmea_core.study.inputs import setting
from svmea_core.study.panels import explained_inputs, explained_needs, picked
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def derived_values(study: Study) -> Needs:
    """What the tariff says that each derived value is calculated from."""
    return {name: price.needs for name, price in study.tariff.prices.items() if price.needs}


def with_pruning(study: Study, level: float) -> Study:
    prototypes = replace(study.settings.prototypes, pruning=level)
    return replace(study, settings=replace(study.settings, prototypes=prototypes))


def _extract(study: Study) -> Work[Extracted]:
    """Prototypes that the study has at another level of pruning are only pruned again."""
    settings, cohort = study.settings.prototypes, study.cohort
    for level in {each.value.level for each in study.results if each.step == PROTOTYPES.name}:
        if known := with_pruning(study, level).get(PROTOTYPES):
            return pruned_and_tested(known.whole, known.trace, known.svm, cohort, settings.pruning)
    validated, seed = picked(study).validated, study.settings.seed
    return validate_prototypes(validated, cohort, settings, seed, derived_values(study))


PROTOTYPE_SETTINGS = setting(
    "prototypes", "the prototypes' settings", PrototypeSettings, "prototypes"
)
PROTOTYPES: Step[Extracted] = Step(
    "prototypes",
    Extracted,
    inputs=lambda study: (*explained_inputs(study), PROTOTYPE_SETTINGS),
    compute=_extract,
    needs=explained_needs,
)
