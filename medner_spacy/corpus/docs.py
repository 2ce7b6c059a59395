"""Placed texts as Docs, and as a DocBin."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..io.docbins import write_docs
from ..schema.gold import SPANS_KEY, Gold, longest_first
from .records import Annotated

# Kept with the spans, so that a DocBin can be split later.
_PATIENT = "patient"


def to_doc(text: Annotated, vocab: Vocab) -> Doc:
    unknown = np.zeros(len(text.text), dtype=bool)
    for start, end in text.unknown:
        unknown[start:end] = True
    flat, _ = longest_first(text.entities)
    doc = Gold(text.entities, flat, unknown, text.marked).to_doc(text.text, vocab)
    if text.record_id is not None:
        # `medner evaluate` names a mistake's record by it.
        doc.spans[SPANS_KEY].attrs["id"] = text.record_id
    keep_patient(doc, text.patient)
    return doc


def keep_patient(doc: Doc, patient: str | None) -> None:
    if patient is not None:
        doc.spans.setdefault(SPANS_KEY, list(doc.ents)).attrs[_PATIENT] = patient


def patient_of(doc: Doc) -> str | None:
    return doc.spans[SPANS_KEY].attrs.get(_PATIENT) if SPANS_KEY in doc.spans else None


def write_docbin(texts: Sequence[Annotated], path: Path) -> None:
    vocab = Vocab()
    write_docs((to_doc(text, vocab) for text in texts), sum(len(t.text) for t in texts), path)
