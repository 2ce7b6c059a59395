"""Placed texts as Docs, and Docs as a DocBin."""

import struct
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Packer

from ..schema.gold import SPANS_KEY, Gold, longest_first
from ..util.errors import MednerError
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
    stream_docbin(texts, sum(len(text.text) for text in texts), path)


def stream_docbin(texts: Iterable[Annotated], characters: int, path: Path) -> None:
    """Write what `DocBin.to_disk` would, a Doc at a time. `characters` is the texts' total.

    DocBin itself looks up nine strings for each token, searches the installed entry points twice
    for each Doc, and holds five copies of the tokens while it saves.
    """
    if characters > MAX_CHARACTERS:
        raise MednerError(
            f"The texts have {characters:,} characters, past the limit of "
            f"{MAX_CHARACTERS:,} for one DocBin. Take the sources in parts."
        )
    compressor = zlib.compressobj(level=1)
    with (
        path.open("wb") as stream,
        TemporaryFile(dir=path.parent) as span_groups,
        TemporaryFile(dir=path.parent) as user_data,
    ):
        pieces = _message(texts, characters, span_groups, user_data)
        stream.writelines(map(compressor.compress, pieces))
        stream.write(compressor.flush())


def _message(
    texts: Iterable[Annotated], characters: int, span_groups: IO[bytes], user_data: IO[bytes]
) -> Iterator[bytes]:
    """The pieces of a DocBin's MessagePack map. The two files hold lists until their turn."""
    vocab = Vocab()
    header = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    packer = Packer(use_bin_type=True)
    pack = packer.pack
    strings: set[str] = set()
    lengths = array("i")
    yield packer.pack_map_header(10) + pack("tokens")
    yield _BYTES_HEADER.pack(_BYTES_FOLLOW, characters * len(header.attrs) * 8)
    for text in texts:
        doc = to_doc(text, vocab)
        yield doc.to_array(header.attrs).tobytes()
        labels = {label: vocab.strings[label] for _, _, label in text.entities}
        spans = [_STORED_SPAN.pack(0, 0, labels[name], a, b, a, b) for a, b, name in text.entities]
        group = {"name": SPANS_KEY, "attrs": doc.spans[SPANS_KEY].attrs, "spans": spans}
        span_groups.write(pack(pack({pack(group): [SPANS_KEY]})))
        user_data.write(pack(pack(text.user_data) if text.user_data else None))
        strings.update(text.text, labels)
        lengths.append(len(text.text))
    if sum(lengths) != characters:
        raise MednerError("An input changed while it was being read.")

    yield pack("spaces") + _BYTES_HEADER.pack(_BYTES_FOLLOW, characters)
    yield from map(bytes, lengths)
    for key, value in (("cats", {}), ("flags", {"has_unknown_spaces": False})):
        yield pack(key) + packer.pack_array_header(len(lengths))
        yield from repeat(pack(value), len(lengths))
    for key, file in (("span_groups", span_groups), ("user_data", user_data)):
        yield pack(key) + packer.pack_array_header(len(lengths))
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")
    yield pack("version") + pack(header.version) + pack("attrs") + pack(header.attrs)
    yield pack("lengths") + pack(lengths.tobytes()) + pack("strings") + pack(sorted(strings))
