from svmea_core.data.examples import load_example
from svmea_core.study.study import Study

SECTIONS = (
    "Shared fees, such as a blood draw",
    "Bundles, such as a blood count",
    "Tests that are always taken, unavailable or calculated",
)
GLUCOSE, INSULIN = "Glucose (mg/dL)", "Insulin (µU/mL)"


def open_costs(open_page, key):
    return open_page("costs", Study(*load_example(key)))


def view(app, tab="Upload or download a price list"):
    """AppTest forgets which tab is open, so every run has to name it."""
    app.session_state["prices"] = tab
    return app


def editing(app):
    for section in SECTIONS:
        app.session_state[section] = True
    return view(app, "Edit the prices")


def edit(app, values, button=None):
    """Set the editor's fields, each named by its key, and press a form's button."""
    editing(app).run()
    form = {field.key: field for field in [*app.text_input, *app.multiselect]}
    for key, value in values.items():
        (form[key] if key in form else app.field(f"tariff {key}")).set_value(value)
    if button:
        next(each for each in app.button if each.label == button).click()
    assert not editing(app).run().exception
    return app.study.tariff


def test_looking_changes_nothing_and_any_panel_is_billed(open_page):
    study = Study(*load_example("pima"))
    app = open_page("costs", study)
    assert "**$44.29**" in app.words
    app.multiselect[0].set_value(["Glucose (mg/dL)", "Diastolic pressure (mm Hg)"]).run()
    assert list(app.tables[-1]["Cost"]) == ["15.51", "2.10", "1.00", "18.61"]
    assert app.study is study


def test_editing_a_fee_and_a_price_with_a_decimal_comma(open_page):
    app = open_costs(open_page, "pima")
    assert edit(app, {"fee Blood draw": "5"}).fees == {"Blood draw": 500}
    assert "**$47.19**" in app.words
    tariff = edit(app, {"price Pregnancies": "5,50", "sharers Blood draw": ["Pregnancies"]})
    assert (tariff.cost(["Pregnancies"]), tariff.cost([GLUCOSE])) == (1050, 1551)
    assert app.field("tariff price Pregnancies").value == "5.50"
    assert edit(app, {"sharers Blood draw": []}).fees == {}


def test_a_refused_edit_changes_nothing(open_page):
    app = open_costs(open_page, "pima")
    study = app.study
    for values, cause in [
        ({"fee Blood draw": ""}, "“Blood draw” has no amount"),
        ({"price Pregnancies": "ask"}, "is not a number"),
    ]:
        edit(app, values)
        assert cause in app.toast[0].value
    assert app.study is study
    assert app.field("tariff price Pregnancies").value == "1.00"


def test_a_bundle_is_made_priced_and_changed_as_one_order(open_page):
    app = open_costs(open_page, "pima")
    new = {
        "new bundle name": "Sugar",
        "new bundle price": "20",
        "new bundle members": [GLUCOSE, INSULIN],
    }
    assert edit(app, new, "Add the bundle").cost([GLUCOSE, INSULIN]) == 2210
    assert edit(app, {"price Sugar": "9,90"}).cost([INSULIN]) == 1200
    tariff = edit(app, {"values Sugar": [GLUCOSE, "Pregnancies"]})
    assert tariff.cost([GLUCOSE, "Pregnancies"]) == 1200
    assert tariff.offered([INSULIN]) == ()


def test_a_new_fee_a_status_and_a_calculated_value(open_page):
    app = open_costs(open_page, "hypothyroid")
    new = {"new fee name": "Visit", "new fee price": "10", "new fee members": ["Sex"]}
    assert edit(app, new, "Add the fee").cost(["Sex"]) == 1100
    tariff = edit(app, {"status always": ["Sex"], "needs FTI": ["T4U"], "status unavailable": []})
    assert tariff.cost(["FTI"]) == 1100 + 1141
    assert all(price.status != "unavailable" for price in tariff.prices.values())


def test_a_blank_price_is_not_free(open_page):
    app = open_costs(open_page, "iris")
    assert "No prices yet" in app.words
    edit(app, {"price Sepal length (cm)": "2.5"})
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
