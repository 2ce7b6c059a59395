"""Results as a DocBin."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..corpus.docs import keep_patient
from ..io.cells import as_text
from ..io.docbins import write_docs
from ..io.tagged_columns import RECORD
from ..schema.notes import patient_in
from ..text.tokenizers import in_characters
from .layout import Layout
from .results import Result

_TRANSFORMER_OUTPUT = ("._.", "trf_data", None, None)  # kilobytes for each token


def write_docbin(results: Iterable[Result], layout: Layout, path: Path) -> list[str]:
    def docs() -> Iterator[Doc]:
        for note, _, tagged in results:
            tagged.user_data.pop(_TRANSFORMER_OUTPUT, None)
            doc = in_characters(tagged, note.text)
            doc.user_data[RECORD] = {k: _storable(v) for k, v in layout.described(note).items()}
            keep_patient(doc, patient_in(note.fields))
            yield doc

    write_docs(docs(), layout.survey.characters, path, user_data=True)
    if path.is_dir():
        return ["So much text is written as a folder of DocBins, which spaCy reads as one corpus."]
    return []


def _storable(value: Any) -> Any:
    is_plain = isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 2**63)
    return value if is_plain else as_text(value)
