"""The commands that tag files and sum up the results."""

from pathlib import Path
from typing import Annotated

import typer

from .. import READY_MODEL
from .options import Encoding, Lines, Overwrite, Sheet, TextColumn, exit_if_skipped, warn

app = typer.Typer()


Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Text, Word, JSON, CSV, Excel or Parquet files, folders, or - for standard input.",
    ),
]


@app.command()
def tag(
    inputs: Inputs,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A .csv, .xlsx, .parquet, .jsonl, .spacy or .html file."
        ),
    ],
    model: Annotated[
        str, typer.Option(help="An installed model's name, or a pipeline's folder.")
    ] = READY_MODEL,
    text_column: TextColumn = None,
    date_column: Annotated[
        str | None,
        typer.Option(help="The column with the day of writing, from which 3天前 and 昨日 count."),
    ] = None,
    lines: Lines = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    context: Annotated[
        bool,
        typer.Option(
            "--context", help="Add each finding's sentence, which copies patient text into a table."
        ),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Find the entities in files of notes. Exits with 3 if it had to skip bad records."""
    from ..io.reading import TableOptions
    from ..tagging import run
    from ..util.wording import counted

    options = TableOptions(tuple(text_column or ()), encoding, lines, sheet)
    totals = run.tag(
        inputs,
        output,
        model,
        options,
        warn,
        context=context,
        date_column=date_column,
        overwrite=overwrite,
    )
    survey = totals.survey
    if survey.text_columns and not text_column:
        typer.echo(f"Text column: {', '.join(sorted(survey.text_columns))}")
    records, mentions = counted(survey.records, "record"), counted(totals.entities, "mention")
    typer.echo(f"Wrote {output}: {records}, {mentions}")
    if totals.unassessed:
        warn("Negation was not assessed: add medner_assertion to the end of the pipeline.")
    exit_if_skipped(survey.bad)


@app.command()
def review(
    inputs: Inputs,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A .jsonl file for Doccano, or .json for Label Studio."
        ),
    ],
    number: Annotated[int, typer.Option("--number", "-n", min=1, help="How many texts.")] = 100,
    model: Annotated[
        str | None,
        typer.Option(help=f"Tag with this model. Untagged notes get {READY_MODEL} by default."),
    ] = None,
    text_column: TextColumn = None,
    lines: Lines = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Export the least certain texts, with their entities, to correct in an annotation tool."""
    from ..io.reading import TableOptions
    from ..tagging.review import review
    from ..util.wording import counted

    options = TableOptions(tuple(text_column or ()), encoding, lines, sheet)
    tool, doubts, bad = review(
        inputs,
        output,
        number,
        model or READY_MODEL,
        options,
        warn,
        retag=bool(model),
        overwrite=overwrite,
    )
    labels = sorted({entity.label for doubt in doubts for entity in doubt.text.entities})
    typer.echo(
        f"Wrote {output} for {tool}: {counted(len(doubts), 'text')}, whose lowest confidences "
        f"run from {doubts[0].confidence:.2f} to {doubts[-1].confidence:.2f}\n"
        f"Labels: {', '.join(labels)}"
    )
    exit_if_skipped(bad)
