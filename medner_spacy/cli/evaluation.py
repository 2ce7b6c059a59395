"""The commands that score models and show their results."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Model, OutputFolder, Overwrite

app = typer.Typer()

Data = Annotated[Path, typer.Argument(help="A .spacy file, or a folder of them.")]


@app.command()
def evaluate(
    model: Model,
    data: Data,
    output: OutputFolder,
    train: Annotated[
        Path | None, typer.Option(help="The training data, for recall on unseen mentions.")
    ] = None,
    precision: Annotated[
        float, typer.Option(help="The precision to find a confidence threshold for.")
    ] = 0.95,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on annotated texts, and write metrics.json and report.html."""
    from ..evaluation.evaluate import REPORT_FILE, evaluate
    from ..evaluation.summary import summary

    metrics = evaluate(
        model, data, output, train=train, wanted_precision=precision, overwrite=overwrite
    )
    typer.echo(summary(metrics))
    typer.echo(f"Report: {output / REPORT_FILE}")


@app.command()
def visualise(
    model: Model,
    data: Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The HTML page to write.")
    ],
    limit: Annotated[int, typer.Option(min=1, help="How many texts to show.")] = 20,
    overwrite: Overwrite = False,
) -> None:
    """Draw a model's entities in the first texts of the data, with displaCy."""
    from ..evaluation.visualise import visualise

    visualise(model, data, output, limit=limit, overwrite=overwrite)
    typer.echo(f"Page: {output}")


@app.command()
def compare(
    folders: Annotated[list[Path], typer.Argument(help="Folders that `medner evaluate` wrote.")],
    output: OutputFolder,
    overwrite: Overwrite = False,
) -> None:
    """Set evaluations side by side, in compare.html and compare.md."""
    from ..evaluation.compare import PAGE_FILE, compare

    table, warning = compare(folders, output, overwrite=overwrite)
    typer.echo(table.markdown())
    if warning:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"\nPage: {output / PAGE_FILE}")
