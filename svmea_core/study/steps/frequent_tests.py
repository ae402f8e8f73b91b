"""The paper's other ways to choose a panel from the study's front."""

import numpy as np
import pandas as pd

from svmea_core.memo import memoised
from svmea_core.methods import front_choices
from svmea_core.study.inputs import setting
from svmea_core.study.panels import Panel, offered_panels
from svmea_core.study.steps.front import FRONT
from svmea_core.study.steps.svm import effort, orderable_cohort
from svmea_core.study.study import Step, Study
from svmea_core.svm.model import Validated
from svmea_core.work import Work


def _validate(study: Study) -> Work[Validated]:
    count, recipe = study.settings.methods.frequent, study.settings.recipe
    cohort = orderable_cohort(study)
    return front_choices.validate_frequent(cohort, study[FRONT], count, recipe, effort(study))


_COUNT = setting("frequent", "the number of tests to take", int | None, "methods.frequent")
FREQUENT = Step(
    "most frequent",
    Validated,
    inputs=lambda study: (*FRONT.inputs(study), _COUNT),
    compute=_validate,
    needs=lambda study: (FRONT,),
    effort=effort,
)


def weighted_panel(study: Study) -> Panel:
    """The panel with the best weighted sum of the search's two objectives."""
    offers = study[FRONT].offers
    costs, scores = np.array([(offer.cost, offer.search_score) for offer in offers]).T
    index = front_choices.weighted_choice(costs, scores, study.settings.methods.score_weight)
    return offered_panels(study)[index]


@memoised
def frequent_tests(study: Study) -> tuple[str, ...]:
    return front_choices.most_frequent(
        study[FRONT].front, study.cohort, study.settings.methods.frequent
    )


@memoised
def frequency_table(study: Study) -> pd.DataFrame:
    """Every attribute that the search considered, commonest on the front first."""
    front = study[FRONT].front
    names, counts = front.scored.names, front_choices.frequencies(front)
    table = pd.DataFrame(
        {
            "Test": names,
            "Panels": [counts[name] for name in names],
            "Information gain (bits)": front_choices.information_gains(study.cohort, names),
        }
    )
    return table.sort_values(list(table)[1:], ascending=False, ignore_index=True)
