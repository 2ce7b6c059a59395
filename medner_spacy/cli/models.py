"""The commands that make vectors, dictionaries and packages."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..util.errors import MednerError
from .evaluation import Model, OutputFolder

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
) -> None:
    """Train skip-gram word2vec vectors on raw text."""
    from ..training.raw_text import write_vectors

    count = write_vectors(sources, output, words=unit == "words", width=width, window=window)
    typer.echo(f"{count} vectors: {output}")


@app.command()
def dictionary(
    model: Model,
    terms: Annotated[Path, typer.Argument(help="A text, CSV or Excel file of terms and labels.")],
    output: OutputFolder,
) -> None:
    """Save a copy of a model that decodes with a dictionary."""
    from ..io.outputs import staged
    from ..pipelines.loading import crf_pipes, load_pipeline
    from ..pipelines.privacy import without_seen_words

    nlp = load_pipeline(model)
    pipes = crf_pipes(nlp)
    if not pipes:
        raise MednerError(f"{model}: this pipeline has no ner_crf component.")
    for pipe in pipes:
        pipe.set_dictionary(terms)
        new = {label for _, label, *_ in pipe.cfg["dictionary"]} - {"", *pipe.labels}
        typer.echo(f"{len(pipe.cfg['dictionary'])} entries.")
        if new:
            typer.echo(f"Labels that only the dictionary gives: {', '.join(sorted(new))}")
    with staged(output) as scratch:
        without_seen_words(nlp).to_disk(scratch)
    typer.echo(f"Model: {output}")


@app.command()
def package(
    model: Model,
    output: OutputFolder,
    name: Annotated[str, typer.Option(help="The name after the language code.")] = "medner_crf",
    version: str = "0.1.0",
) -> None:
    """Build the model's wheel, beside the library's."""
    from ..pipelines.wheels import build_wheels

    wheels = build_wheels(model, output, name, version)
    typer.echo("Install both in one command:")
    typer.echo(f"pip install {shlex.join(map(str, wheels))}")
