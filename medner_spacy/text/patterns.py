"""Regular expressions that stay quick: for lists of words, and for rare matches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_LONGEST_MATCH = 48


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest word that fits. Shared beginnings are tried once, for speed."""
    rests: defaultdict[str, list[str]] = defaultdict(list)
    for word in sorted(set(words)):
        rests[word[:1]].append(word[1:])
    may_end = rests.pop("", None) is not None
    if not rests:
        return "" if may_end else "(?!)"
    branches = "|".join(re.escape(first) + any_of(rest) for first, rest in rests.items())
    return f"(?:{branches}){'?' * may_end}"


def matches_near(
    pattern: re.Pattern[str], sign: re.Pattern[str], text: str, lead: int
) -> Iterator[re.Match[str]]:
    """The matches of a slow pattern, each of which has a quickly found `sign` in it.

    A match starts at most `lead` characters before its sign.
    """
    covered = 0
    for found in sign.finditer(text):
        at = found.start()
        if at < covered:
            continue
        match = pattern.search(text, max(covered, at - lead), at + _LONGEST_MATCH)
        if match and match.start() <= at:
            covered = match.end()
            yield match
