"""One form for characters that differ only in case, width or script. For features, never text."""

import unicodedata
from functools import cache
from importlib.resources import files


def _pairs(name: str) -> dict[int, str]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return {ord(pair[0]): pair[1] for line in lines[1:] for pair in line.split()}


@cache
def _table() -> list[int]:
    """By code point. `str.translate` reads a list twice as fast as a dict that lacks most."""
    table = _pairs("traditional.txt")
    for char in map(chr, [*range(0x3001), *range(0xF900, 0xFB00), *range(0xFE50, 0xFFF0)]):
        # Not all of NFKC: the 9 of 10⁹ is no ordinary digit.
        plain = not unicodedata.decomposition(char).startswith(("<super>", "<sub>", "<circle>"))
        form = (unicodedata.normalize("NFKC", char) if plain else char).lower()
        if len(form) == 1 and form != char:
            table[ord(char)] = table.get(ord(form), form)
    # PDFs yield these, and NFKC leaves them alone.
    for radical, char in _pairs("radicals.txt").items():
        table[radical] = table.get(ord(char), char)
    folded = list(range(0x10000))
    for code, char in table.items():
        folded[code] = ord(char)
    return folded


def fold(text: str) -> str:
    """The folded text, which has the same length."""
    return text.translate(_table())
