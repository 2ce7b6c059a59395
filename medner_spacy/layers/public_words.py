"""The words that any text may hold, whose presence in a table gives nobody away."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..schema.identifiers import shipped_terms
from ..text.folding import fold
from .screening import common_characters

# How jieba's dictionary tags the names of people, places, institutions and brands.
_NAME_TAGS = ("nr", "ns", "nt", "nz")


@cache
def public_words() -> frozenset[str]:
    """Folded: characters, small numbers, any part of a shipped term, and ordinary words."""
    parts = (
        term[start:end]
        for term in shipped_terms()
        for start in range(len(term))
        for end in range(start + 1, len(term) + 1)
    )
    numbers = [*map(str, range(1000)), *(str(tenths / 10) for tenths in range(1000))]
    percentages = (f"{number}%" for number in numbers)
    return common_characters().union(parts, numbers, percentages, _ordinary_words())


def _ordinary_words() -> list[str]:
    jieba = find_spec("jieba")
    if jieba is None or jieba.origin is None:
        return []
    dictionary = fold(Path(jieba.origin).with_name("dict.txt").read_text(encoding="utf-8"))
    rows = map(str.split, dictionary.splitlines())
    return [word for word, _, tag in rows if not tag.startswith(_NAME_TAGS)]
