"""The steps that "Run everything" runs, and every step whose result a study file can hold."""

from typing import Any

from svmea_core.study.steps.baselines import BASELINES
from svmea_core.study.steps.card import CARD, STAGE_CARDS
from svmea_core.study.steps.cases import CASES
from svmea_core.study.steps.comparison import TRIALS
from svmea_core.study.steps.frequent_tests import FREQUENT
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.named import NAMED
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.steps.svm import SVM
from svmea_core.study.steps.today import TODAY
from svmea_core.study.study import Step

MAIN_STEPS: tuple[Step[Any], ...] = (FRONT, SVM, PROTOTYPES, CARD, STAGED, TODAY)
REPORT_STEPS: tuple[Step[Any], ...] = (*MAIN_STEPS, STAGE_CARDS, BASELINES, CASES)
# Each comes after those that it depends on.
STEPS: tuple[Step[Any], ...] = (*REPORT_STEPS, NAMED, FREQUENT, *TRIALS.values())
