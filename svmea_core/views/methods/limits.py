"""What can this study not show?"""

from svmea_core.data.names import counted
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import View

FEW_CASES = 100


def limits_view(study: Study) -> View:
    fewest, said = min(study.data.class_patients.values()), []
    if study.settings.evidence.external is None:
        said.append("The figures come from one table. No other site or period has tested them.")
    if fewest < FEW_CASES:
        said.append(f"The smallest class has {counted(fewest, 'patient')}, so intervals are wide.")
    if study.cohort.n_patients < len(study.cohort):
        said.append(
            "Some patients have several rows. Scores, counts and the prevalence are per row."
        )
    if not picked(study).recommended:
        said.append(
            "A panel that was picked for its held-out score looks a little better than it is."
        )
    if not study.tariff.is_money:
        said.append("No prices were given, so every test counts as 1.")
    yield [
        *said,
        "The figures estimate the procedure of searching and then spending this much. Other "
        "patients might lead the search to other tests.",
        "The diagnoses in the table are taken as true. Where a test helped to make the diagnosis, "
        "its worth is overstated.",
        "A test that adds nothing to this diagnosis may be needed for another purpose.",
        "Prototypes and importance describe the model, not the causes of the disease.",
        "svmea is a research tool, not a medical device, and has had no clinical validation.",
    ]
