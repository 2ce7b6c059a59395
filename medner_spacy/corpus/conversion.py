"""`medner convert`: sources in, DocBins out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..io.docbins import SUFFIX, is_docbin
from ..io.outputs import Guard, staged
from ..util.errors import MednerError
from ..util.wording import counted
from . import labels, splitting
from .docs import write_docbin
from .loading import Corpus, load
from .options import CorpusOptions
from .records import Annotated, without_spaces
from .report import Report


def convert(
    sources: Sequence[Path],
    output: Path,
    reading: CorpusOptions | None = None,
    *,
    label_map: str = "",
    marks: str = "",
    split: str = "",
    seed: int = 0,
    overwrite: bool = False,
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
    parts = splitting.split(texts, shares, seed) if shares else {output.stem: texts}
    write_parts(corpus, parts, output if shares else output.parent, overwrite=overwrite)
    return corpus.report


def write_parts(
    corpus: Corpus,
    parts: Mapping[str, Sequence[Annotated]],
    folder: Path,
    *,
    overwrite: bool = False,
) -> None:
    """Write `folder/NAME.spacy` for each part: all of them, or none."""
    guard = Guard(corpus.inputs, overwrite, is_docbin)
    with staged(folder, guard, [f"{name}{SUFFIX}" for name in parts]) as scratch:
        for name, texts in parts.items():
            write_docbin(texts, scratch / f"{name}{SUFFIX}")
            spans = counted(sum(len(text.entities) for text in texts), "span")
            corpus.report.written.append(
                f"{folder / name}{SUFFIX}: {counted(len(texts), 'record')}, {spans}"
            )
