"""spaCy's DocBin format, with the same content as `DocBin.add` and `DocBin.get_docs` give.

Those read nine strings of every token, and srsly searches all installed packages for plugins at
each of several calls for each Doc. Here it searches once for a file.
"""

import struct
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab
from srsly import msgpack

_ATTRIBUTES = [ORTH, *sorted([ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID, SENT_START])]
_STRING_COLUMNS = [_ATTRIBUTES.index(name) for name in (ORTH, ENT_TYPE, ENT_KB_ID, ENT_ID)]
# A span's id, kb_id and label, then its bounds in tokens and in characters.
_SPAN = struct.Struct(">QQQllll")
# How msgpack starts a run of bytes: a mark, and the length.
_BYTES_HEADER, _BYTES_MARK = struct.Struct(">BI"), 0xC6
# The usual level 6 takes as long as tagging.
_COMPRESSION = 1


class DocBinWriter:
    """Keeps tokens, entities, sentences, span groups and categories, and user data if asked."""

    def __init__(self, *, user_data: bool) -> None:
        self._packer = msgpack.Packer(use_bin_type=True)
        self._tokens: list[bytes] = []
        self._spaces: list[bytes] = []
        self._lengths: list[int] = []
        self._strings: dict[int, str] = {}
        self._by_doc: dict[str, list] = {"cats": [], "flags": [], "span_groups": []}
        if user_data:
            self._by_doc["user_data"] = []

    def add(self, doc: Doc) -> None:
        table = doc.to_array([*_ATTRIBUTES, SPACY])
        self._tokens.append(table[:, :-1].tobytes())
        self._spaces.append(table[:, -1].astype(bool).tobytes())
        self._lengths.append(len(doc))
        hashes = table[:, _STRING_COLUMNS]
        self._keep_strings(doc, set(hashes[hashes != 0].tolist()))
        self._by_doc["cats"].append(doc.cats)
        self._by_doc["flags"].append({"has_unknown_spaces": doc.has_unknown_spaces})
        self._by_doc["span_groups"].append(self._packed_groups(doc))
        if "user_data" in self._by_doc:
            self._by_doc["user_data"].append(self._packer.pack(doc.user_data))

    def _keep_strings(self, doc: Doc, hashes: set[int]) -> None:
        strings = doc.vocab.strings
        for new in hashes.difference(self._strings):
            if new in strings:
                self._strings[new] = strings[new]

    def _packed_groups(self, doc: Doc) -> bytes:
        keys_of_group: dict[bytes, list[str]] = {}
        for key, group in doc.spans.items():
            rows = [
                (s.id, s.kb_id, s.label, s.start, s.end, s.start_char, s.end_char) for s in group
            ]
            self._keep_strings(doc, {number for row in rows for number in row[:3]})
            spans = [_SPAN.pack(*row) for row in rows]
            packed = self._packer.pack({"name": group.name, "attrs": group.attrs, "spans": spans})
            keys_of_group.setdefault(packed, []).append(key)
        return self._packer.pack(keys_of_group or [])

    def save(self, path: Path) -> None:
        """Piece by piece, so that the Docs are in memory only once."""
        compressor = zlib.compressobj(_COMPRESSION)
        with path.open("wb") as stream:
            stream.writelines(map(compressor.compress, self._pieces()))
            stream.write(compressor.flush())

    def _pieces(self) -> Iterator[bytes]:
        pack = self._packer.pack
        whole = {"version": "0.1", "attrs": _ATTRIBUTES, "strings": sorted(self._strings.values())}
        lengths = [np.array(self._lengths, np.int32).tobytes()]
        joined = {"tokens": self._tokens, "spaces": self._spaces, "lengths": lengths}
        yield self._packer.pack_map_header(len(whole) + len(joined) + len(self._by_doc))
        for key, value in whole.items():
            yield pack(key) + pack(value)
        for key, parts in joined.items():
            yield pack(key) + _BYTES_HEADER.pack(_BYTES_MARK, sum(map(len, parts)))
            yield from parts
        for key, values in self._by_doc.items():
            yield pack(key) + self._packer.pack_array_header(len(values))
            yield from map(pack, values)


def docs_of(docbin: DocBin, vocab: Vocab) -> Iterator[Doc]:
    unpack = _unpacker()
    for string in docbin.strings:
        vocab[string]
    orths = docbin.attrs.index(ORTH)
    for index, tokens in enumerate(docbin.tokens):
        has_spaces = not docbin.flags[index].get("has_unknown_spaces")
        spaces = docbin.spaces[index].ravel().tolist() if has_spaces else None
        doc = Doc(vocab, tokens[:, orths].tolist(), spaces).from_array(docbin.attrs, tokens)
        doc.cats = docbin.cats[index]
        if packed := docbin.span_groups[index]:
            _set_groups(doc, packed, unpack)
        if index < len(docbin.user_data) and docbin.user_data[index] is not None:
            doc.user_data.update(unpack(docbin.user_data[index], use_list=False))
        yield doc


def _unpacker() -> Any:
    hook = None
    for decoder in msgpack.msgpack_decoders.get_all().values():
        hook = partial(decoder, chain=hook)
    # With `object_pairs_hook` named, srsly does not look for the decoders again.
    return partial(msgpack.unpackb, raw=False, object_hook=hook, object_pairs_hook=None)


def _set_groups(doc: Doc, packed: bytes, unpack: Any) -> None:
    keys_of_group = unpack(packed)
    if not keys_of_group:
        return
    if isinstance(keys_of_group, list):  # The layout of early spaCy 3.
        doc.spans.from_bytes(packed)
        return
    for packed_group, keys in keys_of_group.items():
        for key in keys:
            group = _group_of(doc, unpack(packed_group))
            doc.spans[key] = SpanGroup(doc).from_bytes(packed_group) if group is None else group


def _group_of(doc: Doc, stored: dict[str, Any]) -> SpanGroup | None:
    """None if its spans do not fit the tokens, as after retokenizing. Only spaCy restores those."""
    spans = []
    for id_, kb_id, label, start, end, *characters in map(_SPAN.unpack, stored["spans"]):
        try:
            span = Span(doc, start, end, label, kb_id, span_id=id_)
        except (IndexError, ValueError):
            return None
        if [span.start_char, span.end_char] != characters:
            return None
        spans.append(span)
    return SpanGroup(doc, name=stored["name"], attrs=stored["attrs"], spans=spans)
