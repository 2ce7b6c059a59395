"""Text to tokens: its mentions, and the rules' words that stand outside them.

A trie of our own, because an Aho-Corasick matcher cannot be told to pass over mentions and white
space, or to fall back on a shorter word where the longest is out of place.
"""

from typing import Any

import numpy as np

from ...util.compiling import inlined, kernel
from .tables import (
    ANYWHERE,
    AS_FIRST,
    AS_LAST,
    BEFORE_ALIKE,
    BEFORE_OTHERS,
    BETWEEN_REPEATS,
    CLAUSE,
    COMMA,
    FIRST,
    JOINER,
    LANDMARK,
    LAST,
    MENTION,
    NO_MEANING,
    NUMBER,
    SPACE,
    TAIL,
    WORDING,
    Meanings,
    WordTable,
)

# A token with no meaning holds the mentions from `first_mention` up to `past_mention`, which
# overlap. `left` and `right` count symbols, and `start` and `end` characters.
TOKEN = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("start", "end", "left", "right"),
            *("meaning", "roles", "stops", "first_mention", "past_mention"),
        )
    ]
)
_SYMBOL, _START, _END, _FIRST_MENTION, _PAST_MENTION = range(5)
# A longer mention after a comma is mostly a finding of its own.
_LONGEST_ITEM = 5
_AT, _PAST, _MEANING, _STOPS = range(4)


@kernel
def read_tokens(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    landmarks: np.ndarray,
    lexicon: WordTable,
    meanings: Meanings,
) -> np.ndarray:
    """`text` holds code points, and the mentions are sorted by start.

    So are the landmarks: rows of a start, an end, a meaning and the longest reach that it stops.
    """
    units = _units(text, starts, ends, kinds, landmarks, lexicon.symbols)
    tokens = np.empty(len(units), TOKEN)
    count = left = landmark = 0
    while left < len(units):
        right, meaning = left + 1, NO_MEANING
        if lexicon.first_nodes[units[left, _SYMBOL]]:
            right, meaning = _longest_word(text, units, left, lexicon)
        elif units[left, _SYMBOL] == LANDMARK:
            meaning = landmarks[landmark, _MEANING]
        if meaning != NO_MEANING or units[left, _SYMBOL] == MENTION:
            token = tokens[count]
            token.start, token.end = units[left, _START], units[right - 1, _END]
            token.left, token.right, token.meaning = left, right, meaning
            token.roles, token.stops = meanings.roles[meaning], meanings.stops[meaning]
            token.first_mention = units[left, _FIRST_MENTION]
            token.past_mention = units[left, _PAST_MENTION]
            if units[left, _SYMBOL] == LANDMARK:
                token.roles, token.stops = 0, landmarks[landmark, _STOPS]
                landmark += 1
            count += 1
        left = right
    _join_lists(text, tokens[:count], len(units), kinds, lexicon)
    return tokens[:count]


@kernel
def _units(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    landmarks: np.ndarray,
    symbols: np.ndarray,
) -> np.ndarray:
    """A row for each symbol. White space has none; a number or overlapping mentions share one."""
    units = np.empty((len(text) + len(landmarks), 5), np.int32)
    count = start = mention = landmark = 0
    while start < len(text):
        while landmark < len(landmarks) and landmarks[landmark, _AT] <= start:
            units[count, _SYMBOL], units[count, _START] = LANDMARK, landmarks[landmark, _AT]
            units[count, _END] = landmarks[landmark, _PAST]
            units[count, _FIRST_MENTION] = units[count, _PAST_MENTION] = mention
            count, landmark = count + 1, landmark + 1
        first, end = mention, start
        while mention < len(starts) and starts[mention] < max(end, start + 1):
            if kinds[mention] != WORDING:
                end = max(end, ends[mention])
            mention += 1
        symbol = MENTION
        if end == start:
            symbol, end = symbols[min(text[start], MENTION)], start + 1
        if symbol == NUMBER and count and units[count - 1, _SYMBOL] == NUMBER:
            units[count - 1, _END] = end
        elif symbol != SPACE:
            units[count, _SYMBOL], units[count, _START], units[count, _END] = symbol, start, end
            units[count, _FIRST_MENTION], units[count, _PAST_MENTION] = first, mention
            count += 1
        start = end
    return units[:count]


@inlined
def _longest_word(
    text: np.ndarray, units: np.ndarray, left: int, lexicon: WordTable
) -> tuple[int, int]:
    """Where the longest word that starts at `left` ends, and its meaning."""
    best = left + 1, NO_MEANING
    node, right = lexicon.first_nodes[units[left, _SYMBOL]], left + 1
    opens_clause = left == 0 or lexicon.punctuation[units[left - 1, _SYMBOL]]
    while True:
        at_end = right == len(units)
        for place in (ANYWHERE, FIRST, LAST, BETWEEN_REPEATS):
            meaning = lexicon.meanings[node, place]
            if meaning == NO_MEANING or (place == FIRST and not opens_clause):
                continue
            if place == LAST and not (
                at_end
                or lexicon.punctuation[units[right, _SYMBOL]]
                or (_space_before(units, right) and not _space_before(units, left))
            ):
                continue
            if place != BETWEEN_REPEATS or _repeats(text, units, left - 1, right):
                best = right, meaning
        if at_end:
            return best
        edge, past = lexicon.first_edges[node], lexicon.first_edges[node + 1]
        while edge < past and lexicon.edge_symbols[edge] < units[right, _SYMBOL]:
            edge += 1
        if edge == past or lexicon.edge_symbols[edge] != units[right, _SYMBOL]:
            return best
        node, right = lexicon.children[edge], right + 1


@inlined
def _space_before(units: np.ndarray, unit: int) -> bool:
    return unit > 0 and units[unit - 1, _END] < units[unit, _START]


@inlined
def _repeats(text: np.ndarray, units: np.ndarray, before: int, after: int) -> bool:
    """Whether the mention `after` begins as `before` does: 疼不疼, 发不发烧."""
    if before < 0 or after == len(units) or units[after, _SYMBOL] != MENTION:
        return False
    length = units[before, _END] - units[before, _START]
    if not 0 < length <= units[after, _END] - units[after, _START]:
        return False
    for i in range(length):
        if text[units[before, _START] + i] != text[units[after, _START] + i]:
            return False
    return True


@kernel
def _join_lists(
    text: np.ndarray, tokens: np.ndarray, n_units: int, kinds: np.ndarray, lexicon: WordTable
) -> None:
    """Read commas as joiners in a list that runs to the end of a clause and is seen to be one.

    It shows by a tail (否认A，B病史) or by a word before its last item (无A，B及C). Where nothing
    shows it (否认A，B), the comma is marked, and each rule's `commas` decides.
    """
    bare = shown = False
    kind, next_left = -1, n_units
    for i in range(len(tokens) - 1, 0, -1):
        token, previous = tokens[i], tokens[i - 1]
        bare = (bare or i == len(tokens) - 1) and token.right == next_left
        next_left = token.left
        after_mention = previous.meaning == NO_MEANING and previous.right == token.left
        if token.meaning == NO_MEANING:
            bare = bare and kind in (-1, kinds[token.first_mention])
            kind = kinds[token.first_mention]
        elif token.roles & COMMA and bare and shown and after_mention:
            if kinds[previous.first_mention] == kind:
                token.roles, token.stops = JOINER, -1
            else:
                token.roles |= _loose_role(text, previous, tokens[i + 1], kinds, lexicon)
                shown, kind = False, -1
        elif token.stops >= CLAUSE:
            if token.roles & COMMA and bare and after_mention and kind >= 0:
                token.roles |= _loose_role(text, previous, tokens[i + 1], kinds, lexicon)
            bare, shown, kind = True, False, -1
        elif token.roles & TAIL:
            shown = True
        else:
            bare = bare and bool(token.roles & JOINER)


@inlined
def _loose_role(
    text: np.ndarray, before: Any, after: Any, kinds: np.ndarray, lexicon: WordTable
) -> int:
    """The role of a comma between two mentions that nothing shows to be a list."""
    first = lexicon.symbols[min(text[after.start], MENTION)]
    last = lexicon.symbols[min(text[after.end - 1], MENTION)]
    # 舌红 and 纳差 say how things are, and in the terse 无汗，头痛 each clause stands alone.
    is_statement = lexicon.statements[first] & AS_FIRST or lexicon.statements[last] & AS_LAST
    if is_statement or before.end - before.start == 1 or after.meaning != NO_MEANING:
        return 0
    is_alike = kinds[before.first_mention] == kinds[after.first_mention]
    return BEFORE_ALIKE if is_alike and after.end - after.start <= _LONGEST_ITEM else BEFORE_OTHERS
