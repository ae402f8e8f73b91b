import io
import json
import subprocess
import sys
import zipfile
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import svmea_core as svmea
from svmea_core.data.dataset import Dataset
from svmea_core.study.steps.comparison import TRIALS
from svmea_core.study.steps.frequent_tests import FREQUENT
from svmea_core.study.steps.plans import REPORT_STEPS, STEPS
from svmea_core.study.storage import archive
from svmea_core.study.storage.file import read_study, study_bytes
from svmea_core.study.storage.predictors import open_predictor


def rewritten(content, **members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.replace(".", "_"), old.read(name)))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def saved(iris_study):
    return study_bytes(iris_study)


def test_a_study_comes_back_whole(heart_study, tmp_path):
    study = replace(heart_study, pick=svmea.offered_panels(heart_study)[2].pick).run(svmea.CARD)
    svmea.save_study(study, tmp_path / "heart.svmea")
    opened = svmea.open_study(tmp_path / "heart.svmea")
    assert (opened.pick, opened.tariff, opened.settings) == (
        study.pick,
        study.tariff,
        study.settings,
    )
    assert all(opened.get(step) for step in svmea.MAIN_STEPS)
    assert svmea.summarise(opened) == svmea.summarise(study)
    assert svmea.predict(opened, study.data.table).equals(svmea.predict(study, study.data.table))
    assert [path.name for path in tmp_path.iterdir()] == ["heart.svmea"]


def reopened(study):
    return read_study(io.BytesIO(study_bytes(study)), "s")


def test_results_are_saved_out_of_date_and_return_with_their_prices(heart_study):
    study = replace(heart_study, pick=svmea.offered_panels(heart_study)[2].pick)
    study = study.run(svmea.CARD)
    fees = dict.fromkeys(study.tariff.fees, 1)
    opened = reopened(replace(study, tariff=replace(study.tariff, fees=fees)))
    assert (opened.get(svmea.FRONT), opened.cause(svmea.FRONT)) == (None, "the prices")
    restored = replace(opened, tariff=study.tariff)
    assert all(restored.get(step) for step in svmea.MAIN_STEPS)
    assert svmea.picked(restored).names == study.pick
    assert svmea.predict(restored, study.data.table).equals(svmea.predict(study, study.data.table))


def test_a_study_whose_diagnosis_is_refused_is_saved_with_its_results(iris_study):
    data = iris_study.data
    refused = replace(data, choices=replace(data.choices, positive="no such class"))
    opened = reopened(replace(iris_study, data=refused))
    assert opened.cause(svmea.FRONT) == "the data"
    assert replace(opened, data=replace(opened.data, choices=data.choices)).get(svmea.FRONT)


def test_opening_derives_no_cohort_and_stamps_no_result(heart_study, monkeypatch):
    content = study_bytes(heart_study)
    with zipfile.ZipFile(io.BytesIO(content)) as members:
        assert json.loads(members.read("format.json"))["release"] == version("svmea")
    monkeypatch.setattr(Dataset.cohort, "func", None)
    monkeypatch.setattr("svmea_core.study.results.this_release", lambda: "99.0")
    opened = read_study(io.BytesIO(content), "s")
    np.testing.assert_equal(asdict(opened.cohort), asdict(heart_study.cohort))
    assert opened.result(svmea.FRONT).origin == heart_study.result(svmea.FRONT).origin
    assert opened.earlier_results == opened.results


def test_the_cohorts_values_survive_codes_for_missing_and_rows_left_out():
    study = svmea.open_study(Path(__file__).with_name("fixtures") / "0.1.0" / "clinic.svmea")
    assert np.isnan(study.cohort.select(["Ferritin"]).values).any()
    np.testing.assert_equal(asdict(reopened(study).cohort), asdict(study.cohort))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"age,sex\n1,2\n", "not an svmea study"),
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: content[:-9000] + bytes(50) + content[-8950:], "damaged"),
        (lambda content: rewritten(content, study_bin=b""), "damaged"),
        (lambda content: rewritten(content, study_json="[]"), "damaged"),
        (
            lambda content: rewritten(
                content, format_json=json.dumps({"format": archive.FORMAT, "version": 99})
            ),
            "newer svmea",
        ),
    ],
)
def test_a_bad_file_is_refused_by_name(saved, spoil, message):
    with pytest.raises(svmea.InputError, match=f"mine.svmea.*{message}"):
        read_study(io.BytesIO(spoil(saved)), "mine.svmea")


def test_an_oversized_file_is_refused_before_it_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(svmea.InputError, match="unpacks to more"):
        read_study(io.BytesIO(saved), "mine.svmea")


def test_only_a_study_is_overwritten(iris_study, tmp_path):
    table = tmp_path / "patients.csv"
    table.write_text("a,b\n")
    with pytest.raises(svmea.InputError, match="not a study"):
        svmea.save_study(iris_study, table)
    assert table.read_text() == "a,b\n"
    svmea.save_study(iris_study, tmp_path / "s")
    svmea.save_study(replace(iris_study, pick=svmea.ALL_TESTS), tmp_path / "s")
    assert svmea.open_study(tmp_path / "s").pick == svmea.ALL_TESTS


def test_a_failed_save_leaves_the_old_study(iris_study, saved, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "s").write_bytes(saved)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        svmea.save_study(replace(iris_study, results=()), tmp_path / "s")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved]


def test_every_kind_of_step_and_a_second_table_come_back(iris_study):
    frame = iris_study.data.table.frame
    second = frame.assign(**(frame.select_dtypes("number") + 0.01), note=None)
    steps = (*REPORT_STEPS, FREQUENT, TRIALS["default"], TRIALS["esvm"])
    study = svmea.with_external(svmea.with_methods(iris_study, "esvm"), second)
    study = svmea.with_evidence(study, today=study.cohort.names[:2]).run(*steps)
    content = study_bytes(study)
    opened = read_study(io.BytesIO(content), "s")
    assert all(opened.get(step) for step in steps)
    assert study_bytes(opened) == content
    for summary in (svmea.summarise, svmea.comparison_summary):
        assert json.dumps(summary(opened)) == json.dumps(summary(study))


def test_a_version_1_study_opens_whole():
    """The fixtures hold generated patients. Never rewrite them: every release reads them."""
    fixtures = Path(__file__).with_name("fixtures")
    study = svmea.open_study(fixtures / "version-1.svmea")
    assert {step.name for step in STEPS if study.get(step)} == {
        *("front", "svm", "prototypes", "staged", "today", "baselines", "cases"),
        *("most frequent", "method default", "method cc"),
    }
    assert study.pick == svmea.picked(study).names == ("Age (years)", "Marker (µmol/L)", "Scan")
    assert study.tariff.cost(study.pick) == 9260
    assert (study.settings.seed, study.settings.evidence.margin) == (7, 0.08)
    assert study.data.choices.roles["Patient id"] == "identifier"
    assert len(study.settings.evidence.external.frame) == 20
    expected = pd.read_csv(fixtures / "version-1.predictions.csv")
    predicted = svmea.predict(study, study.data.table)[list(expected)]
    pd.testing.assert_frame_equal(predicted, expected, check_dtype=False, atol=1e-6)


@pytest.mark.parametrize("staged", [False, True])
def test_new_patients_are_diagnosed_without_the_table_or_the_results(heart_study, tmp_path, staged):
    path = tmp_path / "heart.svmea"
    emptied = {"study_json": "", "study_bin": "", "study-0_parquet": ""}
    path.write_bytes(rewritten(study_bytes(heart_study), **emptied))
    expected = (svmea.predict_staged if staged else svmea.predict)(
        heart_study, heart_study.data.table
    )
    assert open_predictor(path, staged).scorer().predict(heart_study.data.table).equals(expected)


def test_a_damaged_model_diagnoses_nobody(saved, tmp_path):
    (tmp_path / "s").write_bytes(saved[:5000] + bytes(50) + saved[5050:])
    with pytest.raises(svmea.InputError, match="damaged"):
        open_predictor(tmp_path / "s", staged=False)


def test_a_model_that_is_out_of_date_diagnoses_nobody(heart_study, tmp_path):
    path = tmp_path / "heart.svmea"
    svmea.save_study(replace(heart_study, settings=svmea.Settings(seed=9)), path)
    assert open_predictor(path, staged=False) is open_predictor(path, staged=True) is None


def test_predicting_loads_no_library_of_the_search(heart_file):
    program = (
        "import sys, pathlib; from svmea_core.study.storage.predictors import open_predictor; "
        "open_predictor(pathlib.Path(sys.argv[1]), False).scorer(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, heart_file], text=True)
    assert not {"sklearn", "scipy.special"} & set(loaded.split())
