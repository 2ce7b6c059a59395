"""Linear-time tokenizers that keep the text exactly: white space is a token like any other."""

from spacy.tokens import Doc
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

from .errors import MednerError, require


class CharTokenizer(DummyTokenizer):
    """One token for each character, so a token index is a character offset."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def split(self, text: str) -> list[str]:
        return list(text)

    def __call__(self, text: str) -> Doc:
        words = self.split(text)
        try:
            return Doc(self.vocab, words=words, spaces=[False] * len(words))
        except UnicodeEncodeError as error:
            raise MednerError(
                f"The text has half an emoji (a lone surrogate) at offset "
                f"{text.index(error.object[error.start])}. "
                f"Replace it with U+FFFD to keep the offsets."
            ) from None


class JiebaTokenizer(CharTokenizer):
    def split(self, text: str) -> list[str]:
        jieba = require("jieba", extra="words")
        jieba.setLogLevel("WARNING")
        return jieba.lcut(text)
