import subprocess
import sys

from svmea_core.resources import locate

FIRST_PAGE = """
import sys
import streamlit as st
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest
from svmea_core.data.examples import load_example
from svmea_core.study.study import Study
from svmea_core.ui import frame
from svmea_core.ui.server import guards

st.App = lambda main, **options: main()
frame.warm_up_soon = lambda: None
PagesManager.is_pages_directory_enabled = False
app = AppTest.from_file(sys.argv[1], default_timeout=120)
app.session_state[guards.COOKIE] = "token"
assert not app.run().exception
guards.VISITORS.get("token").put(Study(*load_example("heart")))
assert not app.run().exception
assert not app.switch_page("pages/costs.py").run().exception
print(*sys.modules)
"""


def test_data_and_costs_open_without_the_heavy_libraries():
    command = [sys.executable, "-c", FIRST_PAGE, locate("app.py")]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "svmea_core.ui.frame" in loaded
    assert not loaded & {"numba", "sklearn", "scipy.stats"}


def test_the_command_line_starts_without_a_library_of_numbers_or_charts():
    command = [sys.executable, "-c", "import sys, svmea_core.cli.main; print(*sys.modules)"]
    assert not set(subprocess.check_output(command, text=True).split()) & {"numpy", "plotly"}
