from io import BytesIO

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from svmea_core.data.export import workbook
from svmea_core.ui.text import literal
from svmea_core.views.theme import escape

PIECES = [*"\\`*_[]()<>#$|~&:!-+=.@ \n1aµ", "www.", "http://", "&amp;", "```"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
@example("![scan](http://other.invalid/a.png)")
@example("1. first")
@example("---")
def test_literal_text_comes_out_of_markdown_unchanged(text):
    opening, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(literal(text))
    assert opening.type == "paragraph_open"
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())


@pytest.mark.parametrize("word", ["www.other.invalid", "a@other.invalid", ":smile:", "->"])
def test_what_streamlit_would_rewrite_goes_in_a_code_span(word):
    assert literal(f"see {word}") == f"see ` {word} `"


def test_plain_words_and_prices_keep_the_page_font():
    assert literal("Age (years): $5 to $9") == r"Age (years): \$5 to \$9"


def test_chart_text_holds_no_tag_field_or_formula():
    assert escape("<b>%{x}$") == "&lt;b&gt;&#37;{x}&#36;"


def test_a_downloaded_table_holds_text_not_formulas():
    frame = pd.DataFrame({"=name": ["=1+1", "http://other.invalid"], "value": [1.5, None]})
    pd.testing.assert_frame_equal(pd.read_excel(BytesIO(workbook(frame)), engine="calamine"), frame)
