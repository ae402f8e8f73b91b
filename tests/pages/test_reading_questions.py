import pytest

ROWS = [
    f"{40 + n};{('1.234', 234, 987, 450)[n % 4]};{'ill' if n % 3 else 'well'}" for n in range(36)
]


def upload(open_page, header, encoding="utf-8"):
    app = open_page("data")
    app.file_uploader[0].upload("own.csv", "\n".join([header, *ROWS]).encode(encoding)).run()
    return app


def can_run(app):
    return not next(button for button in app.button if button.label == "Run everything").disabled


@pytest.mark.parametrize(("answer", "number"), [("is 1234", 1234), ("has three decimals", 1.234)])
def test_the_run_waits_for_a_doubtful_number(open_page, answer, number):
    app = upload(open_page, "age;ferritin;diagnosis")
    assert "How should “ferritin” be read?" in app.words
    assert not can_run(app)
    app.press(f"“1.234” {answer}")
    assert (app.study.data.table.frame["ferritin"][0], can_run(app)) == (number, True)


def test_another_encoding_is_one_choice_away(open_page):
    app = upload(open_page, "Возраст;ferritin;diagnosis", "cp1251")
    assert "“Âîçðàñò” is misspelt" in app.words
    app.press("“1.234” is 1234")
    next(box for box in app.selectbox if box.label == "The file's encoding").select("cp1251")
    assert "Возраст" in app.press("Use this encoding").study.data.table.frame
    assert ("misspelt" not in app.words, can_run(app)) == (True, True)
