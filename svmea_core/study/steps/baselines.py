"""The step that fits other classifiers on the picked panel's tests and folds."""

from svmea_core.evidence.baselines import Baselines, fit_baselines
from svmea_core.study.panels import explained_inputs, explained_needs, picked
from svmea_core.study.study import Step, Study
from svmea_core.work import Work


def _fit(study: Study) -> Work[Baselines]:
    svm, settings = picked(study).validated, study.settings
    return fit_baselines(study.cohort, svm, settings.recipe, settings.operating_point)


BASELINES = Step(
    "baselines", Baselines, inputs=explained_inputs, compute=_fit, needs=explained_needs
)
