"""spaCy's DocBin, made with any tokenizer."""

import zlib
from collections.abc import Iterator

import numpy as np
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ...schema.gold import SPANS_KEY, Gold
from ..docs import patient_of
from ..options import OffsetUnit
from ..records import Claim, Place, Record


def recognises(data: bytes) -> bool:
    return data.startswith((b"\x78\x01", b"\x78\x9c", b"\x78\xda"))  # zlib


def read(data: bytes, name: str) -> Iterator[Record]:
    try:
        doc_bin = DocBin().from_bytes(data)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise Place(name).error("not a DocBin, or one that was cut short.") from None
    for number, doc in enumerate(doc_bin.get_docs(Vocab()), 1):
        gold = Gold.of(doc)
        edges = np.flatnonzero(np.diff(gold.unknown, prepend=False, append=False)).tolist()
        unread = sorted(key for key, spans in doc.spans.items() if key != SPANS_KEY and spans)
        yield Record(
            Place(name, record=number),
            doc.text,
            [Claim(*entity) for entity in gold.entities],
            patient=patient_of(doc),
            unit=OffsetUnit.CODE_POINTS,
            unknown=list(zip(edges[::2], edges[1::2], strict=True)),
            marked=gold.marked,
            note=f"spans under {unread} are not read, only ents and {SPANS_KEY!r}"
            if unread
            else "",
        )
