from svmea_core import offered_panels
from svmea_core.study.steps.comparison import with_methods


def test_compare_then_add_a_method_without_rerunning_the_others(open_page, heart_study):
    app = open_page("methods", with_methods(heart_study, "cc"))
    app.session_state["fold Choose methods"] = True
    assert app.run().checkbox
    assert not any("DAG" in box.label for box in app.checkbox)
    app.press("Compare the methods")
    before = app.study.results
    assert app.tables[0]["Cost"][1] == "$323.97"
    for tab, words in (("ROC curves", "The areas run from"), ("When to use each", "Uses all 13")):
        app.session_state[f"fold {tab}"] = True
        assert words in app.run().words
    app.session_state["fold Choose methods"] = True
    app.run().field("compare grid").check().run()
    app.press("Add 1 method")
    assert app.tables[0]["Method"].tolist()[1:] == [
        "Cooperative coevolution",
        "Grid search",
    ]
    assert app.study.results[:-1] == before


def test_the_other_ways_to_choose_a_panel(open_page, heart_study):
    app = open_page("panels", heart_study)

    def in_tab(widget):
        app.session_state["fold Other ways to choose"] = True
        return widget.run()

    in_tab(in_tab(app).field("score weight").set_value(0))
    in_tab(app.button(key="pick weighted").click())
    assert app.study.pick == offered_panels(heart_study)[0].names
    in_tab(app.field("frequent tests").set_value(3))
    in_tab(next(each for each in app.button if each.label == "Measure this choice").click())
    assert "Each fold counted on its own front" in in_tab(app.finish_job()).words
