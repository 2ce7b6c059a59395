"""Where sentences start."""

import re

_HAN = "\u3400-\u9fff"
# One set of first characters makes the search quick. A point is a full stop only after a word, so
# 38.5℃ and 1. stay whole. The ? of “肺炎？”收入院 and of 肺炎？，is within its sentence.
_END = re.compile(
    rf"""
    [。！？!?\n.．]
    (?: (?<=[。\n])
      | (?<=[！？!?]) (?![！？!?]{{0,3}}+[，,、；;。”"’）)】][^\n])
      | (?<=[{_HAN}][.．]) (?![0-9A-Za-z.．])
      | (?<=[a-z]{{4}}\.) (?=\ +[A-Z{_HAN}])
    )
    (?: (?<!\n) [。！？!?”’）)】]++ )? \s*+
    """,
    re.VERBOSE,
)


def sentence_starts(text: str) -> list[int]:
    """White space goes with the sentence before it, or at the text's start with the first."""
    first = len(text) - len(text.lstrip())
    starts = [0, *(match.end() for match in _END.finditer(text, first))]
    return starts[:-1] if starts[-1] == len(text) else starts
