"""The `medner` command: arguments, printing and exit codes."""

import io
import sys

import typer

from ..util.errors import MednerError
from . import corpus, evaluation, models, serving, tagging, training

app = typer.Typer(
    help="Chinese medical entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    # Rich tracebacks can print local variables, and those hold patient text.
    pretty_exceptions_enable=False,
)
for group in (tagging, serving, corpus, training, evaluation, models):
    app.add_typer(group.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Labels and mentions are Chinese, and not every console's encoding has them.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="medner")
    except (MednerError, OSError) as error:
        sys.exit(f"Error: {error}")
