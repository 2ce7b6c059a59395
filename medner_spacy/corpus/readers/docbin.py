"""spaCy's DocBin, made with any tokenizer."""

from collections.abc import Iterator

import numpy as np
from spacy.vocab import Vocab

from ...io.docbins import docs_in
from ...io.tagged_columns import RECORD
from ...schema.gold import SPANS_KEY, Gold
from ...schema.places import SECTIONS_KEY
from ..docs import patient_of
from ..options import OffsetUnit
from ..records import Claim, Place, Record

_OWN_GROUPS = {SPANS_KEY, SECTIONS_KEY}


def read(data: bytes, name: str) -> Iterator[Record]:
    for number, doc in enumerate(docs_in(data, name, Vocab()), 1):
        gold = Gold.of(doc)
        edges = np.flatnonzero(np.diff(gold.unknown, prepend=False, append=False)).tolist()
        unread = sorted({key for key, spans in doc.spans.items() if spans} - _OWN_GROUPS)
        yield Record(
            Place(name, record=number),
            doc.text,
            [Claim(*entity) for entity in gold.entities],
            patient=patient_of(doc),
            unit=OffsetUnit.CODE_POINTS,
            unknown=list(zip(edges[::2], edges[1::2], strict=True)),
            marked=gold.marked,
            is_guessed=RECORD in doc.user_data,  # from `medner tag`
            note=f"spans under {unread} are not read, only ents and {SPANS_KEY!r}"
            if unread
            else "",
        )
