"""The words that the pages use, one click away from each of them."""

import streamlit as st

WORDS = {
    "Attribute, or test": "A column that may help the diagnosis: a question, a sign or an assay.",
    "Class": "One of the diagnoses in your table.",
    "SVM": "A support vector machine: the model that learns the diagnosis from your patients.",
    "Panel": "A set of tests that are ordered together.",
    "Order": "What a laboratory is asked for and bills: one test, or a bundle of values.",
    "Front": "The best panel at each price.",
    "Protocol": "Tests in stages: cheap ones first, and dear ones only for unclear patients.",
    "Held out": "Measured on patients who played no part in building the model.",
    "Fold": "One of the parts into which the patients are split. Each is held out in turn.",
    "Balanced accuracy": "The share diagnosed correctly in each class, averaged over the classes.",
    "Points": "Percentage points: 80% is 3 points below 83%.",
    "95% interval": "The range in brackets after a figure. Fewer patients make it wider.",
    "Calibrated": "Of the patients given a probability of 70%, about 70% have the disease.",
    "Prototype": "A textbook patient of one class, as the SVM sees it.",
    "Points card": "A few lines to add up by hand, which follow the SVM.",
    "Fidelity": "How often the prototypes give the same diagnosis as the SVM.",
    "Shapley value": "How far one of a patient's values pushes the SVM towards a diagnosis.",
}


def offer_glossary() -> None:
    if st.button("What the words mean", type="tertiary", icon=":material/help:"):
        _show_glossary()


@st.dialog("What the words mean", width="medium")
def _show_glossary() -> None:
    st.markdown("\n".join(f"- **{word}.** {meaning}" for word, meaning in WORDS.items()))
