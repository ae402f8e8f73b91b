"""The `svmea` command."""

import sys
from typing import Annotated

import typer

from svmea_core.cli import card, compare, inspect, predict, report, run
from svmea_core.cli.idle_options import note_idle
from svmea_core.errors import OUT_OF_MEMORY, InputError
lazy from svmea_core.launch import open_dashboard

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    inspect.inspect,
    run.run,
    predict.predict,
    card.card,
    compare.compare,
    report.report,
    report.share,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help="The dashboard's port; else a free one from 8501."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Explain an SVM's diagnoses and find which tests are worth paying for.

    Without a command, open the dashboard.
    """
    if context.invoked_subcommand is None:
        open_dashboard(port, browser)
    else:
        note_idle({"--port": port, "--no-browser": not browser}, "a command opens no dashboard")


def main() -> None:
    """A refusal is one message and a non-zero exit, never a traceback."""
    # Redirected output on Windows would otherwise fail on names such as µmol/L.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        remedy = f" The option for that is {error.option}." if error.option else ""
        sys.exit(f"svmea: {error}{remedy}")
    except MemoryError:
        sys.exit(f"svmea: {OUT_OF_MEMORY}")
    except OSError as error:
        sys.exit(
            f"svmea: {error.filename}: {error.strerror}." if error.filename else f"svmea: {error}"
        )
