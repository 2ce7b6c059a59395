"""A displaCy page of what a model finds in the first texts of a DocBin."""

from functools import partial
from itertools import islice
from pathlib import Path

from spacy.vocab import Vocab

from ..io.docbins import docbin_files, read_docs
from ..io.outputs import Guard, staged_file
from ..pages.highlighting import Look, highlight
from ..pages.rendering import is_page, render
from ..pipelines.loading import files_of, load_pipeline
from ..schema.gold import Entity
from ..util.errors import MednerError
from .predictions import TaggedText, tag_texts

_SHOWN_CHARACTERS = 5000


def visualise(
    model: str | Path, data: Path, output: Path, *, limit: int = 20, overwrite: bool = False
) -> None:
    nlp = load_pipeline(model)
    is_earlier = partial(is_page, title="Predicted entities")
    guard = Guard([*docbin_files(data), *files_of(nlp)], overwrite, is_earlier)
    guard.check_file(output)
    texts, _ = tag_texts(nlp, islice(read_docs(data, Vocab()), limit))
    if not texts:
        raise MednerError(f"{data}: no texts to show.")
    page = render(
        __package__,
        "predictions.html",
        model=str(model),
        data=str(data),
        shown_characters=_SHOWN_CHARACTERS,
        texts=[(text, highlight(text.text, _looks(text), 0, _SHOWN_CHARACTERS)) for text in texts],
    )
    with staged_file(output, guard) as path:
        path.write_text(page, encoding="utf-8")


def _looks(text: TaggedText) -> dict[Entity, Look]:
    notes = {entity: Look(note=f"{value:.2f}") for entity, value in text.confidence.items()}
    return dict.fromkeys(text.predicted, Look()) | notes
