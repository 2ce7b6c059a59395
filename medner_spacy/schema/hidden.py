"""The characters that a reader of the note does not see, as `medner_layout` has marked them."""

import numpy as np
from spacy.tokens import Doc

# Keys of `doc.user_data`, each with sorted (start, end) stretches of characters, or absent.
# Inline markup, HTML entities and soft line breaks:
HIDDEN = "hidden"
# Markup that stands for the end of a line or a cell:
BREAKS = "breaks"


def has_hidden(doc: Doc) -> bool:
    return HIDDEN in doc.user_data or BREAKS in doc.user_data


def visible_text(doc: Doc, text: str) -> tuple[str, np.ndarray]:
    """The Doc's `text` as it is seen, and the offset that each of its characters has in `text`."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).copy()
    seen = np.ones(len(text), bool)
    for start, end in doc.user_data.get(HIDDEN, ()):
        seen[start:end] = False
    for start, end in doc.user_data.get(BREAKS, ()):
        codes[start], seen[start], seen[start + 1 : end] = ord("\n"), True, False
    return codes[seen].tobytes().decode("utf-32-le"), np.flatnonzero(seen)
