"""Placed texts as Docs, and Docs as a DocBin."""

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Packer

from ..annotation import SPANS_KEY, Gold, longest_first
from .records import Annotated

# Kept with the spans, so that a DocBin can be split later.
_PATIENT = "patient"
# How spaCy stores a span: id, knowledge-base id, label, token bounds, character bounds.
_STORED_SPAN = struct.Struct(">QQQllll")


def to_doc(text: Annotated, vocab: Vocab) -> Doc:
    unknown = np.zeros(len(text.text), dtype=bool)
    for start, end in text.unknown:
        unknown[start:end] = True
    flat, _ = longest_first(text.entities)
    doc = Gold(text.entities, flat, unknown, text.marked).to_doc(text.text, vocab)
    if text.patient is not None:
        doc.spans[SPANS_KEY].attrs[_PATIENT] = text.patient
    return doc


def patient_of(doc: Doc) -> str | None:
    return doc.spans[SPANS_KEY].attrs.get(_PATIENT) if SPANS_KEY in doc.spans else None


def write_docbin(texts: Iterable[Annotated], path: Path) -> None:
    """Fills the DocBin as `DocBin.add` does, without what takes most of its time.

    That is nine string look-ups for each token, and a search of entry points for each packing.
    """
    vocab = Vocab()
    doc_bin = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    pack = Packer(use_bin_type=True).pack
    for text in texts:
        doc = to_doc(text, vocab)
        labels = {label: vocab.strings[label] for _, _, label in text.entities}
        spans = [
            _STORED_SPAN.pack(0, 0, labels[label], a, b, a, b) for a, b, label in text.entities
        ]
        group = {"name": SPANS_KEY, "attrs": doc.spans[SPANS_KEY].attrs, "spans": spans}
        doc_bin.span_groups.append(pack({pack(group): [SPANS_KEY]}))
        doc_bin.tokens.append(doc.to_array(doc_bin.attrs))
        doc_bin.spaces.append(np.zeros((len(doc), 1), dtype=bool))
        doc_bin.flags.append({"has_unknown_spaces": False})
        doc_bin.cats.append({})
        doc_bin.strings.update(text.text, labels)
    doc_bin.to_disk(path)
