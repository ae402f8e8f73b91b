"""What surrounds every page: the sidebar, a failed job's message and the link to the next step."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from svmea_core.errors import InputError
from svmea_core.study.study import Study
from svmea_core.ui.data.opening import run_everything, show_welcome
from svmea_core.ui.downloads import tab_offers
from svmea_core.ui.glossary import offer_glossary
from svmea_core.ui.jobs import show_failure, show_job, show_overtaken
from svmea_core.ui.saving import ask_before_replacing, show_saving
from svmea_core.ui.server.warming import import_analysis, warm_up_soon
from svmea_core.ui.session import current_study, set_study, visitor
from svmea_core.ui.text import literal
from svmea_core.views.pick import pick_name

# These pages import neither numba nor scikit-learn, so they open without waiting for them.
_LIGHT_PAGES = ("Data", "Costs")
_ASSETS = Path(__file__).with_name("assets")


def set_icon() -> None:
    """Call it before st.navigation, or the browser asks Google for the page's Material icon."""
    if not st.session_state.get("icon set"):  # the browser keeps it, and would decode it again
        st.set_page_config(page_icon=_ASSETS / "icon.svg")
        st.session_state["icon set"] = True


def show_page(page: StreamlitPage, following: tuple[StreamlitPage, str] | None) -> None:
    """Run the page in its frame. `following` is the next page and the question it answers."""
    st.set_page_config(f"{page.title} · svmea", layout="wide")
    st.logo(_ASSETS / "logo.svg", icon_image=_ASSETS / "icon.svg", size="large")
    st.html(_ASSETS / "page.css")
    guest = visitor()
    guest.collect()
    study, job, proposed = guest.study, guest.job, guest.proposed
    tab_offers()[1].redraw()

    # Nothing can be drawn after a page stops, so the frame is drawn first.
    with st.sidebar:
        _show_summary()
        if job:
            with st.container(border=True):
                show_job(job, "sidebar")
        show_saving()
        if study and not guest.proposed:  # only one dialog can be open
            offer_glossary()
        st.caption("A research tool, not a medical device. Your data stays on this computer.")
    with st.container():
        show_failure()
        if job:
            show_overtaken(job)
        elif study and study.earlier_results:
            _offer_to_run_again(study)
        ask_before_replacing()
    body = st.container()
    if following and study:
        next_page, question = following
        st.divider()
        label = f"Next: **{next_page.title}**. {question}"
        st.page_link(next_page, label=label, icon=":material/arrow_forward:")
    try:
        with body:
            if page.title not in _LIGHT_PAGES:
                import_analysis()
            if study is None and page.title == "Data":
                show_welcome()
            else:
                page.run()
    finally:
        warm_up_soon()
    if guest.study is not study or guest.proposed is not proposed:
        st.rerun()  # the sidebar was drawn for the study as it was


def _offer_to_run_again(study: Study) -> None:
    release = literal(study.earlier_results[0].origin.oldest)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"These results came from svmea {release}.", icon=":material/history:")
        if st.button("Run them again"):
            set_study(study.without_earlier_results())
            run_everything()


def _show_summary() -> None:
    study = current_study()
    entries = [_entry("Table", study.data.table.name if study else "None open yet")]
    if study and (name := _picked(study)):
        entries.append(_entry("Explaining", name))
    st.markdown("\n\n".join(entries))


def _picked(study: Study) -> str | None:
    try:
        return pick_name(study)
    except InputError:  # the table cannot be analysed as it stands, which the page says
        return None


def _entry(heading: str, text: str) -> str:
    return f":small[{heading}]  \n**{literal(text)}**"
