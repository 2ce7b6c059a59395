"""Placed texts as Docs, and Docs as a DocBin."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Packer

from ..annotation import SPANS_KEY, Gold, longest_first
from ..errors import MednerError
from .records import Annotated

# A field of a DocBin holds less than 4 GiB, and a token takes 24 bytes.
MAX_CHARACTERS = 170_000_000
# Kept with the spans, so that a DocBin can be split later.
_PATIENT = "patient"
# How spaCy stores a span: id, knowledge-base id, label, token bounds, character bounds.
_STORED_SPAN = struct.Struct(">QQQllll")
_BYTES_HEADER, _BYTES_FOLLOW = struct.Struct(">BI"), 0xC6  # MessagePack's "bin 32"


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


def write_docbin(texts: Sequence[Annotated], path: Path) -> None:
    """Write what `DocBin.to_disk` would, a Doc at a time.

    DocBin itself looks up nine strings for each token, searches the installed entry points twice
    for each Doc, and holds five copies of the tokens while it saves.
    """
    if (characters := sum(len(text.text) for text in texts)) > MAX_CHARACTERS:
        raise MednerError(
            f"{path.name} would hold {characters:,} characters, past the limit of "
            f"{MAX_CHARACTERS:,} for one DocBin. Convert the sources in parts."
        )
    compressor = zlib.compressobj(level=1)
    with path.open("wb") as stream:
        stream.writelines(map(compressor.compress, _message(texts, characters)))
        stream.write(compressor.flush())


def _message(texts: Sequence[Annotated], characters: int) -> Iterator[bytes]:
    """The pieces of a DocBin's MessagePack map."""
    vocab = Vocab()
    header = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    packer = Packer(use_bin_type=True)
    strings: set[str] = set()
    span_groups: list[bytes] = []
    rest = {
        "version": header.version,
        "attrs": header.attrs,
        "spaces": bytes(characters),
        "lengths": np.array([len(text.text) for text in texts], dtype="int32").tobytes(),
        "cats": [{}] * len(texts),
        "flags": [{"has_unknown_spaces": False}] * len(texts),
        "span_groups": span_groups,
    }
    yield packer.pack_map_header(len(rest) + 2) + packer.pack("tokens")
    yield _BYTES_HEADER.pack(_BYTES_FOLLOW, characters * len(header.attrs) * 8)
    for text in texts:
        doc = to_doc(text, vocab)
        yield doc.to_array(header.attrs).tobytes()
        labels = {label: vocab.strings[label] for _, _, label in text.entities}
        spans = [_STORED_SPAN.pack(0, 0, labels[name], a, b, a, b) for a, b, name in text.entities]
        group = {"name": SPANS_KEY, "attrs": doc.spans[SPANS_KEY].attrs, "spans": spans}
        span_groups.append(packer.pack({packer.pack(group): [SPANS_KEY]}))
        strings.update(text.text, labels)
    for key, value in (rest | {"strings": sorted(strings)}).items():
        yield packer.pack(key) + packer.pack(value)
