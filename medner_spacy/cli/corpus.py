"""Commands for annotated corpora."""

from pathlib import Path
from typing import Annotated

import typer

from ..corpus.options import MAX_SET_ASIDE_PERCENT, CorpusOptions, ExportFormat, Format, OffsetUnit
from .options import Encoding, Overwrite

app = typer.Typer()

Sources = Annotated[
    list[Path], typer.Argument(metavar="SOURCE...", help="Annotation files, folders or zips.")
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="By default the content decides."),
]
Unit = Annotated[
    OffsetUnit | None,
    typer.Option(case_sensitive=False, help="What offsets count, where a file does not show it."),
]
LabelMap = Annotated[
    str, typer.Option(help="New names for labels: a JSON file, or OLD=NEW,... OLD= drops one.")
]
MaxSetAside = Annotated[
    float,
    typer.Option(min=0, max=100, help="Stop if more than this percentage of spans is misplaced."),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Stop if any span or record has to be set aside.")
]
Members = Annotated[
    list[str] | None,
    typer.Option(help="Read this Doccano member's work. Repeat it for more: the first wins."),
]
Approved = Annotated[
    bool,
    typer.Option("--approved", help="Doccano exported only approved texts, so all were read."),
]


@app.command()
def convert(
    sources: Sources,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .spacy file, or a folder with --split.")
    ],
    split: Annotated[str, typer.Option(help="Shares of train, dev and test, like 80/10/10.")] = "",
    seed: Annotated[int, typer.Option(help="Seed of the split.")] = 0,
    label_map: LabelMap = "",
    marks: Annotated[
        str, typer.Option(help="The corpus annotates only these labels: LABEL,... or auto.")
    ] = "",
    source_format: FormatOption = None,
    encoding: Encoding = None,
    offset_unit: Unit = None,
    member: Members = None,
    approved: Approved = False,
    max_set_aside: MaxSetAside = MAX_SET_ASIDE_PERCENT,
    strict: Strict = False,
    overwrite: Overwrite = False,
) -> None:
    """Turn annotation files into spaCy's training format, proving every offset."""
    from ..corpus import conversion

    limit = 0 if strict else max_set_aside
    reading = CorpusOptions(
        source_format, encoding, offset_unit, limit, tuple(member or ()), approved
    )
    report = conversion.convert(
        sources,
        output,
        reading,
        label_map=label_map,
        marks=marks,
        split=split,
        seed=seed,
        overwrite=overwrite,
    )
    print(*report.lines(), sep="\n")


@app.command()
def check(
    sources: Sources,
    source_format: FormatOption = None,
    encoding: Encoding = None,
    offset_unit: Unit = None,
    member: Members = None,
    approved: Approved = False,
) -> None:
    """Count a corpus's labels, and find leaks between splits and inconsistent labels."""
    from ..corpus import checking

    reading = CorpusOptions(
        source_format, encoding, offset_unit, members=tuple(member or ()), approved=approved
    )
    print(*checking.check(sources, reading), sep="\n")


@app.command()
def export(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    to: Annotated[
        ExportFormat | None,
        typer.Option(case_sensitive=False, help="By default the output's suffix decides."),
    ] = None,
    model: Annotated[
        str, typer.Option(help="Export this pipeline's predictions for the texts.")
    ] = "",
    predictions: Annotated[
        bool, typer.Option("--predictions", help="The sources' spans are another model's guesses.")
    ] = False,
    label_map: LabelMap = "",
    source_format: FormatOption = None,
    encoding: Encoding = None,
    offset_unit: Unit = None,
    member: Members = None,
    approved: Approved = False,
    max_set_aside: MaxSetAside = MAX_SET_ASIDE_PERCENT,
    overwrite: Overwrite = False,
) -> None:
    """Write tag columns, or tasks to correct in Doccano or Label Studio."""
    from ..corpus import exporting
    from ..pipelines.loading import files_of, load_pipeline

    reading = CorpusOptions(
        source_format, encoding, offset_unit, max_set_aside, tuple(member or ()), approved
    )
    nlp = load_pipeline(model) if model else None
    report = exporting.export(
        sources,
        output,
        reading,
        to=to,
        model=nlp,
        predictions=predictions,
        label_map=label_map,
        overwrite=overwrite,
        protected=files_of(nlp) if nlp else [],
    )
    print(*report.lines(), sep="\n")
