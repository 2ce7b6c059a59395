"""A rulebook as arrays, for the kernels."""

from typing import NamedTuple

import numpy as np

from ...schema.findings import ASSERTIONS
from ...text.folding import fold
from .rules import KINDS, NUMERALS, REACHES, ROLES, Rule, Rulebook

# A symbol is a folded character, or one of these.
SPACE, NUMBER, LINE_BREAK, MENTION = ord(" "), ord("#"), ord("¶"), 0xFFFF
# Where the layout has a heading, a box or a cell. No text holds this surrogate.
LANDMARK = 0xD800
N_SYMBOLS = 0x10000
# Where a word must stand. A word's meaning in a later place replaces that in an earlier one.
ANYWHERE, FIRST, LAST, BETWEEN_REPEATS = range(4)
# A mention has no meaning, and a landmark that is no cue has the empty one.
NO_MEANING, EMPTY_MEANING = 0, 1

JOINER, FILLER, TAIL, COMMA = (1 << ROLES.index(r) for r in ("joiner", "filler", "tail", "comma"))
# A comma with nothing but mentions after it: of the kind before it, or of another.
BEFORE_ALIKE, BEFORE_OTHERS = 1 << len(ROLES), 2 << len(ROLES)
# A character with which a mention makes a statement of its own, by its place in the mention.
AS_FIRST, AS_LAST = 1, 2
ONE_MENTION, LIST, CLAUSE = map(REACHES.index, ("mention", "list", "clause"))
SECTION, HEADING = map(REACHES.index, ("section", "heading"))
NEGATED, UNCERTAIN, PRESENT = map(ASSERTIONS.index, ("negated", "uncertain", "present"))
ALLERGY = ASSERTIONS.index("allergy")
FAMILY = ASSERTIONS.index("family")
WORDING = KINDS.index("wording")
_STOPS = {"comma": CLAUSE} | {reach: REACHES.index(reach) for reach in REACHES[CLAUSE:]}
_COMMAS = {"never": 0, "alike": BEFORE_ALIKE, "any": BEFORE_ALIKE | BEFORE_OTHERS}


class WordTable(NamedTuple):
    """A trie of the words. Node 0 is the root, so 0 also stands for no child."""

    symbols: np.ndarray  # by code point
    punctuation: np.ndarray  # by symbol: whether it ends a clause
    statements: np.ndarray  # by symbol: AS_FIRST and AS_LAST
    first_nodes: np.ndarray  # by symbol: the root's child
    first_edges: np.ndarray  # by node. Its edges run up to the next node's first
    edge_symbols: np.ndarray  # by edge, sorted within each node
    children: np.ndarray  # by edge
    meanings: np.ndarray  # by node and place


class Meanings(NamedTuple):
    """What words do. Words with the same rules and roles share a meaning."""

    roles: np.ndarray  # bits
    stops: np.ndarray  # the longest reach that it stops, or -1
    ends: np.ndarray  # by meaning, rule, and whether the scope has had a mention
    opens: np.ndarray  # by side (before, after) and meaning: rules, padded with -1


class Cues(NamedTuple):
    """The settings of each rule."""

    assertions: np.ndarray
    reaches: np.ndarray
    gaps: np.ndarray
    commas: np.ndarray  # the roles of the commas that it reaches past
    kinds: np.ndarray  # by rule and kind
    overrides: np.ndarray  # by rule and overridden rule
    needs: np.ndarray  # by rule and rule, one of which must reach the mention too


def compile_tables(book: Rulebook) -> tuple[dict[str, int], WordTable, Meanings, Cues]:
    """Each word's meaning, and the arrays."""
    numbers: dict[tuple[frozenset[str], frozenset[str]], int] = {
        (frozenset(), frozenset()): NO_MEANING,
        (frozenset([""]), frozenset()): EMPTY_MEANING,
    }
    meaning_of_word = {}
    for word in book.rules_of_word | book.roles_of_word:
        meaning = (
            frozenset(book.rules_of_word.get(word, ())),
            frozenset(book.roles_of_word.get(word, ())),
        )
        meaning_of_word[word] = numbers.setdefault(meaning, len(numbers))
    meanings = _meanings(book, list(numbers))
    lexicon = _lexicon(meaning_of_word, meanings.stops, _statements(book))
    return meaning_of_word, lexicon, meanings, _cues(book)


def _statements(book: Rulebook) -> np.ndarray:
    places = np.zeros(N_SYMBOLS, np.uint8)
    for word in book.words_of("statement"):
        chars, place = _place(word)
        if len(chars) == 1:
            places[ord(chars)] |= {FIRST: AS_FIRST, LAST: AS_LAST}.get(place, AS_FIRST | AS_LAST)
    return places


def _symbols() -> np.ndarray:
    plane = fold("".join(map(chr, range(N_SYMBOLS))))
    symbols = np.frombuffer(plane.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint16)
    # Text that happens to hold one of the special symbols is only text.
    symbols[np.isin(symbols, [NUMBER, LINE_BREAK, MENTION, LANDMARK])] = 0
    for chars, symbol in ((NUMERALS, NUMBER), (" \t\r\u200b\ufeff", SPACE), ("\n", LINE_BREAK)):
        symbols[np.isin(symbols, list(map(ord, chars)))] = symbol
    return symbols


def _place(word: str) -> tuple[str, int]:
    if word[0] in "^~":
        return word[1:], FIRST if word[0] == "^" else BETWEEN_REPEATS
    return (word[:-1], LAST) if word[-1] == "$" else (word, ANYWHERE)


def _lexicon(
    meaning_of_word: dict[str, int], stops: np.ndarray, statements: np.ndarray
) -> WordTable:
    child_of_edge: dict[int, int] = {}
    nodes, places = [], []
    punctuation = np.zeros(N_SYMBOLS, bool)
    punctuation[LANDMARK] = True
    for word, meaning in meaning_of_word.items():
        chars, place = _place(word)
        node = 0
        for symbol in map(ord, chars):
            node = child_of_edge.setdefault(node * N_SYMBOLS + symbol, len(child_of_edge) + 1)
        nodes.append(node)
        places.append(place)
        if len(word) == 1 and stops[meaning] >= CLAUSE:
            punctuation[ord(word)] = True
    meanings = np.zeros((len(child_of_edge) + 1, 4), np.int32)
    meanings[nodes, places] = list(meaning_of_word.values())
    edges = np.fromiter(child_of_edge, np.int64)
    children = edges.argsort().astype(np.int32) + 1
    edges.sort()
    first_nodes = np.zeros(N_SYMBOLS, np.int32)
    first_nodes[edges[edges < N_SYMBOLS]] = children[edges < N_SYMBOLS]
    first_edges = edges.searchsorted(np.arange(len(meanings) + 1) * N_SYMBOLS).astype(np.int32)
    edge_symbols = (edges % N_SYMBOLS).astype(np.uint16)
    trie = first_nodes, first_edges, edge_symbols, children, meanings
    return WordTable(_symbols(), punctuation, statements, *trie)


def _meanings(book: Rulebook, meanings: list[tuple[frozenset[str], frozenset[str]]]) -> Meanings:
    widest = max(len(names) for names, _ in meanings)
    opens = np.full((2, len(meanings), widest), -1)
    for meaning, (names, _) in enumerate(meanings):
        for side, other in enumerate(("after", "before")):
            opened = [
                number
                for number, (name, rule) in enumerate(book.rules.items())
                if name in names and rule.assertion and rule.side != other
            ]
            opens[side, meaning, : len(opened)] = opened
    ends = np.zeros((len(meanings), len(book.rules), 2), bool)
    for name, rule in book.rules.items():
        having = [name in names for names, _ in meanings]
        ends[having] |= np.array(
            [book.named(rule.ends), book.named(rule.ends + rule.ends_after_mention)]
        ).T
    return Meanings(
        roles=np.array([sum(1 << ROLES.index(role) for role in roles) for _, roles in meanings]),
        stops=np.array([max([-1, *(_STOPS.get(r, -1) for r in roles)]) for _, roles in meanings]),
        ends=ends,
        opens=opens,
    )


def _applies(rule: Rule, kind: str) -> bool:
    """A habit takes the cues for any label, and a few of its own."""
    return kind in rule.kinds or (kind == "habit" and "unknown" in rule.kinds)


def _cues(book: Rulebook) -> Cues:
    rules = book.rules.values()
    return Cues(
        assertions=np.array([ASSERTIONS.index(rule.assertion or "present") for rule in rules]),
        reaches=np.array([REACHES.index(rule.reach) for rule in rules]),
        gaps=np.array([rule.gap for rule in rules]),
        commas=np.array([_COMMAS[rule.commas] for rule in rules]),
        kinds=np.array([[_applies(rule, kind) for kind in KINDS] for rule in rules]),
        overrides=np.array([book.named(rule.overrides) for rule in rules]),
        needs=np.array([book.named(rule.needs or [name]) for name, rule in book.rules.items()]),
    )
