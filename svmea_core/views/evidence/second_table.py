"""Does the model hold at another site, or in a later year?"""

from functools import partial

import numpy as np
import pandas as pd
lazy import plotly.graph_objects as go

from svmea_core.data.names import counted, listed
from svmea_core.errors import InputError
from svmea_core.evaluation.metrics import METRIC_NAMES, estimate, in_sentence
from svmea_core.evaluation.shift import LARGE_SHIFT
from svmea_core.memo import memoised
from svmea_core.study.evidence.external import External, validate_externally
from svmea_core.study.evidence.today import judged_metric
from svmea_core.study.panels import picked
from svmea_core.study.study import Study
from svmea_core.views.blocks import Caution, Chart, Folded, Note, Private, Table, View, side_by_side
from svmea_core.views.evidence.advice import compared_sentence, judgement
from svmea_core.views.evidence.probabilities import calibration_block
from svmea_core.views.intervals import LONGEST_LABEL
from svmea_core.views.theme import ACCENT, DOTTED, MUTED, brief, lines_axis, styled
from svmea_core.views.words import list_tests, metric_title

MOST_SHIFTS = 15
MOST_ROWS_NAMED = 20


def second_table_view(study: Study) -> View:
    try:
        external = validate_externally(study)
    except InputError as refusal:  # the pick has moved on to tests that the table lacks
        yield Caution(f"The second table could not be scored. {refusal}")
        return
    if external is None:
        return
    yield external_sentence(study, external)
    yield list(external.notices)
    if both := external.rows_in_both:
        rows = ", ".join(list_tests(list(map(str, both)), MOST_ROWS_NAMED))
        yield Private(Caution(f"Rows in both tables: {rows}"))
    if external.reading:
        yield Private(Note(" ".join(external.reading)))
    if verdict := external.verdict:
        yield judgement(study, verdict)
        if verdict.compared.patients < verdict.compared.everyone:
            yield compared_sentence(study, verdict)
    yield Table(external_table(study, external), "external validation")
    yield side_by_side(
        calibration_block(external.held_out, "calibration in the second table"),
        Chart(partial(shift_chart, study, external), shift_sentence(external), "shifts"),
    )
    # The typical values of a very small table are a patient's own.
    yield Private(
        Folded(
            "The shift of every attribute",
            lambda: [Table(shift_table(study, external), "shifts")],
            "shifts",
        )
    )


def external_sentence(study: Study, external: External) -> str:
    metric, record = judged_metric(study), external.held_out
    if len(np.unique(record.labels)) == 1:
        return (
            f"Every new patient in “{external.name}” has the same diagnosis, so it tests the model "
            f"on that class alone: {estimate(record, 'accuracy')} were diagnosed correctly."
        )
    inside = estimate(picked(study).validated.held_out, metric)
    return (
        f"On {counted(record.n_rows, 'new row')} from “{external.name}”, the frozen model's "
        f"{in_sentence(metric)} is {estimate(record, metric)}, against {inside} in the study."
    )


def shift_sentence(external: External) -> str:
    moved = [each.attribute for each in external.shifts if abs(each.standardised) >= LARGE_SHIFT]
    if not moved:
        return "No attribute has shifted by as much as half a standard deviation."
    return (
        f"Shifted by half a standard deviation or more: {listed(moved, 5)}. Check the units, and "
        "whether the patients are alike."
    )


def external_table(study: Study, external: External) -> pd.DataFrame:
    records = {"The study": picked(study).validated.held_out, "Second table": external.held_out}
    columns = {
        name: [f"{record.ill.mean():.1%}", *(str(estimate(record, m)) for m in METRIC_NAMES)]
        for name, record in records.items()
    }
    return pd.DataFrame(
        {"Figure": ["Prevalence", *(metric_title(study, m) for m in METRIC_NAMES)], **columns}
    )


def shift_table(study: Study, external: External) -> pd.DataFrame:
    panel = set(picked(study).names)
    return pd.DataFrame(
        {
            "Attribute": each.attribute,
            "In the panel": "yes" * (each.attribute in panel),
            "The study": each.typical[0],
            "Second table": each.typical[1],
            "Shift in standard deviations": round(each.standardised, 2),
            "Missing or unknown": f"{each.missing[0]:.0%} → {each.missing[1]:.0%}",
            "Beyond the study's range": f"{np.nan_to_num(each.out_of_range):.0%}",
        }
        for each in external.shifts
    )


@memoised
def shift_chart(study: Study, external: External) -> go.Figure:
    shifts, panel = external.shifts[:MOST_SHIFTS], set(picked(study).names)
    figure = go.Figure()
    for name, used, colour in (("In the panel", True, ACCENT), ("Not used", False, MUTED)):
        places = [i for i, each in enumerate(shifts) if (each.attribute in panel) == used]
        figure.add_bar(
            x=np.clip([shifts[place].standardised for place in places], -10, 10),
            y=places,
            name=name,
            orientation="h",
            marker_color=colour,
            hovertemplate="%{x:+.2f}<extra></extra>",
        )
    for x in (-LARGE_SHIFT, LARGE_SHIFT):
        figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=DOTTED)
    return styled(
        figure,
        height=max(340, 120 + 22 * len(shifts)),
        barmode="overlay",
        xaxis={"title": "Shift in standard deviations"},
        yaxis=lines_axis([brief(each.attribute, LONGEST_LABEL) for each in shifts]),
    )
