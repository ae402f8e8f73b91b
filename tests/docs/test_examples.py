"""The manual's examples run, its links resolve, and its reference pages leave nothing out."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

import svmea_core
from svmea_core.cli.main import app, main
from svmea_core.panels.settings import EFFORTS

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "datasets/README.md"]
COMMAND_LINE, API = ROOT / "docs/command-line.md", ROOT / "docs/api.md"
CLI = get_command(app)
KEYED_BY_THE_TABLE = ("categories", "chosen_by")


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def words_in_code(page):
    spans = " ".join(each.content for each in inline(page) if each.type == "code_inline")
    return set(re.findall(r"[\w-]+", spans))


def examples(page):
    """The page's Python blocks and `svmea` lines, in order, as (language, text, line number)."""
    for block in (token for token in tokens(page) if token.type == "fence"):
        if block.info == "python":
            yield "python", block.content, block.map[0] + 1
        else:
            for line in re.findall(r"(?m)^svmea\b.*", block.content.replace("\\\n", " ")):
                yield "sh", line, block.map[0] + 1


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def sample_folder(tmp_path, monkeypatch):
    """Work among the files that the examples name, with every search at quick effort."""
    monkeypatch.chdir(tmp_path)
    for name in EFFORTS:
        monkeypatch.setitem(EFFORTS, name, EFFORTS["quick"])
    heart = pd.read_csv(ROOT / "datasets/heart.csv")
    patients, others = heart[:180], heart[180:]
    new = others[:10].drop(columns="Diagnosis")
    patients.to_csv("patients.csv", index=False)
    patients.to_excel("ward.xlsx", sheet_name="Patients", index=False)
    others.to_csv("other_site.csv", index=False)
    new.to_csv("new.csv", index=False)
    new.to_excel("new.xlsx", sheet_name="March", index=False)
    tests = ["Cholesterol (mg/dL)", "Peak heart rate (bpm)", "ST depression (mm)"]
    named = patients.rename_axis("Patient").reset_index()
    labs = named.melt("Patient", tests, "Test", "Value").assign(Date="2024-03-14")
    labs.to_csv("labs.csv", index=False)
    named[["Patient", "Age (years)", "Diagnosis"]].to_csv("outcomes.csv", index=False)
    shutil.copy(ROOT / "datasets/heart.costs.csv", "prices.csv")


def run_command(line, monkeypatch, capsys):
    """Run the line and return its output. One that serves or connects is only parsed."""
    arguments = shlex.split(line, comments=True)[1:]
    if ">" in arguments:
        arguments = arguments[: arguments.index(">")]
    if not arguments or arguments[0].startswith("--"):
        CLI.make_context("svmea", arguments)
        return ""
    if "--scheduler" in arguments:
        CLI.commands[arguments[0]].make_context("svmea", arguments[1:])
        return ""
    capsys.readouterr()
    monkeypatch.setattr("sys.argv", ["svmea", *arguments])
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 0, line
    if "--out" in arguments:
        assert Path(arguments[arguments.index("--out") + 1]).stat().st_size, line
    return capsys.readouterr().out


def keys(value):
    if isinstance(value, dict):
        inner = (each for key, each in value.items() if key not in KEYED_BY_THE_TABLE)
        return set(value).union(*map(keys, inner))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def printed_names(line, output):
    """The JSON keys or CSV columns of a command's output, without the table's own classes."""
    if "--json" in line:
        result = json.loads(output)
        return keys(result) - set(result.get("classes", ()))
    if line.startswith("svmea predict") and output:
        header = next(csv.reader(output.splitlines()))
        added = set(header) - set(pd.read_csv("new.csv").columns)
        return {re.sub(r"^(probability_|threshold_).*", r"\1", name) for name in added}
    return set()


@each_page([page for page in PAGES if any(examples(page))])
@pytest.mark.usefixtures("sample_folder")
def test_the_examples_run_in_order_and_print_only_documented_names(page, monkeypatch, capsys):
    namespace, documented = {}, words_in_code(COMMAND_LINE)
    for language, text, number in examples(page):
        if language == "python":
            # The blank lines make a traceback point at the page's own line.
            exec(compile("\n" * number + text, page, "exec"), namespace)
        else:
            output = run_command(text, monkeypatch, capsys)
            assert not printed_names(text, output) - documented, text


def anchors(page):
    """The ids that GitHub gives the page's headings."""
    parsed = tokens(page)
    titles = [parsed[i + 1].content for i, each in enumerate(parsed) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link or image, as the file and the anchor that it points at."""
    for token in inline(page):
        target = token.attrs.get("href") or token.attrs.get("src")
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@each_page(PAGES)
def test_links_anchors_and_images_resolve(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert not set(ROOT.glob("docs/*.md")) - {path for path, _ in links(ROOT / "README.md")}


def test_every_command_and_option_is_documented():
    options = {
        name
        for command in (CLI, *CLI.commands.values())
        for parameter in command.params
        for name in (*parameter.opts, *parameter.secondary_opts)
        if name.startswith("--")
    }
    words = words_in_code(COMMAND_LINE)
    assert not set(CLI.commands) - words
    assert options | {"--help"} == {word for word in words if word.startswith("--")}


def test_every_public_name_is_documented():
    assert not set(svmea_core.__all__) - set(re.findall(r"\w+", API.read_text(encoding="utf-8")))
