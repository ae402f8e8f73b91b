from svmea_core.data.examples import load_example
from svmea_core.data.tariff.sheets import FEE, GROUP, PRICE
from svmea_core.study.study import Study


def open_costs(open_page, key):
    return open_page("costs", Study(*load_example(key)))


def view(app, tab="Upload or download a price list"):
    """AppTest forgets which tab is open, so every run has to name it."""
    app.session_state["prices"] = tab
    return app


def edit(app, sheet, rows):
    view(app, "Edit the prices").run()
    key = next(editor.key for editor in app.data_editor if editor.key.startswith(sheet))
    app.session_state[key] = {"edited_rows": rows, "added_rows": [], "deleted_rows": []}
    view(app, "Edit the prices").run()
    assert not app.exception


def test_looking_changes_nothing_and_any_panel_is_billed(open_page):
    study = Study(*load_example("pima"))
    app = open_page("costs", study)
    assert "**$44.29**" in app.words
    app.multiselect[0].set_value(["Glucose (mg/dL)", "Diastolic pressure (mm Hg)"]).run()
    assert list(app.tables[-1]["Cost"]) == ["15.51", "2.10", "1.00", "18.61"]
    assert app.study is study


def test_editing_a_shared_fee(open_page):
    app = open_costs(open_page, "pima")
    edit(app, "fees", {0: {FEE: 5.0}})
    assert app.study.tariff.fees == {"Blood draw": 500}
    assert "**$47.19**" in app.words


def test_editing_a_price_and_its_group(open_page):
    app = open_costs(open_page, "pima")
    edit(app, "tests", {0: {PRICE: 0.07, GROUP: "Blood draw"}})
    assert app.study.tariff.cost(["Pregnancies"]) == 217


def test_a_fee_without_an_amount_is_not_used(open_page):
    app = open_costs(open_page, "pima")
    edit(app, "fees", {0: {FEE: None}})
    assert "“Blood draw” has no amount" in app.words
    assert app.study.tariff.fees == {"Blood draw": 210}


def test_a_blank_price_is_not_free(open_page):
    app = open_costs(open_page, "iris")
    assert "No prices yet" in app.words
    edit(app, "tests", {0: {PRICE: 2.5}})
    names = app.study.cohort.names
    assert app.study.tariff.offered(names) == names[:1]
    assert "without a price" in app.warning[0].value
    assert app.press("Price 3 tests at 1.00").study.tariff.cost(names) == 550
    assert view(view(app).run()).press("Remove all prices").study.tariff.is_money
    assert not app.press("Go on").study.tariff.is_money
    assert app.press("Undo").study.tariff.cost(names) == 550


def test_uploading_a_price_list(open_page):
    app = open_costs(open_page, "iris")
    text = "attribute;cost\nsepal length;1,50 €\nsepal width;1 €\npetal length;2 €\n"
    view(view(app).run()).file_uploader[0].upload("prices.csv", text.encode()).run()
    assert "no row for “Petal width (cm)”" in app.words
    view(app).file_uploader[0].upload("prices.csv", f"{text}petal width;3 €\n".encode()).run()
    assert "**€7.50**" in app.words
