"""The commands that make vectors, dictionaries and packages."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import Encoding, Model, OutputFolder, Overwrite, warn

app = typer.Typer()


@app.command()
def vectors(
    sources: Annotated[list[Path], typer.Argument(help="Text files, DocBins, or folders of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The file to write.")
    ],
    unit: Annotated[Literal["characters", "words"], typer.Option()] = "characters",
    width: Annotated[int, typer.Option(min=1)] = 300,
    window: Annotated[int, typer.Option(min=1)] = 5,
    overwrite: Overwrite = False,
) -> None:
    """Train skip-gram word2vec vectors on raw text."""
    from ..training.raw_text import write_vectors

    count = write_vectors(
        sources, output, words=unit == "words", width=width, window=window, overwrite=overwrite
    )
    typer.echo(f"{count} vectors: {output}")


@app.command()
def dictionary(
    model: Model,
    terms: Annotated[Path, typer.Argument(help="A text, CSV or Excel file of terms and labels.")],
    output: OutputFolder,
    encoding: Encoding = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the terms that the model has already.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Save a copy of a model that decodes with a dictionary."""
    from ..pipelines.dictionaries import save_with_dictionary
    from ..pipelines.loading import crf_pipes

    nlp = save_with_dictionary(
        model, terms, output, warn, encoding=encoding, replace=replace, overwrite=overwrite
    )
    for pipe in crf_pipes(nlp):
        new = {label for _, label, *_ in pipe.cfg["dictionary"]} - {"", *pipe.labels}
        typer.echo(f"Entries: {len(pipe.cfg['dictionary']):,}")
        if new:
            typer.echo(f"Labels that only the dictionary gives: {', '.join(sorted(new))}")
    typer.echo(f"Model: {output}")


@app.command()
def package(
    model: Model,
    output: OutputFolder,
    name: Annotated[str, typer.Option(help="The name after the language code.")] = "medner_crf",
    version: str = "0.1.0",
    keep_identifiers: Annotated[
        bool,
        typer.Option(
            "--keep-identifiers", help="Allow a dictionary or ruler that may identify people."
        ),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Build the model's wheel, beside the library's."""
    from ..pipelines.wheels import build_wheels

    wheels = build_wheels(
        model, output, name, version, warn, keep_identifiers=keep_identifiers, overwrite=overwrite
    )
    typer.echo("pip keeps a model of the same version, so give each new model its own --version.")
    typer.echo("Install both in one command:")
    # Windows' shell takes no single quotes.
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    typer.echo(f"pip install {join(map(str, wheels))}")
