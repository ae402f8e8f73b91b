import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmea_core.data.read.reading import frame_table
from svmea_core.data.shape.condition_text import parse_condition
from svmea_core.data.shape.conditions import Comparison, Junction, met
from svmea_core.errors import InputError

NAN = np.nan
TABLE = frame_table(
    pd.DataFrame(
        {
            "CRP (mg/L)": [80, 10, NAN, 10],
            "PCT": [NAN, 0.7, 0.1, 0.2],
            "(%)lymphocyte": [5, 20, 30, 8],
            "CA 19-9": [40, 30, 37, NAN],
            "Age>=65": ["yes", "no", "yes", None],
            "Signs and symptoms": ["cough or fever", "cough", "none (yet)", "cough"],
            "Seen": ["31/01/2024 09:00", "01/02/2024 10:30", None, "02/01/2024 08:00"],
            "ward": ["ICU", "Ward 3", None, "ICU"],
        }
    )
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CRP >= 50 or PCT > 0.5", [1, 1, NAN, 0]),
        ("crp≥50 AND pct>0,5", [NAN, 0, 0, 0]),
        ("CRP (mg/L) > 50 mg/l", [1, 0, NAN, 0]),
        ("“CRP (mg/L)” is measured", [1, 1, 0, 1]),
        ("PCT is not measured", [1, 0, 0, 0]),
        ("((%)lymphocyte < 10% & ward = icu)", [1, 0, 0, 1]),
        ("ca 19-9 => 37", [1, 0, 1, NAN]),
        ("Age>=65 = Y", [1, 0, 1, NAN]),
        ("signs and symptoms = cough or fever", [1, 0, 0, 0]),
        ("(Signs and symptoms = none (yet)) or PCT = ,7", [NAN, 1, 1, 0]),
        ("seen <= 2024-01-31", [1, 0, NAN, 1]),
        ("ward is not 'Ward 3'", [1, 0, NAN, 1]),
        ("ward = ICU or PCT > .5 and CRP > 50", [1, 0, NAN, 1]),
        ("(ward = ICU or PCT > .5) and CRP < 50", [0, 1, NAN, 1]),
    ],
)
def test_a_condition_is_read_as_typed_and_prints_back(text, expected):
    condition = parse_condition(text, TABLE)
    np.testing.assert_array_equal(met(condition, TABLE.columns), expected)
    assert parse_condition(str(condition), TABLE) == parse_condition(str(condition)) == condition


def test_it_names_the_columns_it_needs_as_the_table_does():
    condition = parse_condition("crp > 5 and (pct < 1 or CRP > 9)", TABLE)
    assert condition.columns == ("CRP (mg/L)", "PCT")
    with pytest.raises(InputError, match="no column “PCT”"):
        met(condition, {"crp (MG/L)": np.zeros(1)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the end: write a column"),
        ("PCT > 1 or PTC > 2", "character 12.*no column “PTC”. It has “PCT”"),
        ("PCT >", "the end: a value is missing"),
        ("PCT > high", "character 7.*write a number"),
        ("PCT > 1 CRP > 2", "character 9.*“and” or “or”"),
        ("(PCT > 1", "character 1:.*never closed"),
        ("PCT > 1)", "character 8.*never opened"),
        ("ward = CCU", "never “CCU”. It holds “ICU” and “Ward 3”"),
        ("Seen > 1/2/24", "like 2024-01-31"),
        ("ward > 2", "holds text"),
        ("CRP > 5 mg/dL", "is in mg/L"),
        ("PCT > 1,000", "Write 1000 or 1"),
        ("PCT > 1-2", "one plain number"),
        ("PCT > 1e999", "too large"),
        ("ward = ICU or Ward 3", "character 15.*write a column"),
        ("print('x') > 1", "no column"),
        ("(" * 500, "20 deep"),
    ],
)
def test_a_bad_condition_gets_its_place_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_condition(text, TABLE)


WORDS = st.lists(
    st.sampled_from(["a", "and", "OR", "is", "(", ")", '"', "'", ">", "1", "é", "-", " ", "“"]),
    min_size=1,
    max_size=5,
).map(lambda parts: " ".join("".join(parts).split()) or "x")
CONDITIONS = st.recursive(
    st.builds(Comparison, WORDS, st.just("<="), st.floats(allow_nan=False, allow_infinity=False))
    | st.builds(Comparison, WORDS, st.sampled_from(["=", "!="]), WORDS)
    | st.builds(Comparison, WORDS, st.just("is missing")),
    lambda inner: st.builds(Junction, st.sampled_from(["and", "or"]), st.tuples(inner, inner)),
    max_leaves=4,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(CONDITIONS)
def test_any_condition_survives_its_text(condition):
    assert parse_condition(str(condition)) == condition


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"()<=\"',5 ", "PCT", "ward", "ICU", " or ", " is "]), max_size=9))
def test_any_text_is_a_condition_or_a_refusal(parts):
    try:
        condition = parse_condition("".join(parts), TABLE)
    except InputError:
        return
    assert len(met(condition, TABLE.columns)) == 4
