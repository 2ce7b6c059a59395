"""Earlier coding, as the coder keeps it: each mention once, and with no identifier."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..schema.identifiers import looks_like_identifier
from .names import name_key
from .retrieval import LONGEST_KEY

_PIECE = re.compile(r"[^\s,，;；。、:：()（）]+")
# How often a mention that was coded once is coded the same way again.
_USUAL_AGREEMENT = 0.8


class Example(NamedTuple):
    """`names` are numbers in the table. `confidence` is that the mention gets them again."""

    mention: str
    names: list[int]
    confidence: float


def mention_key(mention: str) -> str:
    return name_key(mention)[:LONGEST_KEY]


def examples_of(
    pairs: Iterable[tuple[str, list[str]]], number_of: Mapping[str, int]
) -> list[Example]:
    """`number_of` is by `name_key`. Of a mention's several codings, the usual one wins."""
    codings: dict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)
    spelling: dict[str, str] = {}
    for mention, names in pairs:
        mention = _without_identifiers(mention, names)
        if key := mention_key(mention):
            spelling.setdefault(key, mention)
            codings[key][tuple(sorted({number_of[name_key(name)] for name in names}))] += 1
    examples = []
    for key, counts in codings.items():
        ((usual, count),) = counts.most_common(1)
        confidence = (count + _USUAL_AGREEMENT) / (counts.total() + 1)
        examples.append(Example(spelling[key], list(usual), confidence))
    return examples


def _without_identifiers(mention: str, names: list[str]) -> str:
    """Doctors type names, dates and numbers beside a diagnosis. What shares two characters with the
    standard names is part of the diagnosis, whatever it looks like, but for its digits."""
    own = set("".join(names))

    def cleaned(piece: re.Match[str]) -> str:
        if not looks_like_identifier(piece[0]):
            return piece[0]
        return (
            re.sub(r"[!-~]+@[!-~]+|\d[\d./年月日xX-]{3,}", "", piece[0])
            if len(own.intersection(piece[0]).difference("0123456789")) > 1
            else ""
        )

    return _PIECE.sub(cleaned, mention)
