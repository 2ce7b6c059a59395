"""The commands that sum up tagged output."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Overwrite, warn

app = typer.Typer()

TaggedInputs = Annotated[
    list[Path], typer.Argument(metavar="TAGGED...", help="Files that `medner tag` wrote.")
]


def _comma_list(text: str) -> list[str]:
    return text.replace("，", ",").replace(",", " ").split()


@app.command()
def table(
    inputs: TaggedInputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .xlsx, .csv or .parquet file.")],
    by: Annotated[
        list[str],
        typer.Option(help="The column with the id of a patient or visit. Repeat it for several."),
    ],
    columns: Annotated[
        list[str] | None,
        typer.Option(help="Concepts, as in 高血压,吸烟,血糖:highest. By default, the commonest."),
    ] = None,
    value: Annotated[
        str, typer.Option(help="Which of a test's values: first, last, lowest or highest.")
    ] = "first",
    date_column: Annotated[
        str | None, typer.Option(help="The column with each note's date, if it is not obvious.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a row for each patient, and a trace of the findings behind each cell."""
    from ..analysis.patients.table import Request, trace_file_of, write_table
    from ..util.wording import counted

    request = Request.of(by, ",".join(columns or ()), value.lower(), date_column)
    result = write_table(inputs, output, request, warn, overwrite=overwrite)
    if result.date_column and not date_column:
        typer.echo(f"Date column: {result.date_column}")
    headings = "".join(c if c.isprintable() else " " for c in " | ".join(result.headings))
    trace = trace_file_of(output) or "its second sheet"
    typer.echo(f"Columns: {headings}")
    typer.echo(f"Wrote {output}: {counted(result.size, 'row')}. The trace is in {trace}.")


@app.command()
def stats(
    inputs: TaggedInputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="An .html page, or every count as .xlsx or .csv."),
    ] = None,
    by: Annotated[str | None, typer.Option(help="Compare the groups of this column.")] = None,
    per: Annotated[
        str | None,
        typer.Option(help="Count patients by this column, or say `prescription`, not records."),
    ] = None,
    pair: Annotated[
        str, typer.Option(help="Pair the mentions of two labels, as in SYNDROME,FORMULA.")
    ] = "",
    count: Annotated[str, typer.Option(help="The assertions that count.")] = "present,historical",
    labels: Annotated[
        str,
        typer.Option(help="Only these labels: LABEL,... NAME is listed only if it is given here."),
    ] = "",
    top: Annotated[int, typer.Option(min=1, help="How many mentions and pairs to list.")] = 10,
    examples: Annotated[
        int, typer.Option(min=0, max=20, help="How many contexts a count on the page opens onto.")
    ] = 3,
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
        per=per,
        pair=_comma_list(pair),
        labels=_comma_list(labels),
        top=top,
        examples=examples,
        overwrite=overwrite,
    )
    typer.echo(result.plain())
    if output:
        typer.echo(f"Wrote {output}")
