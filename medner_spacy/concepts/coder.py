"""Coding what doctors typed against a table of codes, with or without earlier examples."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from spacy.util import minibatch

from .examples import Example, examples_of, mention_key
from .lists import ListReader
from .names import name_key, name_keys
from .ranking import Evidence, Ranker, chances, chances_by_rule, learned_ranker
from .retrieval import Retriever

# Fewer examples than this vote for their neighbours, but teach the ranker nothing.
LEAST_EXAMPLES = 200
# The ranker learns from so many at most, and the rest still vote.
MOST_LEARNED = 12_000
# Beside the best name, any other that is this likely is given too.
THRESHOLD = 0.45
_CATEGORY_LENGTH = 3
_BATCH = 512
# A name stands for an item of a list if it has this share of the item.
LEAST_SHARE = 0.3
_OF_OPERATIONS = re.compile("[+＋]|术(?![后前])")
_JOINS_TWO = re.compile("(?<!不)伴|[和及与]")


class CodedName(NamedTuple):
    name: str
    code: str


class Answer(NamedTuple):
    term: CodedName
    confidence: float
    is_chosen: bool


class Coder:
    def __init__(
        self, terms: Sequence[CodedName], examples: Sequence[Example], ranker: Ranker | None = None
    ) -> None:
        self.terms, self.examples, self.ranker = terms, examples, ranker
        keyed = [(mention_key(example.mention), example.names) for example in examples]
        names = [term.name for term in terms]
        self._retriever = Retriever(names, keyed)
        self._lists = ListReader(names, self._retriever)
        self._coded_before = {
            key: example for (key, _), example in zip(keyed, examples, strict=True)
        }
        beginnings = [term.code[:_CATEGORY_LENGTH] or term.name[:20] for term in terms]
        self._categories = np.unique(beginnings, return_inverse=True)[1]

    @classmethod
    def learn(cls, table: Sequence[CodedName], pairs: Sequence[tuple[str, list[str]]]) -> "Coder":
        """A name that the `pairs` use and the table lacks is added, with no code."""
        by_key: dict[str, CodedName] = {}
        for key, term in zip(name_keys([term.name for term in table]), table, strict=True):
            # Of rows with one name, the longest code is the one to use.
            if key not in by_key or len(term.code) > len(by_key[key].code):
                by_key[key] = term
        for _, names in pairs:
            for name in names:
                by_key.setdefault(name_key(name), CodedName(name, ""))
        examples = examples_of(pairs, {key: number for number, key in enumerate(by_key)})
        coder = cls(list(by_key.values()), examples)
        if len(examples) >= LEAST_EXAMPLES:
            coder.ranker = coder._learned()
        return coder

    def _learned(self) -> Ranker:
        own = np.random.default_rng(0).permutation(len(self.examples))[:MOST_LEARNED].tolist()
        examples = [self.examples[number] for number in own]
        evidence = self._evidence([example.mention for example in examples], own)
        by_mention = np.split(evidence.candidates.names, evidence.candidates.bounds[1:-1])
        targets = [
            np.isin(names, each.names) for names, each in zip(by_mention, examples, strict=True)
        ]
        return learned_ranker(evidence, np.concatenate(targets).astype(np.float32))

    def _evidence(self, mentions: Sequence[str], own: Sequence[int] | None = None) -> Evidence:
        return Evidence(
            self._retriever, self._categories, self._retriever.candidates(mentions, own)
        )

    def code(self, cells: Sequence[str], top: int = 0) -> list[list[Answer]]:
        """For each cell the chosen names of each item that it lists, then others up to `top`."""
        listed = [
            [cell] if mention_key(cell) in self._coded_before else self._lists.items(cell)
            for cell in cells
        ]
        # Two operations may have one name, which only the whole cell finds.
        operations = {cell for cell in cells if _OF_OPERATIONS.search(cell)}
        mentions = list(dict.fromkeys(chain(*listed, sorted(operations))))
        answers: dict[str, list[Answer]] = {}
        for batch in minibatch(mentions, _BATCH):
            answers.update(zip(batch, self._code_mentions(batch, top), strict=True))
        coded = []
        for cell, items in zip(cells, listed, strict=True):
            by_item = {item: answers[item] for item in items}
            if cell in operations:
                by_item |= self._joined(by_item, answers[cell])
            coded.append(_in_one_list(list(by_item.values()), top))
        return coded

    def _joined(
        self, by_item: dict[str, list[Answer]], whole: list[Answer]
    ) -> dict[str, list[Answer]]:
        """New answers for the items that one name joins, as 大隐静脉高位结扎和剥脱术 does."""
        chosen = {answer.term: answer for answer in whole if answer.is_chosen}
        joined = {}
        for (name, _), answer in chosen.items():
            held = [item for item in by_item if self._retriever.share_in(item, name) >= LEAST_SHARE]
            if len(held) < 2 or not _JOINS_TWO.search(name):
                continue
            # What is itself a name, or has one that the whole cell has too, keeps its row.
            for item in held:
                if not self._retriever.is_name(name_key(item)):
                    own = [a for a in by_item[item] if a.term in chosen or not a.is_chosen]
                    joined[item] = [answer, *own]
        return joined

    def _code_mentions(self, mentions: Sequence[str], top: int) -> list[list[Answer]]:
        # Fixed weights go by shared characters, and a short form has too few of its name's.
        wordings = mentions if self.ranker else list(map(self._retriever.spelt_out, mentions))
        evidence = self._evidence(wordings)
        names, bounds = evidence.candidates.names, evidence.candidates.bounds
        if not len(names):
            return [[] for _ in mentions]
        found = chances(self.ranker, evidence) if self.ranker else chances_by_rule(evidence)
        # A name that shares nothing with the mention is no answer, unless examples say so.
        found[evidence.is_groundless()] = 0
        return [
            self._answers(mention, names[first:stop], found[first:stop], top)
            for mention, (first, stop) in zip(mentions, pairwise(bounds), strict=True)
        ]

    def _answers(
        self, mention: str, names: np.ndarray, found: np.ndarray, top: int
    ) -> list[Answer]:
        order = np.argsort(-found, kind="stable")[: np.count_nonzero(found)]
        ranked = dict(zip(names[order].tolist(), found[order].tolist(), strict=True))
        if earlier := self._coded_before.get(mention_key(mention)):
            rest = {
                name: min(chance, 1 - earlier.confidence)
                for name, chance in ranked.items()
                if name not in earlier.names
            }
            ranked, count = (
                dict.fromkeys(earlier.names, earlier.confidence) | rest,
                len(earlier.names),
            )
        else:
            count = max(1, int((found >= THRESHOLD).sum()))
        shown = list(ranked.items())[: max(count, top)]
        return [
            Answer(self.terms[name], chance, rank < count)
            for rank, (name, chance) in enumerate(shown)
        ]


def _in_one_list(by_item: list[list[Answer]], top: int) -> list[Answer]:
    """Each name once: the chosen in the items' order, then the likeliest others up to `top`."""
    distinct: dict[CodedName, Answer] = {}
    for answer in chain(*by_item):
        if answer.is_chosen:
            distinct.setdefault(answer.term, answer)
    for answer in sorted(chain(*by_item), key=lambda answer: -answer.confidence):
        if len(distinct) < top:
            distinct.setdefault(answer.term, answer)
    return list(distinct.values())
