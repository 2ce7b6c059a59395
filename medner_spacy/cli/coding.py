"""The commands for standard names and codes."""

from pathlib import Path
from typing import Annotated

import typer

from .options import (
    Encoding,
    Model,
    OutputFolder,
    Overwrite,
    Sheet,
    TextColumn,
    exit_if_skipped,
    warn,
)

app = typer.Typer()


@app.command()
def code(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Tables with a column to code, or text files with a cell a line.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .xlsx, .parquet or .jsonl file.")
    ],
    terms: Annotated[
        Path | None, typer.Option(help="A table with a code and a name in each row.")
    ] = None,
    examples: Annotated[
        Path | None, typer.Option(help="Earlier coding: mentions, and standard names parted by ##.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(help="Keep the table and what was learned here.")
    ] = None,
    coder: Annotated[
        Path | None, typer.Option(help="A file from --save, in place of --terms.")
    ] = None,
    top: Annotated[
        int, typer.Option(min=0, max=20, help="Give alternatives, up to this many rows a cell.")
    ] = 0,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Give diagnoses or operations, as doctors typed them, their standard names and codes."""
    from ..io.reading import TableOptions
    from ..tagging import coding
    from ..util.wording import counted

    files = coding.CoderFiles(terms, examples, coder, save)
    options = TableOptions(tuple(text_column or ()), encoding, sheet=sheet)
    survey = coding.code(inputs, output, files, options, warn, top=top, overwrite=overwrite)
    if survey.text_columns and not text_column:
        typer.echo(f"Text column: {', '.join(sorted(survey.text_columns))}")
    typer.echo(f"Wrote {output}: {counted(survey.records, 'record')}")
    exit_if_skipped(survey.bad)


@app.command()
def concepts(
    model: Model,
    table: Annotated[Path, typer.Argument(help="A table of names, with codes or synonyms.")],
    output: OutputFolder,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Save a copy of a model that links to your own names and codes."""
    from ..pipelines.dictionaries import save_with_concepts

    save_with_concepts(model, table, output, warn, encoding=encoding, overwrite=overwrite)
    typer.echo(f"Model: {output}")
