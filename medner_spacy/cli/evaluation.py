"""The commands that score models and show their results."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Model, OutputFolder, Overwrite, warn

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
    show_identifiers: Annotated[
        bool,
        typer.Option("--show-identifiers", help="Quote names and long numbers in the mistakes."),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on annotated texts, and write metrics.json, report.html and mistakes.csv."""
    from ..evaluation.cases import MISTAKES_FILE
    from ..evaluation.evaluate import REPORT_FILE, evaluate
    from ..evaluation.summary import summary

    metrics = evaluate(
        model,
        data,
        output,
        train=train,
        wanted_precision=precision,
        show_identifiers=show_identifiers,
        overwrite=overwrite,
    )
    typer.echo(summary(metrics))
    typer.echo(f"Mistakes: {output / MISTAKES_FILE}")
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
    folders: Annotated[
        list[Path],
        typer.Argument(help="Folders that `medner evaluate` wrote. The first is the baseline."),
    ],
    output: OutputFolder,
    overwrite: Overwrite = False,
) -> None:
    """Say whether runs differ by more than chance, in compare.html and compare.md."""
    from ..evaluation.compare import PAGE_FILE, compare

    comparison = compare(folders, output, overwrite=overwrite)
    typer.echo(comparison.markdown())
    for warning in comparison.warnings:
        warn(f"Warning: {warning}")
    typer.echo(f"\nPage: {output / PAGE_FILE}")
