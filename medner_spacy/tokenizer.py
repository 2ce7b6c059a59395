"""One token for each character, so a token index is a character offset."""

from spacy.tokens import Doc
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

from .errors import MednerError


class CharTokenizer(DummyTokenizer):
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        try:
            return Doc(self.vocab, words=list(text), spaces=[False] * len(text))
        except UnicodeEncodeError as error:
            raise MednerError(
                f"The text has half an emoji (a lone surrogate) at offset "
                f"{text.index(error.object)}. Replace it with U+FFFD to keep the offsets."
            ) from None
