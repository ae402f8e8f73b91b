"""The pages, the report and the command line give the same figures and verdicts."""

import re
from html import unescape

import pytest

import svmea_core as svmea
from svmea_core.cli.main import main


def spaced(text):
    return " ".join(text.replace("**", "").split())


def on_the_pages(open_page, study):
    app = open_page("evidence", study)
    titles = ("Threshold and prevalence", "A second table")
    for state in [{f"fold {title}": True for title in titles}, {"judge staged": True}]:
        for key, value in state.items():
            app.session_state[key] = value
        assert not app.run().exception
        yield app.words
        yield from (" ".join(table.to_numpy().ravel()) for table in app.tables)


def test_with_a_protocol_a_required_sensitivity_and_a_second_table(
    open_page, heart_study, tmp_path, monkeypatch, capsys
):
    frame, saved = heart_study.data.table.frame, tmp_path / "heart.svmea"
    numeric = frame.select_dtypes("number")
    frame.assign(**numeric * 1.03 + 0.01).to_csv(tmp_path / "other.csv", index=False)
    options = ["--effort=quick", "--metric=specificity", "--required-sensitivity=0.9", "--jobs=1"]
    options.append("--budget=300")
    files = ["--external", str(tmp_path / "other.csv"), "--out", str(saved)]
    monkeypatch.setattr("sys.argv", ["svmea", "run", "heart", *options, *files])
    with pytest.raises(SystemExit, match="0"):
        main()
    printed, study = capsys.readouterr().out, svmea.open_study(saved)
    study = study.run(*svmea.EVIDENCE_STEPS)
    html = svmea.report_html(study)
    texts = {
        "command line": spaced(printed),
        "report": spaced(unescape(re.sub(r"(?s)<script.*?</script>|<[^>]+>", " ", html))),
        "pages": spaced(" ".join(on_the_pages(open_page, study))),
    }

    summary, panel = svmea.summarise(study), svmea.picked(study)
    protocol = next(each for each in summary["staged"]["protocols"] if each["recommended"])
    verdicts = [
        (panel.name, summary["evidence"]["verdict"]),
        (panel.name, summary["evidence"]["external"]["verdict"]),
        (protocol["name"], protocol["verdict"]),
    ]
    records = panel.validated.held_out, svmea.validate_externally(study).held_out
    metrics = ("sensitivity", "specificity")
    figures = [str(svmea.estimate(record, metric)) for record in records for metric in metrics]
    for place, text in texts.items():
        for name, verdict in verdicts:
            low, high = (100 * end for end in verdict["difference"]["interval"])
            change = re.escape(f"{low:+z.1f} to {high:+z.1f}".replace("-", "−"))
            said = rf"{verdict['advice'].capitalize()} .{{,90}}{name}\b.{{,250}}: {change}\)"
            assert re.search(said, text), (place, name)
        assert [figure for figure in figures if figure not in text] == [], place
        assert f"${abs(protocol['verdict']['saving_per_year']):,.0f} a year" in text, place
