import io
import json

import pandas as pd
import pytest

import svmea_core as svmea


def test_inspect_describes_a_file(command, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id;glucose;ill\n" + "".join(f"{i};5,{i};{'yn'[i % 2]}\n" for i in range(30)))
    found = json.loads(command("inspect", path, "--json").out)
    assert (found["rows"], found["target"], found["classes"]) == (30, "ill", {"n": 15, "y": 15})
    assert [column["role"] for column in found["columns"]] == ["identifier", "numeric", "target"]
    assert "30 rows" in command("inspect", path).out


def test_run_gives_the_numbers_of_the_pages(command, iris_study, tmp_path):
    done = command(
        "run", "iris", "--effort", "quick", "--jobs", 1, "--json", "--out", tmp_path / "s"
    )
    result = json.loads(done.out)
    expected = [panel.score for panel in svmea.offered_panels(iris_study)]
    assert [(p["score"], *p["interval"]) for p in result["panels"]] == [
        (e.value, e.low, e.high) for e in expected
    ]
    assert sum(panel["recommended"] for panel in result["panels"]) == 1
    assert (result["cost_unit"], result["all_attributes"]["cost"]) == ("count", 4)
    assert "Searching" in done.err
    assert svmea.open_study(tmp_path / "s").get(svmea.FRONT)


def test_predict_needs_only_the_panels_columns_in_any_order(
    command, heart_study, heart_file, tmp_path
):
    panel, frame = svmea.picked(heart_study), heart_study.data.table.frame
    frame[list(panel.names)[::-1]].to_csv(tmp_path / "new.csv", index=False)
    scored = pd.read_csv(io.StringIO(command("predict", heart_file, tmp_path / "new.csv").out))
    model, cohort = panel.validated.model, heart_study.cohort
    risk = scored["probability_Heart disease"]
    assert risk.to_numpy() == pytest.approx(
        model.probabilities(model.values_of(cohort))[:, cohort.positive]
    )
    ill = scored["prediction"] == "Heart disease"
    assert (ill == (risk > model.thresholds[cohort.positive])).all()
    assert (scored["prototype_prediction"] == scored["prediction"]).mean() > 0.9
    assert set(scored["cost"]) == {panel.cost / 100}


def test_predict_by_budget_or_with_everything(command, heart_study, heart_file, tmp_path):
    heart_study.data.table.frame.head(5).to_csv(tmp_path / "new.csv", index=False)
    for options, cost in [(["--budget", 1], 1), (["--all-attributes"], 323.97)]:
        out = command("predict", heart_file, tmp_path / "new.csv", *options).out
        assert pd.read_csv(io.StringIO(out))["cost"].tolist() == [cost] * 5


def test_refusals_are_one_message(command, heart_file, tmp_path):
    table = tmp_path / "few.csv"
    table.write_text("Sex,other\nMale,1\n")
    (tmp_path / "costs.csv").write_text("attribute,cost\nSex,1e308\n")
    for arguments, cause in [
        (["inspect", table, "--encoding", "nope"], "encoding “nope”"),
        (["inspect", table, "--costs", tmp_path / "costs.csv"], "price of “Sex”"),
        (["run", tmp_path / "absent.csv"], "No such file"),
        (["run", "hart"], "no example"),
        (["run", "heart", "--target", "nope"], "nope"),
        (["run", "heart", "--out", table], "not a study"),
        (["predict", table, table], "not an svmea study"),
        (["predict", heart_file, table], "Chest pain"),
        (["predict", heart_file, table, "--budget", 0.5], "cheapest"),
    ]:
        refused = command(*arguments)
        assert cause in refused.code
        assert not refused.out


def test_report_replaces_only_an_earlier_report(command, heart_file, tmp_path):
    for _ in range(2):
        assert command("report", heart_file, "--out", tmp_path / "r.html").code == 0
    assert "For the committee" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "is not a report" in command("report", heart_file, "--out", heart_file).code


def test_shared_prototypes_serve_predict(command, heart_study, heart_file, tmp_path):
    heart_study.data.table.frame.to_csv(tmp_path / "new.csv", index=False)
    command("share", heart_file, "--out", tmp_path / "p.json")
    shared, whole = (
        pd.read_csv(io.StringIO(command("predict", model, tmp_path / "new.csv").out))
        for model in (tmp_path / "p.json", heart_file)
    )
    assert shared["prototype_prediction"].equals(whole["prototype_prediction"])


def test_only_the_command_line_names_the_option_that_answers_a_message(command, tmp_path):
    table, labels = tmp_path / "table.csv", ["ill", "well"] * 20 + ["odd"]
    rows = [f"{row * 7 % 13 + 50 if row > 3 else 0},{y}!,{y}" for row, y in enumerate(labels)]
    table.write_text("\n".join(["marker,copy,diagnosis", *rows]))
    shown = command("inspect", table)
    for option in ("--merge", "--missing", "--ignore", "--keep"):
        assert option in shown.out + shown.err
    assert "--" not in command("inspect", table, "--json").out
    assert "--merge" in command("run", table).code
    table.write_text("a,b,c\n1,2,3\n4,5\n6,7,8\n")
    assert "--pad-rows" in command("inspect", table).code


def test_a_rule_and_the_held_out_predictions_and_no_option_in_vain(command, tmp_path):
    options = ["--effort=quick", "--new-visits", "--sheet=A", "--required-sensitivity=0.95"]
    rule = ["--today-rule", "Petal width >= 1.8", "--predictions", tmp_path / "p.csv"]
    done = command("run", "iris", *options, *rule, "--json")
    evidence, lines = json.loads(done.out)["evidence"], pd.read_csv(tmp_path / "p.csv")
    assert (evidence["verdict"]["patients_not_compared"], evidence["today"]["cost"]) == (0, 1)
    assert evidence["operating_point"]["target"] == 0.95
    called = lines.loc[lines["diagnosis"] == "Virginica", "today_prediction"] == "Virginica"
    assert called.mean() == pytest.approx(evidence["today"]["metrics"]["sensitivity"]["value"])
    assert "--new-visits has no effect" in done.err
    assert "--sheet has no effect" in done.err
    assert "character 15" in command("run", "iris", "--today-rule", "Petal width > > 1").code


def test_run_picks_by_budget_or_by_name(command):
    def run(*options):
        return command("run", "iris", "--effort", "quick", "--jobs", 1, "--json", *options)

    within = json.loads(run("--budget", 1.5).out)
    assert within["picked"] == within["panels"][0]
    own = json.loads(run("--panel", "sepal width", "--panel", "Sepal length (cm)").out)["picked"]
    assert own["attributes"] == own["orders"] == ["Sepal length (cm)", "Sepal width (cm)"]
    assert 0.72 < own["score"] < 0.84
    assert "no test called “Stem”" in run("--panel", "Stem").code
    assert "No panel fits" in run("--budget", 0.5).code
    assert "not both" in run("--panel", "sepal width", "--budget", 2).code
