import pandas as pd
import pytest

from svmea_core.data.shape.shaping import shape
from svmea_core.data.shape.steps import ShapeOptions
from svmea_core.errors import InputError


@pytest.fixture
def labs(results, pivoted):
    return pivoted(results).reset_index()


def test_a_join_reports_the_ids_without_a_match_on_either_side(saved, labs, people):
    second = people[2:].rename(columns={"Patient ID": "MRN"}).sample(frac=1, random_state=0)
    second["MRN"] = " " + second["MRN"].str.lower()
    table, shaping = shape(saved(labs[:-1]), ShapeOptions(join=(saved(second),)))
    assert table.frame["Outcome"][2:].tolist() == people["Outcome"][2:-1].tolist()
    assert table.frame["Outcome"][:2].isna().all()
    assert (shaping.unmatched[0].here, shaping.unmatched[0].there) == (("P000", "P001"), ("p039",))
    assert not shaping.questions


def test_row_numbers_are_not_taken_for_the_id(saved, labs, people):
    first, second = (
        frame.reset_index(drop=True).reset_index(names="") for frame in (labs, people[::-1])
    )
    table, _ = shape(saved(first), ShapeOptions(join=(saved(second),)))
    assert table.frame["Age"].tolist() == people["Age"].tolist()


@pytest.mark.parametrize("spelling", ["{}", "{:05}", "P-{:03}"])
def test_007_and_7_are_a_question(saved, labs, people, spelling):
    second = saved(people.assign(**{"Patient ID": [spelling.format(n) for n in range(40)]}))
    for same, joined in [(None, 0), (False, 0), (True, 40)]:
        table, shaping = shape(saved(labs), ShapeOptions(join=(second,), same_ids=same))
        assert table.frame["Outcome"].count() == joined
        assert [q.kind for q in shaping.questions] == (["ids"] if same is None else [])
    assert table.frame["Age"].tolist() == people["Age"].tolist()


def test_a_join_that_would_multiply_rows_is_refused(saved, labs, people):
    twice = pd.concat([people, people[3:4].assign(Age=99)])
    with pytest.raises(InputError, match=r"“P003”.*would multiply rows"):
        shape(saved(labs), ShapeOptions(join=(saved(twice),)))


def test_a_row_that_is_there_twice_counts_once(saved, labs, people):
    table, _ = shape(saved(labs), ShapeOptions(join=(saved(pd.concat([people, people[:3]])),)))
    assert table.frame["Age"].tolist() == people["Age"].tolist()
    assert any("3 duplicate rows" in notice for notice in table.notices)


def test_files_without_a_common_id_are_refused(saved, labs, people):
    strangers = people.assign(**{"Patient ID": range(500, 540)})
    with pytest.raises(InputError, match=r"no patient id in common.*“P000”.*“500”"):
        shape(saved(labs), ShapeOptions(join=(saved(strangers),)))


def test_a_column_in_both_files_is_never_overwritten(saved, labs, people):
    first = labs.assign(Age=people["Age"], Outcome=people["Outcome"].to_numpy()[::-1])
    table, shaping = shape(saved(first), ShapeOptions(join=(saved(people),)))
    assert shaping.steps.joins[0].columns == ("Admitted", "Outcome (joined)")
    assert table.frame["Outcome"].tolist() == first["Outcome"].tolist()
