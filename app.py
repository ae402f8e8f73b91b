"""The dashboard's navigation. Start it with `svmea` or `streamlit run app.py`."""

from itertools import pairwise

import streamlit as st

from svmea_core.ui.server.guards import MIDDLEWARE, ROUTES, lifespan, show_fault
lazy from svmea_core.ui.frame import set_icon, show_page  # so that the server listens sooner

# By section: the script, title and icon of each page, and the question that it answers.
PAGES = {
    "": (
        ("data", "Data", "table_view", "Was the file read correctly?"),
        ("costs", "Costs", "payments", "What does each test cost?"),
        ("decision", "Decision", "gavel", "Should today's practice change?"),
        ("patient", "Patient", "person_search", "Why this diagnosis?"),
        ("report", "Report", "description", "What do I take to the committee?"),
    ),
    "In detail": (
        ("svm", "SVM", "query_stats", "How well can this be diagnosed?"),
        ("prototypes", "Prototypes", "groups", "How do I work it out by hand?"),
        ("panels", "Panels", "checklist", "Which tests are worth paying for?"),
        ("evidence", "Evidence", "balance", "How firm is the decision?"),
        ("methods", "Methods", "science", "How do the published methods compare?"),
    ),
}


def main() -> None:
    set_icon()
    sections = {
        section: [
            (st.Page(f"pages/{script}.py", title=title, icon=f":material/{icon}:"), question)
            for script, title, icon, question in pages
        ]
        for section, pages in PAGES.items()
    }
    page = st.navigation({name: [page for page, _ in steps] for name, steps in sections.items()})
    following = (
        after for steps in sections.values() for (now, _), after in pairwise(steps) if now is page
    )
    show_page(page, next(following, None))


app = st.App(
    main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=show_fault
)
