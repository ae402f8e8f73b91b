import json

import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (
        f"{n:03},2024-03-{day},CRP,{day}.5,mg/L\n{n:03},2024-03-{day},Hb,{hb}\n"
        for n in range(1, 41)
        for day in (20, 14)
        for hb in ["19,g/dL" if n == 1 else f"{100 + n % 20},g/L"]
    )
    (tmp_path / "labs.csv").write_text("MRN,Date,Test,Value,Unit\n" + "".join(rows))
    rows = (f"{n},{n % 20},{'died' if n % 3 else 'well'}\n" for n in range(1, 39))
    (tmp_path / "outcomes.csv").write_text("MRN,Age,Outcome\n" + "".join(rows))


@pytest.mark.usefixtures("files")
def test_each_question_names_the_option_that_answers_it(command):
    asked = command("inspect", "labs.csv", "--join", "outcomes.csv").err
    assert '--convert "Hb: 1 g/dL = 10 g/L"' in asked
    assert "--same-ids" in asked
    assert "--same-ids" in command("run", "labs.csv", "--join", "outcomes.csv").code

    answers = "--same-ids", "--convert", "Hb: 1 g/dL = 10 g/L", "--only", "age < 19", "--within", 2
    found = json.loads(
        command("inspect", "labs.csv", "--join", "outcomes.csv", *answers, "--json").out
    )
    assert [(step["rows"], step["patients"]) for step in found["flow"]] == [
        (160, 40),
        (80, 40),
        (40, 40),
        (40, 40),
        (37, 37),
    ]
    assert next(each["max"] for each in found["columns"] if each["name"] == "Hb") == 190
    assert any("“039” and “040”" in notice for notice in found["notices"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--visits", "last"], "no visits to choose from"),
        (["--within", 3], "needs each row's date"),
        (["--only", "Age >"], "a value is missing"),
        (["--column", "tests=Age"], "“tests” is no part"),
        (["--skip", "pivot"], "no such step"),
        (["--month-first"], "No date"),
        (["--different-ids"], "no second file"),
    ],
)
def test_no_option_is_given_in_vain(command, options, message):
    outcome = command("inspect", "heart", *options)
    assert message in (outcome.code or outcome.out)
