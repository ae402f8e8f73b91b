"""Which tests are most often on the front, and would they make a good panel?"""

from functools import partial
from statistics import fmean

lazy import plotly.graph_objects as go
lazy from plotly.subplots import make_subplots

from svmea_core.evaluation.metrics import estimate
from svmea_core.memo import memoised
from svmea_core.study.steps.frequent_tests import FREQUENT, frequency_table, frequent_tests
from svmea_core.study.steps.front import FRONT
from svmea_core.study.study import Study
from svmea_core.views.blocks import Chart, View
from svmea_core.views.theme import ACCENT, MUTED, escape, styled
from svmea_core.views.words import list_tests, metric_name

MOST_BARS = 25


def frequent_view(study: Study) -> View:
    names = frequent_tests(study)
    price = f", for {study.tariff.show(study.tariff.cost(names))}" * study.tariff.is_money
    yield f"{', '.join(list_tests(names, 12))}{price}."
    if study.get(FREQUENT):
        yield frequent_sentence(study)


def frequency_view(study: Study) -> View:
    yield Chart(partial(frequency_chart, study), frequency_sentence(study), "frequency of tests")


def frequent_sentence(study: Study) -> str:
    validated, tariff = study[FREQUENT].at(study.settings.operating_point), study.tariff
    spent = fmean(tariff.cost(model.names) for model in validated.fold_models)
    return (
        f"Held out, this way of choosing reaches "
        f"{estimate(validated.held_out, study.settings.metric)} {metric_name(study)}. Each fold "
        f"counted on its own front, and its tests came to {tariff.show(spent)} on average."
    )


@memoised
def frequency_chart(study: Study) -> go.Figure:
    table = frequency_table(study)
    # A test that says much alone and is in no panel is as telling as a frequent one.
    notable = table.index[: MOST_BARS - 5].union(table.iloc[:, 2].nlargest(5).index)
    names, counts, gains = (column for _, column in table.loc[notable].items())
    titles = f"Panels it is in, of {len(study[FRONT].offers)}", "Information gain alone (bits)"
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    for column, (values, colour) in enumerate([(counts, ACCENT), (gains, MUTED)], 1):
        figure.add_bar(
            x=values,
            y=names.map(escape),
            orientation="h",
            marker_color=colour,
            hovertemplate="%{y}: %{x:.3~g}<extra></extra>",
            row=1,
            col=column,
        )
        figure.update_xaxes(title=titles[column - 1], col=column)
    figure.update_yaxes(type="category", autorange="reversed")
    return styled(figure, height=110 + 24 * len(names), showlegend=False)


def frequency_sentence(study: Study) -> str:
    table = frequency_table(study)
    commonest, (best, count, _) = table.iloc[0, 0], table.loc[table.iloc[:, 2].idxmax()]
    if best == commonest:
        return (
            f"No test is in more panels than “{best}”, or says more about the diagnosis by itself."
        )
    return (
        f"No test is in more panels than “{commonest}”. “{best}” says most about the diagnosis by "
        f"itself and is in {count} of {len(study[FRONT].offers)}: a panel also weighs what a test "
        "costs and what the others already say."
    )
