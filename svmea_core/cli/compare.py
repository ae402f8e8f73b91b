"""svmea compare"""

from dataclasses import replace
from typing import Annotated

from typer import Option

from svmea_core.cli import groups, options
from svmea_core.cli.idle_options import check_settings, note_idle
from svmea_core.cli.output import announce, print_json, warn, watch
lazy from svmea_core import Settings, Study
lazy from svmea_core.cli.blocks import print_blocks
lazy from svmea_core.study.steps import comparison
lazy from svmea_core.views.methods.comparison import comparison_summary, comparison_view, uses_view


@options.takes(study=groups.table, settings=groups.model)
def compare(
    study: "Study",
    settings: "Settings",
    method: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="A method such as nsga2, cc or esvm, or all. Repeatable."),
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Compare the published methods with svmea's own.

    Every method is scored on the same held-out patients as the recommended panel, to which alone
    --kernel, --scheme and --count apply.
    """
    study = replace(study, settings=settings)
    if method:
        keys = comparison.available(study) if "all" in method else method
        study = comparison.with_methods(study, *keys)
    announce(study)
    check_settings(study)
    if settings.metric != "specificity":
        given = {"--required-sensitivity": settings.required_sensitivity}
        note_idle(given, "methods are compared at their own thresholds")
    study = watch(study.work(*comparison.comparison_steps(study)), jobs, scheduler)
    if json:
        print_json(comparison_summary(study))
    else:
        print_blocks(comparison_view(study), uses_view(study))
    warn(study)
