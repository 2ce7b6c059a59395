import zlib

import numpy as np
import pytest
import srsly
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from medner_spacy.io.docbins import docs_in, is_docbin, read_docs, write_docs

ATTRIBUTES = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID", "SENT_START"]


def varied_docs():
    vocab = Vocab()
    words = ["头痛", "and", "发", "热", "😀"]
    doc = Doc(vocab, words, [True, True, False, False, False], sent_starts=[1, -1, 1, -1, 0])
    doc.set_ents([Span(doc, 0, 1, "SYM", "R51", span_id="ache")], blocked=[doc[1:2]])
    inner = [Span(doc, 2, 4, "NESTED", "R50", span_id="fever"), doc[4:]]
    doc.spans["sc"] = SpanGroup(doc, name="own name", attrs={"marked": ["A"]}, spans=inner)
    doc.spans["same"], doc.spans["empty"] = doc.spans["sc"], []
    doc.cats = {"kind": 0.5}
    doc.user_data = {("._.", "confidence", 0, 2): np.float32(0.5), "hidden": [(1, 2)]}
    return [doc, Doc(vocab, []), Doc(vocab, ["unknown", "spaces"]), doc.copy()]


def described(doc):
    groups = {
        key: (
            group.name,
            group.attrs,
            [(s.text, s.start, s.label_, s.kb_id_, s.id_) for s in group],
        )
        for key, group in doc.spans.items()
    }
    tokens = [
        (t.text_with_ws, t.ent_iob_, t.ent_type_, t.ent_kb_id_, t.ent_id_, t.is_sent_start, t.tag_)
        for t in doc
    ]
    return tokens, groups, doc.cats, doc.user_data, doc.has_unknown_spaces


@pytest.mark.parametrize("user_data", [False, True])
@pytest.mark.parametrize("count", [0, 4])
def test_a_file_holds_what_spacy_would_write(tmp_path, user_data, count):
    docs, path = varied_docs()[:count], tmp_path / "docs.spacy"
    write_docs(docs, 0, path, user_data=user_data)
    assert is_docbin(path)
    stock = DocBin(ATTRIBUTES, user_data, docs).to_bytes()
    ours, theirs = (srsly.msgpack_loads(zlib.decompress(d)) for d in (path.read_bytes(), stock))
    assert ours | {"strings": None} == theirs | {"strings": None}
    expected = list(map(described, DocBin().from_bytes(stock).get_docs(Vocab())))
    assert list(map(described, DocBin().from_disk(path).get_docs(Vocab()))) == expected
    assert list(map(described, read_docs(path, Vocab()))) == expected


def test_any_docbin_is_read_as_spacy_reads_it():
    docs = varied_docs()
    docs[0][0].tag_ = "NN"
    docbin = DocBin(store_user_data=True, docs=docs)
    # The two older ways to store span groups.
    docbin.span_groups[2:] = b"", srsly.msgpack_dumps([docs[0].spans["sc"].to_bytes()])
    expected = list(map(described, DocBin().from_bytes(docbin.to_bytes()).get_docs(Vocab())))
    assert list(map(described, docs_in(docbin.to_bytes(), "", Vocab()))) == expected
    assert list(expected[3][1]) == ["own name"]


@pytest.mark.parametrize("end", [3, 4])
def test_a_group_that_retokenizing_left_behind_keeps_its_offsets(end):
    doc = Doc(Vocab(), list("无痛发热"), [False] * 4)
    doc.spans["sc"] = [Span(doc, 2, end, "SYM")]
    docbin = DocBin(docs=[doc])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    doc.spans.clear()
    merged = DocBin(docs=[doc])
    merged.span_groups, merged.strings = docbin.span_groups, merged.strings | docbin.strings
    (read,) = docs_in(merged.to_bytes(), "", Vocab())
    assert read.spans.to_bytes() == docbin.span_groups[0]


def test_plugins_are_searched_for_once_a_file_and_not_once_a_doc(tmp_path, monkeypatch):
    searches = []
    for registry in (srsly.msgpack_encoders, srsly.msgpack_decoders):
        monkeypatch.setattr(registry, "get_entry_points", lambda: searches.append(1) or {})
    docs = varied_docs() * 10
    searches.clear()
    write_docs(docs, 0, tmp_path / "docs.spacy", user_data=True)
    assert len(list(read_docs(tmp_path / "docs.spacy", Vocab()))) == 40
    assert len(searches) == 3
