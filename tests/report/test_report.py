import base64
import json
import re
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

import svmea_core as svmea

MARKUP = ["<b>x</b>", "![a](b)", "=1+1", "</script><img src=x>"]


def report(study):
    return svmea.report_html(study).replace(get_plotlyjs(), "")


def words(html):
    return unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", html, flags=re.DOTALL))


@pytest.fixture(scope="module")
def private():
    """Five classes, names full of markup, and values that nothing else would produce."""
    rng = np.random.default_rng(0)
    stage = np.arange(150) % 5
    table = pd.DataFrame({name: rng.normal(500 + 40 * stage, 40).round(5) for name in MARKUP})
    table["Patient id"] = [f"MRN-{7_000_000 + row}" for row in range(150)]
    table["Sex"] = rng.choice(["<i>f</i>", "m"], 150)
    table["Diagnosis"] = [f"<u>stage {each}</u>" for each in stage]
    study = svmea.new_study(table, settings=svmea.Settings(effort="quick"))
    study = replace(study, pick=svmea.ALL_TESTS).run(*svmea.MAIN_STEPS)
    return table, study, report(study)


def test_the_first_page_is_for_the_committee_and_the_methods_follow_the_settings(heart_study):
    study = svmea.with_evidence(heart_study, margin=0.07)
    html = report(study)
    first, panel = words(html.partition("</section>")[0]), svmea.picked(study)
    score = svmea.estimate(panel.validated.held_out, "balanced_accuracy")
    for expected in (*panel.names, study.tariff.show(panel.cost), str(score), "7 points", "saves"):
        assert expected in first
    for expected in ("margin of 7 points", "radial kernel", study.data.fingerprint, "TRIPOD+AI"):
        assert expected in words(html)


def test_the_report_sets_the_panel_against_todays_throughout(heart_study):
    frame, today = heart_study.data.table.frame, heart_study.cohort.names[:3]
    elsewhere = frame.assign(**{today[0]: frame[today[0]] + 0.5})
    study = svmea.with_external(svmea.with_evidence(heart_study, today=today), elsewhere)
    html = report(study)
    first = words(html.partition("</section>")[0])
    assert "today's panel" in first
    assert study.tariff.show(study.tariff.cost(today)) in first
    assert "all tests" not in first.lower()
    assert f"with today's practice (“{today[0]}”, " in words(html)
    assert "callout" in html.partition("<h2>External validation")[2].partition("</section>")[0]


def test_repeat_visits_count_once_and_an_identifier_makes_no_subgroups():
    rng, patient = np.random.default_rng(0), np.arange(240) // 10
    table = pd.DataFrame(
        {"id": patient, "Hospital number": 7000 + patient, "PatientAge": 40 + patient % 11}
    )
    table = table.assign(marker=rng.normal(2 * (patient % 2)), Diagnosis=patient % 2)
    settings = svmea.Settings(effort="quick", operating=svmea.OperatingPoint("sensitivity", 0.975))
    study = svmea.new_study(table, patient_id="id", settings=settings)
    text = words(report(study))
    for expected in ("smallest class has 12 patients", "By “PatientAge”", "sensitivity of 97.5%"):
        assert expected in text
    assert "By “Hospital number”" not in text


def test_users_text_stays_text(private):
    _, _, html = private
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    assert not [tag for tag, given in tags if tag in ("img", "u", "i", "a") or "src" in given]
    assert "<b>x</b>" not in html
    assert all(name in words(html) for name in MARKUP)


def test_no_patient_is_in_the_text_or_the_charts(private):
    table, _, html = private
    packed = re.findall(r'"dtype":"f8","bdata":"([^"]+)"', html)
    numbers = [np.frombuffer(base64.b64decode(json.loads(f'"{each}"'))) for each in packed]
    numbers.append(np.array(re.findall(r"\d+\.\d+", html), float))
    assert len(packed) > 10
    assert not np.isin(table[MARKUP].to_numpy(), np.concatenate(numbers)).any()
    assert "MRN-" not in html


def test_shared_prototypes_diagnose_alike_and_hold_no_row(private, tmp_path):
    table, study, _ = private
    text = svmea.prototypes_json(study)
    (tmp_path / "p.json").write_text(text, encoding="utf-8")
    shared = svmea.open_prototypes(tmp_path / "p.json").predict(table)
    own = svmea.predict(study, table)
    assert shared["prototype_prediction"].tolist() == own["prototype_prediction"].tolist()
    assert "MRN-" not in text
    model = json.loads(text)["model"]
    knots, prototypes = np.array(model["scale"]["encoder"]["knots"]), np.array(model["values"])
    assert (np.diff(knots) >= 0).all()  # percentiles, so no row's order
    assert (knots.min(axis=1) >= prototypes.min(axis=0)).all()
    assert (knots.max(axis=1) <= prototypes.max(axis=0)).all()


def test_a_file_that_is_no_prototypes_file_is_refused_by_name(tmp_path):
    (tmp_path / "other.json").write_text("[1, 2]")
    with pytest.raises(svmea.InputError, match=r"other\.json is no prototypes file"):
        svmea.open_prototypes(tmp_path / "other.json")
