"""The guess at the diagnosis and the disease, and codes for missing among them."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from svmea_core.cli.main import app
from svmea_core.data.codes import suspected_codes
from svmea_core.data.roles import with_class_names
from svmea_core.study.start import new_study


def table(**columns):
    rng = np.random.default_rng(0)
    cells = {
        name: rng.permutation(np.resize(np.array(v, object), 60)) for name, v in columns.items()
    }
    return pd.DataFrame({"crp": rng.normal(10, 3, 60).round(2), **cells}).infer_objects()


@pytest.mark.parametrize(
    ("columns", "target", "others"),
    [
        ({"NYHA class": [1, 2, 3, 4], "Angio": ["CAD", "Normal"]}, "Angio", ("NYHA class",)),
        ({"Swab": ["pos", "neg"], "Urine": ["red", "amber", *[None] * 13]}, "Swab", ("Urine",)),
        ({"diagnosis": ["a", "b"], "outcome": ["a", "b"]}, "outcome", ("diagnosis",)),
        ({"Diagnóstico": ["a", "b"], "sexo": ["m", "f"]}, "Diagnóstico", ()),
        ({"nález": ["a", "b"]}, "nález", ()),
    ],
)
def test_the_diagnosis_is_clear_or_its_alternatives_are_named(columns, target, others):
    choices = new_study(table(**columns)).data.choices
    assert (choices.target, choices.other_targets) == (target, others)
    assert not new_study(table(**columns), target=target).data.choices.other_targets


@pytest.mark.parametrize(
    ("header", "labels", "disease", "asked"),
    [
        ("outcome", [1, 1, 1, 1, 2, 2, 3], "3", True),
        ("outcome", [0, 0, 1], "1", False),
        ("outcome", [0, 1, 1], "1", True),
        ("outcome", ["krank", "krank", "gesund"], "krank", False),
        ("outcome", ["chory", "chory", "nie chory"], "chory", True),
        ("outcome", ["beteg", "egészséges", "egészséges"], "beteg", True),
        ("outcome", ["survivor", "non-survivor", "non-survivor"], "non-survivor", False),
        ("outcome", ["HIV positive", "HIV positive", "HIV negative"], "HIV positive", False),
        ("Survived", ["yes", "no", "no"], "no", True),
    ],
)
def test_the_disease_is_clear_or_asked_about(header, labels, disease, asked):
    frame = table(**{header: labels})
    data = new_study(frame).data
    assert (data.choices.positive, bool(data.warnings)) == (disease, asked)
    assert not new_study(frame, positive=disease).data.warnings


@pytest.mark.parametrize(
    ("names", "disease", "asked"),
    [
        (("cancer", "benign"), "cancer", True),
        (("benign", "cancer"), "cancer", False),
        (("rak", "łagodny"), "łagodny", True),
    ],
)
def test_names_for_codes_reopen_the_choice_of_disease(names, disease, asked):
    data = new_study(table(outcome=[0, 0, 1])).data
    choices = with_class_names(data.table, data.choices, dict(zip("01", names, strict=True)))
    assert (choices.positive, choices.unconfirmed) == (disease, asked)


def test_the_command_line_warns_and_names_the_alternatives(tmp_path):
    table(smoker=["yes", "no"], finding=[1, 2, 3]).to_csv(tmp_path / "t.csv", index=False)
    output = CliRunner().invoke(app, ["inspect", str(tmp_path / "t.csv")]).output
    assert "60 rows of 60 patients" in output
    assert "WARNING: The diagnosis is taken to be “finding”" in output
    assert "It could be “smoker” instead" in output


def test_several_codes_are_offered_in_numbers_categories_and_the_diagnosis():
    frame = table(
        sbp=[*range(110, 128), 888, 999],
        pain=[-9, -8, 1, 2, 3, 4],
        smoker=["yes", "no", "999"],
        htn=[0, 1, 98, 99],
        age=range(70, 100),
        outcome=[0, 0, 0, 0, 0, 0, 1, 1, 1, 999],
    )
    data = new_study(frame).data
    found = [f"{code.column}={code.value:g}" for code in suspected_codes(data.table, data.choices)]
    assert " ".join(found) == "sbp=888 sbp=999 pain=-9 pain=-8 smoker=999 htn=98 htn=99 outcome=999"
    assert data.choices.positive == "1"
    cohort = new_study(frame, missing=found).cohort
    assert (cohort.classes, len(cohort)) == (("0", "1"), 54)
    labels = [attribute.categories for attribute in cohort.select(["smoker", "htn"]).attributes]
    assert labels == [("no", "yes"), ("0", "1")]
