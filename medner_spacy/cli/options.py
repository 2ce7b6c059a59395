"""Arguments and options that several commands take, and how they warn."""

from pathlib import Path
from typing import Annotated

import typer

# The output is whole, but lacks the records that were named.
SOME_RECORDS_SKIPPED = 3

Model = Annotated[str, typer.Argument(help="An installed model's name, or a pipeline's folder.")]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write into.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace what is at the output, unless it is an input.")
]
Encoding = Annotated[
    str | None, typer.Option(help="For files that are not UTF-8, GB18030, Big5 or UTF-16.")
]
TextColumn = Annotated[
    list[str] | None,
    typer.Option(help="The column with the text, if it is not obvious. Repeat it for several."),
]
Lines = Annotated[
    bool, typer.Option("--lines", help="Each line of a text file is a record, not the whole file.")
]
Sheet = Annotated[str | None, typer.Option(help="Read only this sheet of a workbook.")]


def warn(message: str) -> None:
    typer.echo(message, err=True)


def exit_if_skipped(bad: int) -> None:
    if bad:
        warn(f"Bad records, which were skipped: {bad:,}")
        raise typer.Exit(SOME_RECORDS_SKIPPED)
