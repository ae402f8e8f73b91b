"""A panel, a protocol and a prototypes file read new patients alike."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import svmea_core as svmea

OWN = ["Patient ID", *(f"note {number}" for number in range(11)), "Barcode", "Lab ref", "Diagnosis"]
ROWS = [
    ("First", "000451", "2024.10", "to follow", "see note", ""),
    ("B2", "000452", "2024.1", "0.44", "800", "yes"),
    ("", "", "", "", "", ""),
    ("NA", "000453", "2024.100", "0.44", "800", "TRUE"),
    ("Max", "1e5", "n/a", "0.61", "99999", "no"),
]


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    sick = np.arange(80) % 2
    frame = pd.DataFrame(
        {
            "Patient ID": [f"P{row}" for row in range(80)],
            "EF": rng.normal(0.6 - 0.1 * sick, 0.05).round(2),
            "Ferritin": rng.normal(300 + 200 * sick, 80).round(),
            "Smoker": rng.choice(["yes", "no"], 80),
            "Diagnosis": np.where(sick, "sick", "healthy"),
        }
    )
    settings = svmea.Settings(effort="quick")
    study = svmea.new_study(frame, target="Diagnosis", positive="sick", settings=settings)
    return replace(study, pick=svmea.ALL_TESTS).run(svmea.PROTOTYPES, svmea.STAGED)


@pytest.fixture(scope="module", params=["panel", "protocol", "prototypes"])
def model(request, study, tmp_path_factory):
    """The arguments that name the model."""
    folder = tmp_path_factory.mktemp("model")
    if request.param == "prototypes":
        (folder / "p.json").write_text(svmea.prototypes_json(study), encoding="utf-8")
        return [folder / "p.json"]
    svmea.save_study(study, folder / "s.svmea")
    return [folder / "s.svmea", *["--staged"] * (request.param == "protocol")]


@pytest.fixture
def patients():
    frame = pd.DataFrame(
        ROWS, columns=["Patient ID", "Barcode", "Lab ref", "EF", "Ferritin", "Smoker"]
    )
    others = {name: ["07", "7.0", "", "Y", "yes"] for name in OWN if name not in frame}
    return frame.assign(**others)[[*OWN, "EF", "Ferritin", "Smoker"]]


def as_text(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_every_row_and_every_other_column_comes_back(command, model, patients, tmp_path, ending):
    path = tmp_path / f"new.{ending}"
    (patients.to_csv if ending == "csv" else patients.to_excel)(path, index=False)
    done = command("predict", *model, path)
    scored = as_text(done.out)
    pd.testing.assert_frame_equal(scored.iloc[:, : len(OWN)], patients[OWN])
    called = scored.iloc[:, len(OWN)]
    assert called.tolist()[:4] == ["", "sick", "", "sick"]
    assert "“to follow”" in done.err or "“see note”" in done.err
    assert scored.iloc[1, len(OWN) :].equals(scored.iloc[3, len(OWN) :])
    if "--staged" not in model:
        assert scored["flags"][0].startswith("No diagnosis")
        assert scored["flags"][4].startswith("Probably other units: Ferritin")
    for _ in range(2):  # an earlier result may be replaced
        assert not command("predict", *model, path, "--out", tmp_path / "out.csv").code
    assert as_text((tmp_path / "out.csv").read_text("utf-8-sig")).equals(scored)


def test_a_percentage_is_a_fraction_where_the_study_has_fractions(command, model, tmp_path):
    results = []
    for cells in (["0.44", "0.65"], ["44%", "65%"]):
        rows = "".join(f"{cell},400,no\n" for cell in cells)
        (tmp_path / "new.csv").write_text(f"EF,Ferritin,Smoker\n{rows}")
        results.append(command("predict", *model, tmp_path / "new.csv").out)
    assert results[0] == results[1] != ""


def test_a_data_frames_own_columns_keep_their_types(study):
    own = pd.DataFrame({"MRN": [10**17 + 1, 7], "seen": pd.to_datetime(["2026-01-31", None])})
    frame = own.assign(EF=0.5, Ferritin=400, Smoker="no").set_axis([5, 3])
    for predict in (svmea.predict, svmea.predict_staged):
        pd.testing.assert_frame_equal(predict(study, frame)[list(own)], own)
