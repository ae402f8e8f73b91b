"""The sections that say what was found."""

from collections.abc import Iterator

from markupsafe import Markup

from svmea_core.charts import evidence as evidence_charts
from svmea_core.charts import performance, probabilities
from svmea_core.charts.front import front_chart
from svmea_core.charts.prototypes import importance_chart, thresholds_chart
from svmea_core.charts.staged_card import card_html
from svmea_core.data.cohort_table import TABLE_ONE_NOTE, table_one
from svmea_core.data.names import counted
from svmea_core.prototypes import wording as prototypes
from svmea_core.prototypes.stability import records, svm_importance
from svmea_core.report.blocks import Block, Callout, Chart, Table
from svmea_core.study import comparison_wording, staged_wording, tables, wording
from svmea_core.study.cautions import cautions
from svmea_core.study.evidence import tables as evidence_tables
from svmea_core.study.evidence import wording as evidence
from svmea_core.study.evidence.external import validate_externally
from svmea_core.study.evidence.subgroups import subgroup_column, usual_columns
from svmea_core.study.evidence.verdict import picked_verdict, todays_panel
from svmea_core.study.panels import picked
from svmea_core.study.steps import comparison
from svmea_core.study.steps.protocols import picked_protocol
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.study import Study

BILL_LINES = 12  # more would push the front off the first page
MOST_TABLE_ROWS = 80
MOST_PORTRAITS = 10


def for_the_committee(study: Study) -> Iterator[Block]:
    panel, today, verdict = picked(study), todays_panel(study), picked_verdict(study)
    lead = "Recommendation" if panel.recommended else "Picked by the authors"
    yield Markup("<p class='lead'>{}: {}</p>").format(lead, wording.headline(study, panel, today))
    yield from (Callout(caution, "worse") for caution in cautions(study, panel))
    if verdict:
        headline, *details = evidence.verdict_sentences(study)
        yield Callout(headline, verdict.outcome)
        yield details
    else:
        yield evidence.NOTHING_TO_JUDGE
    yield Table(tables.bill_table(study, panel, BILL_LINES), half=True)
    yield Table(tables.comparison_table(study, panel, today), half=True)
    yield Chart(
        front_chart(study),
        "What each budget buys, on patients that the search never saw.",
        height=320,
    )


def cohort(study: Study) -> Iterator[Block]:
    data, patients = study.data, study.cohort
    disease = patients.classes[patients.positive]
    yield (
        f"The table has {counted(len(data.table.frame), 'row')}. The analysis used "
        f"{len(patients):,} of them, from {counted(patients.n_patients, 'patient')}, with "
        f"{counted(len(patients.names), 'attribute')}. The diagnosis is “{data.choices.target}”, "
        f"and the disease is “{disease}” ({counted(patients.counts[patients.positive], 'row')})."
    )
    described = table_one(data)
    cut = len(described) > MOST_TABLE_ROWS
    more = f" These are the first {MOST_TABLE_ROWS} of {len(described):,} lines." * cut
    yield Table(described.head(MOST_TABLE_ROWS), TABLE_ONE_NOTE + more)


def exclusions(study: Study) -> Iterator[Block]:
    data = study.data
    listed = list(data.findings)
    if unpriced := len(study.cohort.names) - len(study.tariff.offered(study.cohort.names)):
        listed.append(f"The tariff does not offer {counted(unpriced, 'attribute')}.")
    if data.choices.missing_codes:
        columns = counted(len(data.choices.missing_codes), "column")
        listed.append(f"Codes such as 0 or 999 were treated as missing in {columns}.")
    if data.table.notices:  # they quote cells, so they are only counted
        changes = counted(len(data.table.notices), "change")
        listed.append(f"Reading the file made {changes}, which the Data page lists.")
    yield listed or "No row and no column was left out."


def results(study: Study) -> Iterator[Block]:
    panel, patients = picked(study), study.cohort
    record = panel.validated.held_out
    yield f"{wording.threshold_sentence(study, panel)} {wording.validation_note(study, panel)}"
    yield Chart(
        performance.confusion_chart(record, patients),
        performance.confusion_sentence(record, patients),
        half=len(patients.classes) <= 5,
    )
    yield Chart(performance.roc_chart(record, patients), performance.roc_sentence(record), True)
    yield Table(evidence_tables.operating_table(study), evidence.predictive_sentence(study))
    if len(patients.classes) > 2:
        yield Table(tables.class_table(study, panel), "Each class against the rest.")
    yield Table(evidence_tables.baselines_table(study), evidence.baselines_sentence(study))
    if comparison.entries(study):
        yield Table(
            comparison_wording.methods_table(study), comparison_wording.comparison_headline(study)
        )


def calibration(study: Study) -> Iterator[Block]:
    panel = picked(study)
    record = panel.validated.held_out.about(study.cohort.positive)
    decision = probabilities.decision_chart(record, ((panel.name, record),))
    yield Chart(
        probabilities.calibration_chart(record), evidence.calibration_sentence(record), True
    )
    yield Chart(decision, evidence.decision_sentence(record), True)
    if study.settings.evidence.prevalence:
        yield f"These charts hold at the table's own prevalence, {record.ill.mean():.1%}."


def tests(study: Study) -> Iterator[Block]:
    yield Table(evidence_tables.cases_table(study, True), evidence.cases_sentence(study))
    yield evidence.cases_note(study)
    yield Table(tables.front_table(study), "Every panel on the front.")


def explanation(study: Study) -> Iterator[Block]:
    extracted, patients, svm = study[PROTOTYPES], study.cohort, picked(study).validated.model
    model, classes = extracted.model, patients.classes
    yield (
        "A prototype is a textbook patient of one class, as the SVM sees it, and not a real one. "
        f"The prototypes give the SVM's diagnosis for {extracted.fidelity} of held-out patients."
    )
    yield from map(Callout, prototypes.cautions(extracted, classes))
    yield [
        f"{prototypes.portrait(model, k, classes)} "
        + prototypes.record_sentence(extracted, k, records(extracted, patients)[k])
        for k in range(min(len(model.labels), MOST_PORTRAITS))
    ]
    if extracted.pair[0] != extracted.pair[1]:
        shown = tuple(extracted.ranking[:6].tolist())
        yield Chart(
            thresholds_chart(extracted, patients, extracted.pair, shown),
            prototypes.thresholds_sentence(extracted, extracted.pair, classes, shown[0]),
        )
        yield Chart(
            importance_chart(extracted, svm, patients),
            prototypes.importance_sentence(extracted, svm_importance(extracted, svm, patients)),
        )


def subgroups(study: Study) -> Iterator[Block]:
    """By the column chosen on the Evidence page, and by sex, age and site where there are such."""
    stated, columns = study.settings.evidence.subgroups, usual_columns(study)[:3]
    if stated:
        columns.insert(0, subgroup_column(study, stated))
    for column in dict.fromkeys(columns):
        sentence = evidence.subgroups_sentence(study, column)
        yield Table(evidence_tables.subgroups_table(study, column), f"By “{column}”. {sentence}")
    if not columns:
        yield "No subgroups were examined. Choose a column on the Evidence page to add them."


def external(study: Study) -> Iterator[Block]:
    if found := validate_externally(study):
        sentence = evidence.external_sentence(study, found)
        yield Table(evidence_tables.external_table(study, found), sentence)
        if verdict := found.verdict:
            yield Callout(evidence.verdict_headline(verdict), verdict.outcome)
            yield evidence.difference_sentence(verdict)
        if found.rows_in_both:
            yield f"Left out, being in both tables: {counted(len(found.rows_in_both), 'row')}."
        yield Chart(evidence_charts.shift_chart(study, found), evidence.shift_sentence(found))


def protocol(study: Study) -> Iterator[Block]:
    yield staged_wording.gain_sentence(study)
    if (offer := picked_protocol(study)) and offer.staged:
        yield Markup("<div class='card'>{}</div>").format(Markup(card_html(study, offer)))
