"""What does the model say of one patient, and what would change that?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Attribute
from svmea_core.data.names import counted, listed, without_unit
from svmea_core.explain.counterfactual import MOST_CHANGES, Counterfactual
from svmea_core.explain.explanation import Explanation
from svmea_core.views.blocks import (
    Note,
    Private,
    Table,
    View,
)


def flip_view(case: Explanation, fixed: tuple[str, ...]) -> View:
    """The least change that alters the diagnosis, and leaves the `fixed` attributes alone."""
    flip = case.flip(fixed)
    yield Private(flip_sentence(case, flip))
    if flip:
        yield Private(Table(flip_table(case, flip), "changes"))
        yield from derived_sentences(case, flip)
    yield Note(
        "This describes how the model behaves. It is not treatment advice: changing a measurement "
        "need not change the disease."
    )


def safe_decimals(probabilities: np.ndarray, thresholds: np.ndarray) -> int:
    """The fewest decimals, from three, at which the rounded figures still give each diagnosis."""
    rows = np.atleast_2d(probabilities)
    ordered = np.sort(rows / thresholds, axis=1)
    rows = rows[ordered[:, -1] - ordered[:, -2] > 1e-11]  # no number of decimals settles a tie
    labels = (rows / thresholds).argmax(axis=1)
    for decimals in range(3, 15):
        if thresholds.round(decimals).all():
            ratios = rows.round(decimals) / thresholds.round(decimals)
            own = np.take_along_axis(ratios, labels[:, None], axis=1)
            if ((ratios >= own).sum(axis=1) <= 1).all():
                return decimals
    return 15


def percent(share: float, decimals: int) -> str:
    """Never 0% or 100%, which no calibrated probability is."""
    least, digits = 10.0**-decimals, decimals - 2
    if share < least / 2:
        return f"under {least:.{digits}%}"
    return f"over {1 - least:.{digits}%}" if share > 1 - least / 2 else f"{share:.{digits}%}"


def shown_value(attribute: Attribute, value: float) -> str:
    """As `Attribute.show`, but a typed value keeps all its digits."""
    if attribute.categorical or np.isnan(value) or value == round(value, attribute.decimals):
        return attribute.show(value)
    return f"{value:.6g} {attribute.unit}".rstrip()


def finding(case: Explanation, index: int) -> str:
    """An attribute with the patient's value, or with the one that stood in for it."""
    return ": ".join(name_and_value(case, index))


def name_and_value(case: Explanation, index: int) -> tuple[str, str]:
    attribute, value = case.attributes[index], case.values[index]
    name = without_unit(attribute.name)
    if np.isnan(value):
        return name, f"{attribute.show(case.explainer.svm.encoder.fill[index])} (imputed)"
    return name, shown_value(attribute, value)


def figures(case: Explanation, probabilities: np.ndarray | None = None) -> tuple[str, str, str]:
    """A class, its probability and its threshold: the disease of two, else the diagnosis."""
    svm = case.explainer.svm
    probabilities = case.probabilities if probabilities is None else probabilities
    label = svm.positive if len(case.classes) == 2 else (probabilities / svm.thresholds).argmax()
    decimals = safe_decimals(probabilities, svm.thresholds)
    shares = (percent(each[label], decimals) for each in (probabilities, svm.thresholds))
    return case.classes[label], next(shares), next(shares)


def risk_clause(case: Explanation) -> str:
    """The probability beside its threshold, without a full stop."""
    name, probability, threshold = figures(case)
    if len(case.classes) > 2:
        return (
            f"The probability of “{name}” is {probability}, the highest relative to its threshold "
            f"({threshold})"
        )
    side = "above" if name == case.classes[case.label] else "below"
    side = "at" if probability == threshold else side
    return f"The probability of “{name}” is {probability}, {side} the threshold of {threshold}"


def probability_table(case: Explanation) -> pd.DataFrame:
    """Every class, the diagnosis first."""
    thresholds = case.explainer.svm.thresholds
    decimals = safe_decimals(case.probabilities, thresholds)
    rows = [
        (
            case.classes[k],
            percent(case.probabilities[k], decimals),
            percent(thresholds[k], decimals),
        )
        for k in np.argsort(-case.probabilities / thresholds, kind="stable")
    ]
    return pd.DataFrame(rows, columns=["Class", "Probability", "Threshold"])


def cautions(case: Explanation) -> list[str]:
    """Where the patient is unlike the training data."""
    flags, ranges, said = case.flags, case.explainer.ranges, []
    for marked, verdict in (
        (flags.other_units[0], "is probably in other units"),
        (flags.outside[0], "is out of range, so the model treats it as the nearest end"),
    ):
        for index in np.flatnonzero(marked)[:3].tolist():
            show = case.attributes[index].show
            said.append(
                f"“{finding(case, index)}” {verdict}. The study's patients range from "
                f"{show(ranges.lowest[index])} to {show(ranges.highest[index])}."
            )
        if marked.sum() > 3:
            said[-1] += f" The same goes for {counted(marked.sum() - 3, 'more value')}."
    if flags.unseen.any():
        unseen = listed(finding(case, index) for index in np.flatnonzero(flags.unseen).tolist())
        said.append(f"No patient that the model learnt from had {unseen}.")
    return said


def imputed_sentence(case: Explanation) -> str | None:
    missing, fill = np.flatnonzero(case.flags.imputed), case.explainer.svm.encoder.fill
    if not len(missing):
        return None
    names = listed(
        (
            f"{without_unit(case.attributes[j].name)}: {case.attributes[j].show(fill[j])}"
            for j in missing
        ),
        most=3,
    )
    counts = f"{len(missing):,} of {counted(len(case.values), 'value')}"
    return f"{counts} not measured. The model assumed {names}."


def flip_sentence(case: Explanation, flip: Counterfactual | None) -> str:
    if flip is None:
        return (
            f"No plausible change to {MOST_CHANGES} or fewer measured values was found that makes "
            f"the model say anything but “{case.classes[case.label]}”."
        )
    changes = " and ".join(
        f"“{name}” at {new} instead of {old}"
        for name, old, new in flip_table(case, flip).itertuples(index=False)
    )
    name, probability, threshold = figures(case, flip.probabilities)
    return (
        f"With {changes}, the model would say “{case.classes[flip.label]}”: the probability of "
        f"“{name}” would be {probability}, against a threshold of {threshold}."
    )


def derived_sentences(case: Explanation, flip: Counterfactual) -> Iterator[str]:
    changed = [case.attributes[j].name for j in flip.changed]
    for formula in case.explainer.formulas:
        if formula.name in changed:
            said = f"“{without_unit(formula.name)}” is calculated from"
            if moved := [name for name in formula.sources if name in changed]:
                yield f"{said} {listed(map(without_unit, moved))}, and follows."
            else:
                sources = listed(map(without_unit, formula.sources))
                yield f"{said} {sources}, so one of those would have to change."


def flip_table(case: Explanation, flip: Counterfactual) -> pd.DataFrame:
    rows = [
        (
            without_unit(case.attributes[j].name),
            *(shown_value(case.attributes[j], each[j]) for each in (case.values, flip.values)),
        )
        for j in flip.changed
    ]
    return pd.DataFrame(rows, columns=["Attribute", "This patient", "Changed to"])
