"""The dashboard's navigation. Start it with `svmea` or `streamlit run app.py`."""

import streamlit as st

from svmea_core.ui.server.guards import MIDDLEWARE, ROUTES, lifespan, show_fault

# Script, title, icon, and the question that the page answers.
PAGES = (
    ("pages/data.py", "Data", "table_view", "Was the file read correctly?"),
    ("pages/costs.py", "Costs", "payments", "What does each test cost?"),
    ("pages/svm.py", "SVM", "query_stats", "How well can this be diagnosed?"),
    ("pages/prototypes.py", "Prototypes", "groups", "What does each class look like?"),
    ("pages/panels.py", "Panels", "checklist", "Which tests are worth paying for?"),
    ("pages/evidence.py", "Evidence", "balance", "Can the other tests really be dropped?"),
    ("pages/patient.py", "Patient", "person_search", "Why this diagnosis for this patient?"),
    ("pages/methods.py", "Methods", "science", "How do the published methods compare?"),
    ("pages/report.py", "Report", "description", "What do I take to the committee?"),
)


def main() -> None:
    from svmea_core.ui.frame import set_icon, show_page  # late, so the server listens sooner

    set_icon()
    steps = [
        (st.Page(script, title=title, icon=f":material/{icon}:"), question)
        for script, title, icon, question in PAGES
    ]
    pages = [page for page, _ in steps]
    page = st.navigation(pages)
    later = steps[pages.index(page) + 1 :]
    show_page(page, following=later[0] if later else None)


app = st.App(
    main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=show_fault
)
