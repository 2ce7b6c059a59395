"""For each mention, the few dozen standard names that are worth a closer look."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import log1p
from typing import NamedTuple

import numpy as np

from ..schema.vocabulary import concepts
from ..text.folding import fold
from ..util.batching import bounds_of
from .grams import CHARACTERS, Texts, index_of, nearest, rarities, texts_of
from .matching import Matcher
from .names import formal_wording, name_key, name_keys, table_spelling

# What parts the diagnoses or operations of one cell. A number before a Chinese word is an item's.
_BETWEEN_PARTS = re.compile(
    r"[,;。、+/?()\[\]\s]+|合并|并发|[伴并及]|(?<![a-z0-9-])[0-9]{1,2}[.:]?(?=[\u4e00-\u9fff])(?![型级期度周月年天次])"
)
# An abbreviation or another name, in brackets.
_REMARK = re.compile(r"(?<=..)(\[[^]]*\]|[(（][A-Za-z-]+[)）])")
# The columns of `Candidates.evidence`.
NEAREST_EXAMPLE, SHARE_OF_VOTES, NEAREST_TO_PART, LINKED, USES, WAS_USED, WIDTH = range(7)
_WORD = re.compile(r"[^\s()（）]+")
_CODED_LABELS = ("DISEASE", "TREATMENT")
MOST_PARTS = 12
LONGEST_KEY = 200
# How many are taken: of names like the whole mention, like a part, and inside the mention; of
# examples like the whole and like a part; and of the examples' commonest names.
_SIMILAR, _PART_SIMILAR, _INSIDE, _NEIGHBOURS, _PART_NEIGHBOURS, _COMMONEST = 24, 10, 16, 30, 8, 12


class Queries(NamedTuple):
    """Each mention's wordings: whole, whole in formal words, and then each part in both ways.

    `part_of` numbers a mention's parts from 1, and is 0 for the whole.
    """

    texts: Texts
    bounds: np.ndarray
    part_of: np.ndarray


class Candidates(NamedTuple):
    """`names` has each mention's, end to end. `evidence` has a row for each."""

    queries: Queries
    names: np.ndarray
    bounds: np.ndarray
    evidence: np.ndarray


def parts_of(mention: str) -> list[str]:
    keys = map(name_key, _BETWEEN_PARTS.split(fold(mention)))
    return list(dict.fromkeys(key for key in keys if len(key) > 1))[:MOST_PARTS]


class Retriever:
    """`examples` are pairs of a mention's key and the numbers of its `names`."""

    def __init__(self, names: Sequence[str], examples: Sequence[tuple[str, list[int]]]) -> None:
        keys = name_keys(list(names))
        self.names = texts_of(
            [
                table_spelling(name_key(_REMARK.sub("", name)) or key)
                for name, key in zip(names, keys, strict=True)
            ]
        )
        self.weights = rarities(self.names)
        self._index = index_of(self.names, self.weights)
        self._number_of = {key: number for number, key in reversed(list(enumerate(keys)))}
        self._matcher = Matcher(concepts())
        self._answers = [answers for _, answers in examples]
        self._example_index = index_of(
            texts_of([table_spelling(key) for key, _ in examples]), self.weights
        )
        used = [name for answers in self._answers for name in answers]
        self._uses = np.bincount(np.array(used, np.int64), minlength=len(keys))
        self._commonest = np.argsort(-self._uses, kind="stable")[: _COMMONEST * bool(used)].tolist()

    def candidates(self, mentions: Sequence[str], own: Sequence[int] | None = None) -> Candidates:
        """In learning, `own` has the example that each mention is, which it must not find."""
        wordings, linked = [], []
        for mention in mentions:
            parts = parts_of(mention)
            whole = name_key(mention)[:LONGEST_KEY]
            wordings.append(self._wordings(whole, [] if parts == [whole] else parts))
            linked.append(self._linked([whole, *parts]))
        texts = texts_of([key for each in wordings for key, _ in each])
        bounds = bounds_of(np.array([len(each) for each in wordings], np.int64))
        queries = Queries(texts, bounds, np.array([part for each in wordings for _, part in each]))
        similar = nearest(self._index, self.weights, texts, _SIMILAR, 0.6)[0].tolist()
        wholes = texts_of([each[0][0] for each in wordings])
        inside = nearest(self._index, self.weights, wholes, _INSIDE, 0.92)[0].tolist()
        found, similarities = nearest(
            self._example_index, self.weights, texts, _NEIGHBOURS + 1, 0.55
        )
        names, rows, sizes = [], array("f"), []
        for number, each in enumerate(wordings):
            first, itself = int(bounds[number]), -1 if own is None else own[number]
            neighbours = [
                list(zip(found[query].tolist(), similarities[query].tolist(), strict=True))
                for query in range(first, first + len(each))
            ]
            votes = self._votes(neighbours, itself)
            chosen = [*votes, *linked[number], *inside[number], *self._commonest]
            for offset, (_, part) in enumerate(each):
                chosen += similar[first + offset][: _PART_SIMILAR if part else None]
            chosen = [name for name in dict.fromkeys(chosen) if name >= 0]
            names += chosen
            rows.extend(chain.from_iterable(self._evidence(chosen, votes, linked[number], itself)))
            sizes.append(len(chosen))
        evidence = np.array(rows, np.float32).reshape(len(names), WIDTH)
        return Candidates(
            queries, np.array(names, np.int64), bounds_of(np.array(sizes, np.int64)), evidence
        )

    def is_name(self, key: str) -> bool:
        return key in self._number_of

    def is_known(self, key: str) -> bool:
        """Whether the table or the linker has it as a diagnosis or an operation."""
        return self.is_name(key) or any(self._matcher.link(key, label) for label in _CODED_LABELS)

    def spelt_out(self, mention: str) -> str:
        """With each short form, such as 冠心病, as the table or the vocabulary names it."""
        if self.is_name(name_key(mention)):
            return mention
        return _WORD.sub(lambda word: self._long_form(word[0]), mention)

    def _long_form(self, mention: str) -> str:
        key = name_key(mention)
        for label in () if self.is_name(key) else _CODED_LABELS:
            link = self._matcher.link(key, label)
            if link and key in (keys := name_keys(list(link.concept.names))):
                name = next(filter(self.is_name, keys), keys[0])
                # A shorter name may say less, as 高血压 does for 高血压病3级.
                return name if len(name) > len(key) else mention
        return mention

    def is_site(self, key: str) -> bool:
        return self._matcher.link(key, "BODY") is not None

    def share_in(self, item: str, name: str) -> float:
        """How much of the item's characters, by their rarity, the name has."""
        own = set(table_spelling(formal_wording(name_key(item))))
        weights = {char: float(self.weights[ord(char) % CHARACTERS]) for char in own}
        shared = own.intersection(table_spelling(name_key(name)))
        return sum(weights[char] for char in shared) / sum(weights.values()) if own else 0

    def likeness(self, key: str) -> float:
        """How much like the nearest name or example it is, from 0 to about 1."""
        texts = texts_of([wording for wording, _ in self._wordings(key[:LONGEST_KEY], [])])
        return max(
            float(nearest(index, self.weights, texts, 1, 0.6)[1].max())
            for index in (self._index, self._example_index)
        )

    def _wordings(self, whole: str, parts: list[str]) -> list[tuple[str, int]]:
        wordings = [(whole, 0), (formal_wording(whole), 0)]
        for number, part in enumerate(parts, 1):
            wordings += [(key, number) for key in dict.fromkeys([part, formal_wording(part)])]
        return [(table_spelling(key), number) for key, number in wordings]

    def _linked(self, keys: list[str]) -> set[int]:
        """The names that the linker takes a mention or a part of it for."""
        numbers: set[int] = set()
        for key in dict.fromkeys(keys):
            link = self._matcher.link(key, "TREATMENT" if key.endswith("术") else "DISEASE")
            own = map(self._number_of.get, name_keys(list(link.concept.names))) if link else ()
            numbers.update(number for number in own if number is not None)
        return numbers

    def _votes(
        self, neighbours: list[list[tuple[int, float]]], itself: int
    ) -> dict[int, list[float]]:
        """By name: the similarity of its nearest example, its share of the neighbours' votes, and
        the similarity of its nearest example to any other wording."""
        votes: dict[int, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
        others = [[pair for pair in row if pair[0] not in (-1, itself)] for row in neighbours]
        total = sum(similarity**4 for _, similarity in others[0][:_NEIGHBOURS]) + 0.02
        for example, similarity in others[0][:_NEIGHBOURS]:
            for name in self._answers[example]:
                vote = votes[name]
                vote[0] = max(vote[0], similarity)
                vote[1] += similarity**4 / total
        for row in others[1:]:
            for example, similarity in row[:_PART_NEIGHBOURS]:
                for name in self._answers[example]:
                    votes[name][2] = max(votes[name][2], similarity)
        return votes

    def _evidence(
        self, names: list[int], votes: dict[int, list[float]], linked: set[int], itself: int
    ) -> list[tuple[float, ...]]:
        own, none = self._answers[itself] if itself >= 0 else (), (0.0, 0.0, 0.0)
        rows = []
        for name, uses in zip(names, self._uses[names].tolist(), strict=True):
            uses -= name in own
            rows.append((*votes.get(name, none), name in linked, log1p(uses), uses > 0))
        return rows
