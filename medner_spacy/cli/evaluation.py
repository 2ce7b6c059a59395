"""The commands that score models and show their results."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Model = Annotated[str, typer.Argument(help="An installed model's name, or a pipeline's folder.")]
Data = Annotated[Path, typer.Argument(help="A .spacy file, or a folder of them.")]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write into.")
]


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
) -> None:
    """Score a model on annotated texts, and write metrics.json and report.html."""
    from ..evaluation.evaluate import REPORT_FILE, evaluate
    from ..evaluation.summary import summary

    metrics = evaluate(model, data, output, train=train, wanted_precision=precision)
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
) -> None:
    """Draw a model's entities in the first texts of the data, with displaCy."""
    from ..evaluation.visualise import visualise

    visualise(model, data, output, limit=limit)
    typer.echo(f"Page: {output}")


@app.command()
def compare(
    folders: Annotated[list[Path], typer.Argument(help="Folders that `medner evaluate` wrote.")],
    output: OutputFolder,
) -> None:
    """Set evaluations side by side, in compare.html and compare.md."""
    from ..evaluation.compare import PAGE_FILE, compare

    table, warning = compare(folders, output)
    typer.echo(table.markdown())
    if warning:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"\nPage: {output / PAGE_FILE}")
