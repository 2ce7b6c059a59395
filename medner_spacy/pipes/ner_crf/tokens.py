"""Character offsets to token indices and back, for any tokenizer."""

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.tokens import Doc


class TokenGrid:
    def __init__(self, doc: Doc) -> None:
        self.starts, lengths, is_space = doc.to_array([IDX, LENGTH, IS_SPACE]).astype(np.int64).T
        self.ends = self.starts + lengths
        self.is_space = is_space.astype(bool)

    def touching(self, start: int, end: int) -> slice:
        """The tokens that share a character with the offsets."""
        return slice(
            int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))
        )

    def offsets(self, tokens: slice) -> tuple[int, int]:
        return int(self.starts[tokens.start]), int(self.ends[tokens.stop - 1])

    def trimmed(self, tokens: slice) -> slice:
        """Without the white space at its edges."""
        start, stop = tokens.start, tokens.stop
        while start < stop and self.is_space[start]:
            start += 1
        while start < stop and self.is_space[stop - 1]:
            stop -= 1
        return slice(start, stop)
