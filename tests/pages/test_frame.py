"""What every page shares: the sidebar, the way onward, and a job's button, progress and failure."""

from dataclasses import replace
from pathlib import Path

import pytest

import svmea_core as svmea
from svmea_core import open_study
from svmea_core.data.examples import load_example
from svmea_core.errors import InputError
from svmea_core.resources import locate
from svmea_core.study.steps.svm import SVM
from svmea_core.study.study import Study
from svmea_core.ui.text import literal
from svmea_core.views.pick import pick_name
from svmea_core.work import Progress


@pytest.fixture
def fresh():
    return Study(*load_example("iris"))


def links(app):
    return [link.proto.label for link in app.get("page_link")]


def endless(study):
    while True:
        yield Progress(0.25, "Thinking")


def refusing(study):
    yield Progress(0.0)
    raise InputError("Too few *patients*.")


@pytest.mark.parametrize("page", ["costs", "svm", "prototypes", "panels"])
def test_a_page_without_a_table_points_to_data(open_page, page):
    app = open_page(page)
    assert "needs a table of patients" in app.words
    assert links(app) == ["Go to Data"]


def test_the_sidebar_names_the_table_and_the_picked_panel(open_page, heart_study):
    app = open_page("costs", heart_study)
    sidebar = " ".join(element.value for element in app.sidebar.markdown)
    assert heart_study.data.table.name in sidebar
    assert literal(pick_name(heart_study)) in sidebar


def test_a_page_that_stops_early_still_links_to_the_next(open_page, fresh):
    assert links(open_page("svm", fresh))[-1].startswith("Next: **Prototypes**")


def test_changed_inputs_hide_the_old_result(open_page, iris_study):
    changed = replace(iris_study, settings=replace(iris_study.settings, seed=99))
    app = open_page("svm", changed)
    assert "before the seed changed" in app.words
    assert not app.get("plotly_chart")


def test_a_job_can_be_cancelled_from_any_page(open_page, fresh):
    app = open_page("panels", fresh)
    app.visitor.start("Endless", replace(SVM, name="endless", compute=endless))
    job = app.visitor.job
    assert app.run().button(key="start front").disabled
    app.switch_page("pages/data.py").run().press("Cancel")
    assert job.wait(30)
    assert "Endless" not in app.words


def test_a_failed_job_leaves_a_message_and_the_study(open_page, fresh):
    app = open_page("svm", fresh)
    app.visitor.start("Train", replace(SVM, compute=refusing))
    assert "Too few *patients*." in app.finish_job().words
    assert app.study is fresh
    assert not app.press("Dismiss").error


def test_a_change_during_a_job_is_said_and_can_be_taken_up(open_page, fresh):
    app = open_page("data", fresh)
    app.visitor.start("Endless", replace(SVM, name="endless", compute=endless))
    assert "began before" not in app.run().words
    app.visitor.put(replace(fresh, settings=replace(fresh.settings, seed=7)))
    assert "began before the seed changed" in app.run().words
    next(each for each in app.button if each.label.startswith("Start again")).click().run()
    assert app.visitor.job.study.settings.seed == 7


def test_an_earlier_releases_results_are_marked_and_can_be_run_again(open_page):
    old = open_study(Path(__file__).parents[1] / "study/fixtures/0.1.0/screening.svmea")
    app = open_page("svm", old)
    assert "came from svmea 0.1.0" in app.words
    assert "came from svmea" not in app.press("Run them again").words
    assert app.study.get(SVM) is not old[SVM]
    assert app.press("Undo").study.earlier_results


def test_the_demonstration_shows_at_most_900_words_and_14_tabs(open_page):
    study = svmea.new_study("hypothyroid", settings=svmea.Settings(effort="quick"))
    study, words, tabs = study.run(*svmea.MAIN_STEPS), 0, 0
    for script in sorted(locate("app.py").with_name("pages").glob("*.py")):
        page = open_page(script.stem, study).finish_job().main
        kinds = ("subheader", "markdown", "caption", "info", "success", "warning", "error")
        words += sum(len(each.value.split()) for kind in kinds for each in getattr(page, kind))
        tabs += len(page.tabs)
    assert 0 < tabs <= 14
    assert 400 < words <= 900
