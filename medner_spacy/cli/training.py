"""The commands that train models."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..training.device import Device
from .options import Encoding, Lines, OutputFolder, Overwrite, TextColumn

app = typer.Typer()

WITH_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}
Train = Annotated[Path, typer.Argument(metavar="TRAIN.spacy")]
Dev = Annotated[Path, typer.Argument(metavar="DEV.spacy")]
Config = Annotated[str, typer.Option(help="A config's name or path. Default: bilstm_crf.")]
Base = Annotated[str, typer.Option(help="A trained pipeline to continue from.")]
DefaultBase = Annotated[
    str, typer.Option(help="Like --base, unless the config or overrides ask for another model.")
]
BaseLabels = Annotated[
    Literal["auto", "keep"],
    typer.Option(help="auto lets a corpus's own labels replace the ready-trained model's."),
]


@app.command(context_settings=WITH_OVERRIDES)
def train(
    context: typer.Context,
    train_path: Train,
    dev_path: Dev,
    output: OutputFolder,
    config: Config = "",
    base: Base = "",
    default_base: DefaultBase = "",
    base_labels: BaseLabels = "auto",
    vectors: Annotated[str, typer.Option(help="A word2vec file, for the bigru configs.")] = "",
    device: Device = Device.AUTO,
    overwrite: Overwrite = False,
) -> None:
    """Train, and write model-best. Add spaCy's overrides last: --training.dropout 0.3."""
    from ..training.run import train_model
    from .spacy_helpers import config_errors_shown, config_overrides

    with config_errors_shown():
        best = train_model(
            train_path,
            dev_path,
            output,
            config=config,
            base=base,
            default_base=default_base,
            keep_labels=base_labels == "keep",
            vectors=vectors,
            device=device,
            overrides=config_overrides(context.args),
            overwrite=overwrite,
        )
    typer.echo(f"Model: {best}")


@app.command(context_settings=WITH_OVERRIDES)
def distil(
    context: typer.Context,
    train_path: Train,
    dev_path: Dev,
    raw: Annotated[
        list[Path], typer.Option(help="Raw notes: any file or folder that `medner tag` reads.")
    ],
    output: OutputFolder,
    teacher: Annotated[
        list[str] | None, typer.Option(help="A trained pipeline. Repeat it for an ensemble.")
    ] = None,
    ensemble: Annotated[
        int, typer.Option(min=1, help="How many teachers to train, if none is named.")
    ] = 3,
    held_out: Annotated[
        list[Path] | None,
        typer.Option(help="A DocBin of test texts, whose copies in the raw notes are left out."),
    ] = None,
    config: Config = "",
    base: Base = "",
    default_base: DefaultBase = "",
    base_labels: BaseLabels = "auto",
    text_column: TextColumn = None,
    lines: Lines = False,
    encoding: Encoding = None,
    device: Device = Device.AUTO,
    overwrite: Overwrite = False,
) -> None:
    """Let teachers tag raw notes, then train on those and on the gold."""
    from ..io.reading import TableOptions
    from ..training import distillation
    from .spacy_helpers import config_errors_shown, config_overrides

    with config_errors_shown():
        best = distillation.distil(
            train_path,
            dev_path,
            distillation.read_raw(raw, TableOptions(tuple(text_column or ()), encoding, lines)),
            output,
            teachers=list(filter(None, teacher or [])),
            ensemble=ensemble,
            held_out=held_out or (),
            raw_files=[path for path in raw if path.is_file()],
            config=config,
            base=base,
            default_base=default_base,
            keep_labels=base_labels == "keep",
            device=device,
            overrides=config_overrides(context.args),
            overwrite=overwrite,
        )
    typer.echo(f"Model: {best}")
