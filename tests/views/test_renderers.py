import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

import svmea_core as svmea
from svmea_core.cli.blocks import print_blocks
from svmea_core.evaluation.intervals import Estimate
from svmea_core.prototypes.settings import PLAIN
from svmea_core.report import page
from svmea_core.study.steps.protocols import with_protocol
from svmea_core.views import blocks
from svmea_core.views.methods.procedure import procedure_view
from svmea_core.views.panels.performance import confusion_sentence
from svmea_core.views.words import folds_run

EVERY_KIND = [
    "said-paragraph",
    ["said-item"],
    *(kind(f"said-{kind.__name__}") for kind in blocks.Text.__subclasses__()),
    blocks.Judgement("keep", "said-outcome", "said-detail"),
    blocks.Values([("said-name", "said-value")]),
    blocks.Figures([("said-label", Estimate(0.5, 0.4, 0.6), "What it means.")]),
    blocks.Table(pd.DataFrame({"said-column": ["said-cell"]}), "table"),
    blocks.Chart(go.Figure, "said-chart", "chart"),
    blocks.side_by_side("said-left", "said-right"),
    blocks.Private("of-a-patient", instead="in-its-place"),
    blocks.Folded("More", lambda: ["in-the-fold"], "more"),
]
SAID = re.findall(r"said-\w+", repr(EVERY_KIND))


def test_the_command_line_prints_every_kind_of_block_but_detail(capsys):
    print_blocks(EVERY_KIND)
    printed = capsys.readouterr().out
    assert [word for word in (*SAID, "of-a-patient") if word not in printed] == []
    assert "in-the-fold" not in printed


def test_the_report_holds_every_kind_of_block_but_patients_cells(heart_study, monkeypatch):
    monkeypatch.setattr(page, "SECTIONS", {"All": lambda study: EVERY_KIND})
    monkeypatch.setattr(page, "REPORT_STEPS", ())
    html = svmea.report_html(heart_study)
    assert [word for word in (*SAID, "in-the-fold", "in-its-place") if word not in html] == []
    assert "of-a-patient" not in html


def test_a_page_shows_every_kind_of_block_and_makes_no_folded_one(monkeypatch):
    monkeypatch.setattr("svmea_core.ui.display.offer_download", lambda *args, **kwargs: None)

    def script(view):
        from svmea_core.ui.display import show

        show(view)

    closed = blocks.Folded("Closed", lambda: pytest.fail("It was made."), "closed")
    app = AppTest.from_function(script, args=([*EVERY_KIND, closed],), default_timeout=60)
    app.session_state["more"] = True
    assert not app.run().exception
    shown = "".join(str(getattr(element, "proto", "")) for element in app.main)
    assert [word for word in (*SAID, "of-a-patient", "in-the-fold") if word not in shown] == []


def test_the_command_line_never_imports_plotly(heart_file):
    script = (
        "import sys, svmea_core as svmea; from svmea_core.cli.run import _print_results;"
        "_print_results(svmea.open_study(sys.argv[1])); import svmea_core.views.panels.summary,"
        "svmea_core.views.methods.comparison; sys.exit('plotly' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, heart_file], check=True, capture_output=True)


def test_the_methods_name_only_what_ran(heart_study, iris_study):
    (usual,) = procedure_view(heart_study)
    assert all(each in usual for each in ("synthetic", "gradient descent", "shared fees"))
    plain = replace(PLAIN, generations=3, approach="decompositional")
    study = replace(iris_study, settings=replace(iris_study.settings, prototypes=plain))
    assert "Prototypes" not in next(procedure_view(study))
    (said,) = procedure_view(study.run(svmea.PROTOTYPES))
    assert "support vectors." in said
    for absent in ("synthetic", "gradient", "hill", "fees", "Missing values", "second table"):
        assert absent not in said


def test_the_recommended_and_the_picked_protocol_have_a_verdict(heart_study):
    offers = heart_study[svmea.STAGED].offers
    other = next(offer for offer in offers if not offer.recommended)
    protocols = svmea.summarise(with_protocol(heart_study, other))["staged"]["protocols"]
    for offer, entry in zip(offers, protocols, strict=True):
        assert ("verdict" in entry) == (offer.recommended or offer is other)
        if "verdict" in entry:
            saving = (svmea.all_tests(heart_study).cost - offer.cost) / 100
            assert entry["verdict"]["saving_per_patient"] == pytest.approx(saving)


def test_repeats_of_the_cross_validation_add_no_patients(heart_study):
    once = svmea.picked(heart_study).validated.held_out.first(1)
    arrays = ("labels", "probabilities", "predictions", "groups", "folds")
    thrice = replace(once, repeats=3, **{a: np.concatenate([getattr(once, a)] * 3) for a in arrays})
    cohort = heart_study.cohort
    assert confusion_sentence(thrice, cohort) == confusion_sentence(once, cohort)
    assert (folds_run(once), folds_run(thrice)) == ("5 folds", "5 folds, drawn 3 times")
