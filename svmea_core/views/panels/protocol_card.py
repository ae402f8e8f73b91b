"""How is a protocol followed? Its rules, as a flow chart and as a printable card.

Both are HTML that carries its own styles, takes its text colour from the page, and holds nothing
about any one patient.
"""

from html import escape

from svmea_core.data.tariff.prices import BillLine
from svmea_core.evaluation.intervals import Estimate
from svmea_core.evaluation.metrics import METRIC_NAMES, Metric, estimate
from svmea_core.memo import memoised
from svmea_core.panels.staged.charging import stage_bills
from svmea_core.panels.staged.nested import ProtocolOffer, StageRecord, stage_records
from svmea_core.panels.staged.protocol import Protocol, Stage
from svmea_core.study.study import Study
from svmea_core.views.panels.bill import order_labels
from svmea_core.views.theme import MUTED, STAGES, class_colours, translucent
from svmea_core.views.words import folds_run, list_tests, metric_name, metric_title, percent

MOST_RULES = 4  # with more classes, a stage's rules are summed up in one line
MOST_TESTS = 12  # in a box of the flow chart; the card's bill lists them all
_BOX = "border-radius:8px;padding:10px 14px;min-width:0;overflow-wrap:anywhere;"
_CARD_STYLE = """
body { font: 14px/1.4 system-ui, sans-serif; color: #1b2430; max-width: 760px; margin: 24px auto; }
h1 { font-size: 22px; } h2 { font-size: 16px; margin: 20px 0 6px; break-after: avoid; }
table { border-collapse: collapse; width: 100%; } tr { break-inside: avoid; }
th, td { text-align: left; padding: 2px 12px 2px 0; border-bottom: 1px solid #ddd; }
@page { margin: 14mm; } @media print { body { font-size: 11px; margin: 0 auto; } }
"""


def protocol_headline(study: Study, offer: ProtocolOffer) -> str:
    score, show = estimate(offer.held_out, study.settings.metric), study.tariff.show
    reaches = f"reaches {score.value:.1%} {metric_name(study)}"
    if not offer.staged:
        return f"{offer.name} is a fixed panel. It {reaches} for {show(offer.cost)}."
    return (
        f"{offer.name} {reaches} for {show(offer.cost)} per patient on average, and "
        f"{show(offer.protocol.worst_cost)} for a patient who needs every stage."
    )


def protocol_note(study: Study, offer: ProtocolOffer) -> str:
    """Where a protocol's figures come from."""
    note = (
        "The score comes from patients that the search never saw. In each of "
        f"{folds_run(offer.held_out)} the stages and cut-offs were chosen again, so a fold may "
        "have used other tests than those shown. Brackets give 95% intervals."
    )
    if offer.staged and len(offer.records) > 1:
        note += (
            " The mean cost and the shares are those of these very stages on the table's patients. "
            "How right each stage was comes from fitting these stages in every fold. Their choice "
            "flatters that record, and the score is never above it."
        )
    elif offer.staged:
        note += " The shares and the mean cost are those of the folds' own protocols."
    if offer.staged and study.tariff.fees:
        again = study.settings.staging.new_visits
        note += f" A shared fee is paid {'again at each visit that needs it' if again else 'once'}."
    return note


def class_rule(study: Study, stage: Stage, label: int) -> str:
    """When the stage gives this diagnosis, to follow the name of the class."""
    cohort, early = study.cohort, stage.cutoffs.any()
    if len(cohort.classes) > 2:
        if early:
            return f"if its probability is at least {percent(stage.cutoffs[label])}"
        threshold = percent(stage.model.thresholds[label])
        return f"if its probability is the highest relative to its threshold, {threshold}"
    subject = f"if the probability of “{cohort.classes[cohort.positive]}” is"
    if not early:
        side = "above" if label == cohort.positive else "below"
        return f"{subject} {side} {percent(stage.model.thresholds[cohort.positive])}"
    if label == cohort.positive:
        return f"{subject} at least {percent(stage.cutoffs[label])}"
    return f"{subject} at most {percent(1 - stage.cutoffs[label])}"


def summed_up_rule(stage: Stage) -> str:
    """The stage's rule in one line, for more classes than can be listed."""
    if not stage.cutoffs.any():
        return "Give the diagnosis whose probability is highest relative to its threshold."
    low, high = percent(stage.cutoffs.min()), percent(stage.cutoffs.max())
    span = low if low == high else f"{low} to {high}"
    return f"Give a diagnosis whose probability reaches its cut-off ({span})."


def bills(study: Study, protocol: Protocol) -> list[list[BillLine]]:
    """What each stage adds to the bill."""
    stages = [study.tariff.items(stage.model.names) for stage in protocol.stages]
    return stage_bills(study.tariff, stages, study.settings.staging.new_visits)


def flow_sentence(offer: ProtocolOffer) -> str:
    if not offer.staged:
        return "Every patient takes the same tests."
    first, *_, last = stage_records(offer)
    return (
        f"{first.share:.0%} of patients are decided by the first tests alone, and "
        f"{last.share:.0%} need the last stage."
    )


@memoised
def flow_html(study: Study, offer: ProtocolOffer) -> str:
    """A row per stage: the tests to order, then the decisions taken there and their record."""
    protocol, records, cells = offer.protocol, stage_records(offer), []
    for index, (stage, record) in enumerate(zip(protocol.stages, records, strict=True)):
        if index:
            onward = sum(later.share for later in records[index:])
            cells.append(
                '<div style="grid-column:1/-1;padding:6px 14px">'
                f"↓ Not clear yet: <b>{onward:.0%}</b> of patients go on</div>"
            )
        cells += [
            _tests_box(study, protocol, index),
            '<div style="align-self:center;text-align:center">→</div>',
            _decisions_box(study, stage, record),
        ]
    grid = "display:grid;grid-template-columns:2fr 32px 3fr;break-inside:avoid"
    return f'<div style="{grid}">{"".join(cells)}</div>'


def _tests_box(study: Study, protocol: Protocol, index: int) -> str:
    show, price = study.tariff.show, protocol.stages[index].price
    names = list_tests(order_labels(study, protocol.added_names(index)), MOST_TESTS)
    cost = (
        f"{show(price)} more, {show(protocol.running_costs[index])} in all"
        if index
        else show(price)
    )
    return (
        f'<div style="{_BOX}border:1.5px solid {STAGES};background:{translucent(STAGES, 0.08)}">'
        f"<b>Stage {index + 1}</b> · {escape(cost)}<br>{'<br>'.join(map(escape, names))}</div>"
    )


def _decisions_box(study: Study, stage: Stage, record: StageRecord) -> str:
    classes = study.cohort.classes
    rules = [f"<div>{escape(summed_up_rule(stage))}</div>"]
    if len(classes) <= MOST_RULES:
        rules = [
            f'<div style="border-left:4px solid {colour};padding-left:8px;margin-top:6px">'
            f"<b>{escape(classes[label])}</b> {escape(class_rule(study, stage, label))}"
            f'<br><small style="opacity:.75">{_tally(record, label)}</small></div>'
            for label, colour in enumerate(class_colours(study.cohort))
        ]
    right = f", and {record.right} of them rightly" if any(record.called) else ""
    return (
        f'<div style="{_BOX}border:1px solid {translucent(MUTED, 0.6)}">'
        f"<b>{record.share:.0%} of patients are decided here</b>{right}{''.join(rules)}</div>"
    )


def _tally(record: StageRecord, label: int) -> str:
    if not record.called[label]:
        return "No held-out patient got this diagnosis here"
    return f"Right for {record.called_rightly[label]:,} of {record.called[label]:,} held out"


def card_html(study: Study, offer: ProtocolOffer) -> str:
    """The card as a fragment, with plain headings and tables for the page around it to style."""
    protocol, show, classes = offer.protocol, study.tariff.show, study.cohort.classes
    figures = [
        ["Mean cost per patient", show(offer.cost)],
        ["Worst-case cost", show(protocol.worst_cost)],
        *([metric_title(study, metric), str(_lower(offer, metric))] for metric in METRIC_NAMES),
    ]
    bill = [
        _bill_row(study, number, line)
        for number, lines in enumerate(bills(study, protocol), 1)
        for line in lines
    ]
    parts = [
        f"<p>{escape(protocol_headline(study, offer))}</p>",
        flow_html(study, offer),
        _table("How it did", ["Figure", "Value"], figures),
        _table("The bill", ["Stage", "Item", "Price", "Note"], bill),
    ]
    if len(classes) > MOST_RULES:
        *early, last = protocol.stages
        columns = [*(stage.cutoffs for stage in early), last.model.thresholds]
        heads = [f"Cut-off at stage {number}" for number in range(1, len(columns))]
        rows = [[name, *map(percent, cuts)] for name, *cuts in zip(classes, *columns, strict=True)]
        parts.append(_table("Cut-offs", ["Diagnosis", *heads, "Last threshold"], rows))
    parts.append(
        f"<p><small>{escape(protocol_note(study, offer))} The probabilities come from the "
        "study's models: enter the results on svmea's Patient page. svmea is a research tool, not "
        "a medical device.</small></p>"
    )
    return "".join(parts)


def _lower(offer: ProtocolOffer, metric: Metric) -> Estimate:
    return min((estimate(record, metric) for record in offer.records), key=lambda each: each.value)


def card_page(study: Study, offer: ProtocolOffer) -> str:
    """The card as a page of its own, to print."""
    title = escape(f"{offer.name}: testing in stages for “{study.data.choices.target}”")
    return (
        f'<!doctype html><html lang="en-GB"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_CARD_STYLE}</style></head><body><h1>{title}</h1>{card_html(study, offer)}"
        "</body></html>"
    )


def _bill_row(study: Study, stage: int, line: BillLine) -> list[str]:
    return [str(stage), line.item, study.tariff.show(line.cents), line.note]


def _table(title: str, heads: list[str], rows: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in rows)
    return f"<h2>{title}</h2><table>{row(heads, 'th')}{body}</table>"
