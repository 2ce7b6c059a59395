"""The `medner` command: arguments, printing and exit codes."""

import io
import signal
import sys
import threading
from importlib import metadata
from typing import Annotated

import typer

from ..util.errors import MednerError
from . import analysis, coding, corpus, evaluation, models, serving, tagging, training
from .starting import OWN_PROCESS, QuickCommand

app = typer.Typer(
    help="Chinese medical entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    # Rich tracebacks can print local variables, and those hold patient text.
    pretty_exceptions_enable=False,
)
for group in (tagging, analysis, coding, serving, corpus, training, evaluation, models):
    for command in group.app.registered_commands:
        command.cls = QuickCommand
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"medner-spacy {metadata.version('medner-spacy')}")
        raise typer.Exit


@app.callback()
def _tidy_on_termination(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    # SIGTERM then unwinds the program as Ctrl-C does, so that scratch files are removed.
    if threading.current_thread() is threading.main_thread():
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, before))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Labels and mentions are Chinese, and not every console's encoding has them.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="medner", obj=OWN_PROCESS)
    except (MednerError, OSError) as error:
        sys.exit(f"Error: {error}")
