"""`medner convert`: sources in, DocBins out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..io.outputs import staged
from ..util.errors import MednerError
from ..util.wording import counted
from . import labels, splitting
from .docs import write_docbin
from .loading import Corpus, load
from .options import Reading
from .records import Annotated, without_spaces
from .report import Report

SUFFIX = ".spacy"


def convert(
    sources: Sequence[Path],
    output: Path,
    reading: Reading | None = None,
    *,
    label_map: str = "",
    marks: str = "",
    split: str = "",
    seed: int = 0,
) -> Report:
    """Write one DocBin to `output` or, with `split`, three into it."""
    shares = splitting.parse_shares(split) if split.strip() else None
    if shares and (output.suffix == SUFFIX or output.is_file()):
        raise MednerError(f"{output}: --split writes three files, so -o should name a folder.")
    if not shares and output.suffix != SUFFIX:
        raise MednerError(f"{output}: -o should name a {SUFFIX} file, or a folder with --split.")
    renames = labels.parse_label_map(label_map)
    corpus = load(sources, reading)
    labels.rename(corpus, renames)
    labels.declare_marks(corpus, marks, renames)
    texts = corpus.texts
    filled = [key for text in texts if (key := without_spaces(text.text))]
    if repeats := len(filled) - len(set(filled)):
        corpus.report.notes.append(f"an earlier text is repeated in {counted(repeats, 'record')}")
    if shares:
        write_parts(corpus, splitting.split(texts, shares, seed), output)
    else:
        write_parts(corpus, {output.stem: texts}, output.parent)
    return corpus.report


def write_parts(corpus: Corpus, parts: Mapping[str, Sequence[Annotated]], folder: Path) -> None:
    """Write `folder/NAME.spacy` for each part: all of them, or none."""
    corpus.protect_inputs(folder / f"{name}{SUFFIX}" for name in parts)
    with staged(folder) as scratch:
        for name, texts in parts.items():
            write_docbin(texts, scratch / f"{name}{SUFFIX}")
            spans = counted(sum(len(text.entities) for text in texts), "span")
            corpus.report.written.append(
                f"{folder / name}{SUFFIX}: {counted(len(texts), 'record')}, {spans}"
            )
