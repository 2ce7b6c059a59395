"""The `medner_layout` component: writing a note's structure into its Doc."""

from pathlib import Path

import numpy as np
from spacy.attrs import ENT_IOB, IDX, SENT_START
from spacy.tokens import Doc, Span

from ...io.kept_sources import SourceKeeper
from ...schema.hidden import BREAKS, HIDDEN
from ...schema.places import SECTIONS_KEY
from ...schema.structure import reading, structure_of
from ...text.columns import IOB_INSIDE
from ...text.structure.headings import headings_of, parse_headings, shipped_headings
from ...text.structure.note import Structure

# spaCy takes the -1 of a token that starts no sentence as an unsigned number.
_GOES_ON = np.uint64(2**64 - 1)


class LayoutReader(SourceKeeper):
    """Sets `doc.sents` and `doc.spans["sections"]`, and marks markup and soft line breaks.

    Put it first, so that `ner_crf` reads past what it marks. It also works later in a pipeline,
    where it starts no sentence inside an entity and leaves a parser's sentences as they are.
    """

    saved_file, saved_format = "headings.json", 1
    _parse, _compile = staticmethod(parse_headings), staticmethod(headings_of)

    def __init__(self, name: str) -> None:
        super().__init__(name, shipped_headings())

    def add_headings(self, path: str | Path) -> None:
        """Lay a TOML file over the headings in force. A bad file changes nothing."""
        self._add(path)

    def __call__(self, doc: Doc) -> Doc:
        with reading(doc):
            structure = structure_of(doc, headings_of(self.sources))
        visible = structure.visible
        for key, stretches in ((HIDDEN, visible.hidden), (BREAKS, visible.breaks)):
            if stretches:
                doc.user_data[key] = list(stretches)
            else:
                doc.user_data.pop(key, None)
        # Where each token is a character, an offset is a token's index already.
        token_starts = None if len(doc) == visible.original_length else _token_starts(doc)
        doc.spans[SECTIONS_KEY] = _section_spans(doc, structure, token_starts)
        if len(doc) and not doc[0].dep:
            _set_sentences(doc, structure, token_starts)
        return doc


def _token_starts(doc: Doc) -> np.ndarray:
    return doc.to_array(IDX).view(np.int64)


def _set_sentences(doc: Doc, structure: Structure, token_starts: np.ndarray | None) -> None:
    opens = np.empty(len(doc), np.uint64)
    opens.fill(_GOES_ON)
    if len(structure.sentence_starts) > 1:
        firsts = structure.visible.to_original(np.array(structure.sentence_starts[1:]))
        if token_starts is not None:
            firsts = token_starts.searchsorted(firsts)
            firsts = firsts[firsts < len(doc)]
        if doc[0].ent_iob:
            firsts = firsts[doc.to_array(ENT_IOB)[firsts] != IOB_INSIDE]
        opens[firsts] = 1
    opens[0] = 1
    doc.from_array([SENT_START], opens)


def _section_spans(doc: Doc, structure: Structure, token_starts: np.ndarray | None) -> list[Span]:
    """Each with its heading, and without the white space at its end."""
    if not structure.sections:
        return []
    edges = [
        (start, start + max(len(structure.text[start:end].rstrip()) - 1, 0))
        for start, _, end, _, _ in structure.sections
    ]
    tokens = structure.visible.to_original(np.array(edges, np.int64))
    if token_starts is not None:
        tokens = token_starts.searchsorted(tokens, "right") - 1
        # A token that two sections share goes to the second.
        tokens[:-1, 1] = np.minimum(tokens[:-1, 1], tokens[1:, 0] - 1)
    return [
        Span(doc, first, last + 1, section.names[0])
        for (first, last), section in zip(tokens.tolist(), structure.sections, strict=True)
        if first <= last
    ]
