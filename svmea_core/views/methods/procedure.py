"""How was it done? The paragraph names what ran on this study, and nothing that did not."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from svmea_core.data.names import counted, listed
from svmea_core.evaluation.metrics import in_sentence
from svmea_core.panels.curve import LEAD_OF_ALL, SLACK
from svmea_core.prototypes.extraction import MOST_SYNTHETIC_VALUES
from svmea_core.prototypes.selection import MOST_ATTRIBUTES
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.panels import picked
from svmea_core.study.steps.card import CARD
from svmea_core.study.steps.front import FRONT, rare_tests, search_tariff
from svmea_core.study.steps.protocols import STAGED
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.steps.today import today_needs_svm, todays_rule, todays_tests
from svmea_core.study.study import Study
from svmea_core.svm.recipe import INNER_FOLDS
from svmea_core.views.blocks import View
from svmea_core.views.panels.performance import scale_notes
from svmea_core.views.words import folds_run, in_points, metric_name

MOST_NAMED = 50
_SCALINGS = {
    "robust": "by the mean of their rank and their place between percentiles 2.5 and 97.5",
    "rank": "by rank",
    "minmax": "between their smallest and largest values",
}
_KERNELS = {"rbf": "radial", "linear": "linear", "polynomial": "polynomial", "sigmoid": "sigmoid"}
_SCHEMES = {"ovo": "one against one", "ova": "one against all", "dag": "by a decision DAG"}


def procedure_view(study: Study) -> View:
    parts = _panels(study), _verdicts(study), _prototypes(study), _protocols(study)
    yield " ".join(chain(*parts, scale_notes(study)))


def _panels(study: Study) -> Iterator[str]:
    settings, spec = study.settings, picked(study).validated.model.machine.spec
    if np.isnan(study.cohort.values).any():
        yield "Missing values were replaced by the median or the commonest category."
    yield f"Measurements were scaled {_SCALINGS[settings.scaling]}."
    weighting = "unweighted" if settings.metric == "accuracy" else "class-weighted"
    scheme = f", with the classes separated {_SCHEMES[spec.scheme]}"
    yield (
        f"The models were {weighting} support vector machines (SVMs) with a "
        f"{_KERNELS[spec.kernel]} kernel{scheme * (len(study.cohort.classes) > 2)}, "
        "calibrated by Platt's method."
    )
    aim = metric_name(study)
    if settings.metric == "specificity":
        aim += f" at {100 * settings.recipe.required_sensitivity:g}% sensitivity"
    price = "cost, shared fees included" if search_tariff(study).is_money else "the number of tests"
    front = study[FRONT]
    yield (
        "A search by NSGA-II, with a full sweep where that was affordable, scored "
        f"{len(front.front.scored.scores):,} combinations of tests, C and gamma by "
        f"{INNER_FOLDS}-fold cross-validation, trading a smooth measure of {aim} against {price}."
    )
    if front.recommended.own:
        yield from _tiers(study)
    else:
        yield "It recommended the cheapest panel within 1 point of the best."
    if picked(study).offer is None and not picked(study).whole:
        yield "The reported panel is the user's choice."
    gamma = f" and gamma = {spec.gamma:.3g}" * (spec.kernel != "linear")
    yield f"The reported model has C = {spec.C:.3g}{gamma}."
    yield f"Thresholds were set on the training rows {_operating_aim(study)}."
    yield (
        f"All of this was repeated inside {folds_run(picked(study).validated.held_out)}. The folds "
        "were stratified and kept each patient's rows together. "
        "Every score comes from the rows held out, unless it is marked as the search's own. "
        "The 95% intervals are Wilson's for scores and "
        "Wald's for paired differences, widened for repeated patients and for cross-validation."
    )


def _tiers(study: Study) -> Iterator[str]:
    yield "That measure was averaged with the fit of an additive ridge regression."
    if rare := rare_tests(study):
        yield f"The search left out {listed(rare, MOST_NAMED)}, which most rows lacked."
    yield (
        "Each price tier holds the orders that most of the outer folds' shorter searches chose. "
        f"The recommended tier is the cheapest within {in_points(SLACK)} of the top of a monotone "
        f"fit of the held-out smooth measure and of the AUC, or {in_points(2 * SLACK)} at an equal "
        f"score; all tests had to lead by at least {in_points(LEAD_OF_ALL)}. A tier's reported "
        "score is the monotone fit of the nested scores, capped by the cross-validated score "
        "of its own tests and by the scores of the dearer tiers."
    )


def _operating_aim(study: Study) -> str:
    point = study.settings.operating_point
    match point.aim:
        case "balanced":
            return "to weigh every class equally"
        case "likeliest":
            return "to give the likeliest diagnosis"
        case "cost":
            return (
                f"for the least cost, at {point.missed_case:,.10g} for a missed case and "
                f"{point.false_alarm:,.10g} for a false alarm"
            )
        case _:
            return f"for a {point.aim} of {100 * point.target:g}%"


def _verdicts(study: Study) -> Iterator[str]:
    stated = study.settings.evidence
    today, rule = listed(todays_tests(study), MOST_NAMED), todays_rule(study)
    if rule:
        today = f"the rule “{rule}”, as it stands"
    elif not today_needs_svm(study):
        today = "all tests"
    yield (
        f"A verdict compares a panel or protocol with today's practice ({today}) on the patients "
        "who had the tests in which the two differ. A cheaper one had to be non-inferior by a "
        f"margin of {in_points(stated.margin)} of {in_sentence(judged_metric(study))}, and any "
        "other superior; neither could lose more than that in sensitivity for any class."
    )
    if stated.prevalence:
        share = f"{100 * stated.prevalence:g}%"
        yield f"Probabilities were moved by Bayes' rule to a prevalence of {share}."
    if stated.external is not None:
        yield "The final model was scored on a second table, with nothing refitted."


def _prototypes(study: Study) -> Iterator[str]:
    if (extracted := study.get(PROTOTYPES)) is None:
        return
    settings, width = study.settings.prototypes, len(extracted.model.names)
    taught = (
        "its support vectors" if settings.approach == "decompositional" else "the training rows"
    )
    if synthetic := min(settings.synthetic, MOST_SYNTHETIC_VALUES // width):
        taught += (
            f" and of {counted(synthetic, 'synthetic patient')}, each a mixture of two real ones"
        )
    yield (
        f"Prototypes, at most {settings.per_class} per class, were evolved by cooperative "
        f"coevolution to repeat the SVM's diagnoses of {taught}."
    )
    if width > MOST_ATTRIBUTES:
        yield f"The SVM's attributes were first narrowed to at most {MOST_ATTRIBUTES} for them."
    if settings.climbs:
        yield "Their attributes were chosen by hill climbing."
    if any(point.refining for point in extracted.trace):
        yield "Their values and the attributes' weights were then refined by gradient descent."
    if extracted.level:
        yield f"They were pruned at a level of {extracted.level:g}%."
    if study.get(CARD):
        yield (
            "The points card is a sparse logistic regression on the SVM's probabilities for real "
            "and synthetic patients, with its directions held to the prototypes' and its weights "
            "rounded. Prototypes and card were rebuilt in each outer fold of the first repeat."
        )


def _protocols(study: Study) -> Iterator[str]:
    if study.get(STAGED):
        staging = study.settings.staging
        fees = f", and paid shared fees {'at every stage' if staging.new_visits else 'once'}"
        yield f"Protocols had up to {staging.most_stages} stages{fees * bool(study.tariff.fees)}."
