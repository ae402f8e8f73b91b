"""Open the real app, frame included, in Streamlit's AppTest."""

import re
from html import unescape

import pandas as pd
import pytest
import streamlit as st
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from svmea_core.resources import locate
from svmea_core.ui.server.guards import COOKIE, VISITORS, new_token


class Dashboard(AppTest):
    """An AppTest that also knows its visitor."""

    @property
    def visitor(self):
        return VISITORS.get(self.session_state[COOKIE])

    @property
    def study(self):
        return self.visitor.study

    @property
    def words(self):
        """Every heading, sentence and message in view, without Markdown's backslashes."""
        kinds = ("title", "header", "subheader", "markdown", "caption", "text")
        alerts = ("info", "success", "warning", "error")
        shown = [element.value for kind in kinds + alerts for element in getattr(self, kind)]
        return "\n".join(shown).replace("\\", "")

    @property
    def tables(self):
        """The small tables in view, as frames of text."""
        frames = []
        for html in self.get("html"):
            rows = re.findall(r"<tr.*?</tr>", re.sub("</?span>", "", html.proto.body), re.DOTALL)
            cells = [list(map(unescape, re.findall(r"<t[hd]>(.*?)</t", row))) for row in rows]
            frames += [pd.DataFrame(cells[1:], columns=cells[0])] if cells else []
        return frames

    def field(self, name):
        """The widget that shows this value of the study."""
        key = self.session_state["fields"][name].key
        return next(each for each in self.main if getattr(each, "key", None) == key)

    def download(self, label):
        """The content of the file behind the first link with this label."""
        link = next(each for each in self.get("link_button") if each.proto.label == label)
        _, tab, key = link.proto.url.split("/")
        return self.visitor.tabs[tab].get(key).make()

    def press(self, label):
        """Click the button with this label, let any job finish, and redraw."""
        next(button for button in self.button if button.label == label).click().run()
        return self.finish_job()

    def finish_job(self):
        if job := self.visitor.job:
            assert job.wait(self.default_timeout)
            self.run()
        assert not self.exception
        return self


@pytest.fixture
def open_page(monkeypatch):
    """`open_page("svm", study)` is a new visitor on pages/svm.py, holding that study."""
    # AppTest runs a script and starts no server, so st.App has to call main() directly.
    monkeypatch.setattr(st, "App", lambda main, **options: main())
    # As under st.App: otherwise a script in pages/ would run on its own, without its frame.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    monkeypatch.setattr("svmea_core.ui.frame.warm_up_soon", lambda: None)

    def open_page(name, study=None):
        app = Dashboard(str(locate("app.py")), default_timeout=180)
        app.session_state[COOKIE] = new_token()
        app.run()  # registers the pages
        app.visitor.put(study)
        app.switch_page(f"pages/{name}.py").run()
        assert not app.exception
        return app

    yield open_page
    VISITORS.clear()
