"""Files saved by release 0.1.0 open whole. Later releases may add keys and columns."""

import gzip
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import svmea_core as svmea
from svmea_core.data.dataset import Dataset
from svmea_core.panels.settings import Effort
from svmea_core.study.results import this_release

FOLDER = Path(__file__).with_name("fixtures") / "0.1.0"
NEW = FOLDER / "new.csv"
PROSE = {"notices", "warnings", "sentences", "when", "reasons", "flags"}
# No file holds a verdict. It is worked out from the saved records, on the patients who had the
# tests in which the sides differ; 0.1.0 counted filled-in values, and these tables have gaps.
AGAINST_TODAY = {"verdict", "difference"}

each_study = pytest.mark.parametrize("name", ["clinic", "screening"])


@cache
def opened(name):
    return svmea.open_study(FOLDER / f"{name}.svmea")


@cache
def printed(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.printed.json.gz").read_bytes()))


def differences(old, new, path=""):
    """Where `new` lacks or contradicts what `old` holds."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - PROSE - AGAINST_TODAY:
            yield from differences(old[key], new.get(key, "<absent>"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif new != (pytest.approx(old, abs=1e-6, nan_ok=True) if isinstance(old, float) else old):
        yield f"{path}: was {old!r:.60}, is {new!r:.60}"


def assert_holds(old, new):
    assert sorted(differences(old, new)) == []


@each_study
def test_every_result_is_current(name):
    study = opened(name)
    steps = (svmea.FRONT, svmea.SVM, svmea.PROTOTYPES, svmea.STAGED, *svmea.EVIDENCE_STEPS)
    assert [step.name for step in steps if study.get(step) is None] == []


@each_study
def test_the_patients_are_the_same(name):
    cohort = opened(name).cohort
    assert printed(name)["cohort"] == {"rows": list(cohort.rows), "groups": list(cohort.groups)}


@each_study
def test_the_picks_are_the_same(name):
    assert list(svmea.picked(opened(name)).names) == printed(name)["picked"]
    assert svmea.picked_protocol(opened(name)).name == printed(name)["protocol"]


@each_study
def test_the_panels_protocols_and_evidence_are_the_same(name):
    assert_holds(printed(name)["summary"], svmea.summarise(opened(name)))


@each_study
def test_the_verdict_is_the_same_but_for_the_patients_with_gaps(name):
    old, new = printed(name)["summary"]["evidence"]["verdict"], svmea.picked_verdict(opened(name))
    assert (new.outcome, new.saving / 100) == (old["outcome"], old["saving_per_patient"])
    assert (new.compared.everyone, new.compared.patients) == (old["patients"], 64)


def test_the_compared_methods_are_the_same():
    assert len(printed("clinic")["comparison"]["methods"]) == 3
    assert_holds(printed("clinic")["comparison"], svmea.comparison_summary(opened("clinic")))


@each_study
def test_the_predictions_are_the_same(name):
    study = opened(name)
    assert_holds(printed(name)["predictions"], svmea.predict(study, NEW).to_dict("list"))
    assert_holds(printed(name)["staged"], svmea.predict_staged(study, NEW).to_dict("list"))


@each_study
def test_a_prototypes_file_predicts_the_same(name):
    shared = svmea.open_prototypes(FOLDER / f"{name}.prototypes.json")
    assert_holds(printed(name)["shared"], shared.predict(NEW).to_dict("list"))


def test_the_tariff_keeps_its_shared_fee_and_its_bundle():
    cost = opened("clinic").tariff.cost
    assert cost(["CRP (mg/L)", "Ferritin"]) == 100 + 210 + 1240 + 930
    assert cost(["Hb"]) == cost(["Hb", "WBC"]) == 100 + 800


def test_a_study_without_results_keeps_its_choices():
    study = opened("unrun")
    assert study.results == ()
    assert (study.data.choices.positive, study.data.choices.drop_copies) == ("ill", True)
    assert (study.settings.metric, study.settings.required_sensitivity) == ("specificity", 0.85)
    assert len(study.data.table.frame) == 73


@each_study
def test_the_cohort_comes_from_the_file_alone(name, monkeypatch):
    monkeypatch.setattr(Dataset.cohort, "func", None)
    study = svmea.open_study(FOLDER / f"{name}.svmea")
    assert list(study.cohort.groups) == printed(name)["cohort"]["groups"]


def test_results_stay_those_of_their_release_when_saved_again(tmp_path):
    svmea.save_study(opened("clinic"), tmp_path / "again.svmea")
    study = svmea.open_study(tmp_path / "again.svmea")
    assert len(study.earlier_results) == len(opened("clinic").results) == 10
    origin = study.result(svmea.FRONT).origin
    assert (origin.release, origin.effort) == ("0.1.0", Effort(300, 600, 5, repeats=1))
    assert (origin.rows, origin.patients) == (81, len(set(printed("clinic")["cohort"]["groups"])))
    assert_holds(printed("clinic")["summary"], svmea.summarise(study))


def test_a_choice_changed_back_restores_the_old_cohort():
    study = opened("screening")
    table, choices = study.data.table, study.data.choices
    edited = replace(study, data=Dataset(table, replace(choices, drop_copies=False)))
    assert edited.cause(svmea.FRONT) == "the data"
    assert replace(edited, data=replace(edited.data, choices=choices)).cohort is study.cohort


def test_new_steps_build_on_old_results_and_are_dropped_with_them():
    old = opened("screening")
    study = svmea.with_evidence(old, today=("Hb", "Scan"))
    other = next(panel for panel in svmea.offered_panels(old) if not panel.recommended)
    study = replace(study, pick=other.pick).run(*svmea.MAIN_STEPS, *svmea.EVIDENCE_STEPS)
    assert study[svmea.FRONT] is old[svmea.FRONT]
    origin = study.result(svmea.PROTOTYPES).origin
    assert (origin.release, origin.rests_on) == (this_release(), "0.1.0")
    assert origin.effort == old.result(svmea.FRONT).origin.effort
    assert svmea.summarise(study)["evidence"]["today"]["attributes"] == ["Hb", "Scan"]
    assert "0.1.0" in {result.origin.release for result in study.results}
    fresh = study.without_earlier_results()
    assert (fresh.results, fresh.pick) == ((), other.pick)
    assert fresh.run(svmea.SVM).earlier_results == ()
