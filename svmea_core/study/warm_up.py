"""Compile the kernels ahead of need, by running a tiny study through every main step."""

import numpy as np
import pandas as pd

from svmea_core.study.panels import picked
from svmea_core.study.patient import explainer
from svmea_core.study.settings import Settings
from svmea_core.study.start import new_study
from svmea_core.study.steps.plans import MAIN_STEPS


def warm_up() -> None:
    rng = np.random.default_rng(0)
    ill = np.arange(40) % 2
    table = pd.DataFrame({"marker": rng.normal(ill), "other": rng.normal(size=40), "ill": ill})
    study = new_study(table, target="ill", settings=Settings(effort="quick")).run(*MAIN_STEPS)
    if case := explainer(study).examine(picked(study).validated.model.encoder.fill):
        _ = case.shapley
