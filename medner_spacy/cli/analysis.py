"""The commands that sum up tagged output."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Overwrite, warn

app = typer.Typer()


def _comma_list(text: str) -> list[str]:
    return text.replace("，", ",").replace(",", " ").split()


@app.command()
def stats(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="TAGGED...", help="Files that `medner tag` wrote.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="An .html page, or a .csv file of every mention."),
    ] = None,
    by: Annotated[str | None, typer.Option(help="Compare the groups of this column.")] = None,
    count: Annotated[str, typer.Option(help="The assertions that count.")] = "present,historical",
    labels: Annotated[str, typer.Option(help="Only these labels: LABEL,...")] = "",
    top: Annotated[int, typer.Option(min=1, help="How many mentions and pairs to list.")] = 10,
    overwrite: Overwrite = False,
) -> None:
    """Count labels, mentions and their co-occurrence in tagged output."""
    from ..analysis.statistics import statistics

    result = statistics(
        inputs,
        output,
        warn,
        counted=_comma_list(count.lower()),
        by=by,
        labels=_comma_list(labels),
        top=top,
        overwrite=overwrite,
    )
    typer.echo(result.plain())
    if output:
        typer.echo(f"Wrote {output}")
