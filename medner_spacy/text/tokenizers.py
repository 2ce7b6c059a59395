"""Linear-time tokenizers that keep the text exactly: white space is a token like any other."""

from collections.abc import Callable, Iterable

from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

from ..util.errors import MednerError, require
from .docs import TextDoc

_hashes: dict[str, int] = {}


class CharTokenizer(DummyTokenizer):
    """One token for each character, so a token index is a character offset."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        doc = self._tokenized(text)
        doc.source_text = text
        return doc

    def _tokenized(self, text: str) -> TextDoc:
        # A Doc is built twice as fast from hashes as from strings.
        try:
            return TextDoc(self.vocab, list(map(_hashes.__getitem__, text)), [False] * len(text))
        except KeyError:
            # A new character, or one that this vocabulary lacks or a memory zone has freed.
            new = list(set(text))
        _hashes.update(zip(new, self._doc(text, new).to_array(ORTH).tolist(), strict=True))
        return TextDoc(self.vocab, list(map(_hashes.__getitem__, text)), [False] * len(text))

    def _doc(self, text: str, words: list[str]) -> TextDoc:
        try:
            return TextDoc(self.vocab, words, [False] * len(words))
        except UnicodeEncodeError:
            offset = next(i for i, char in enumerate(text) if "\ud800" <= char <= "\udfff")
            raise MednerError(
                f"The text has half an emoji (a lone surrogate) at offset {offset}. "
                f"Replace it with U+FFFD to keep the offsets."
            ) from None


class JiebaTokenizer(CharTokenizer):
    def _tokenized(self, text: str) -> TextDoc:
        return self._doc(text, jieba_words(text))


def jieba_words(text: str) -> list[str]:
    jieba = require("jieba", extra="words")
    jieba.setLogLevel("WARNING")
    return jieba.lcut(text)


def make_char_tokenizer() -> Callable[[Language], CharTokenizer]:
    return lambda nlp: CharTokenizer(nlp.vocab)


def make_jieba_tokenizer() -> Callable[[Language], JiebaTokenizer]:
    return lambda nlp: JiebaTokenizer(nlp.vocab)


def in_characters(doc: Doc, text: str) -> Doc:
    """The Doc with one token for each character of its `text`, and the same spans and user data."""
    if len(doc) == len(text):
        return doc
    copy = CharTokenizer(doc.vocab)(text)

    def moved(spans: Iterable[Span]) -> list[Span]:
        return [
            Span(copy, s.start_char, s.end_char, s.label, kb_id=s.kb_id, span_id=s.id)
            for s in spans
        ]

    if doc.has_annotation("SENT_START"):
        starts = {sentence.start_char for sentence in doc.sents}
        for token in copy:
            token.is_sent_start = token.i in starts
    copy.ents = moved(doc.ents)
    for key, group in doc.spans.items():
        copy.spans[key] = SpanGroup(copy, name=group.name, attrs=group.attrs, spans=moved(group))
    copy.user_data, copy.cats = doc.user_data, doc.cats
    return copy
