"""The training corpus, cut into pieces a sentence or two long, which shuffle and batch well."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..schema.gold import Entity, Gold
from ..util.errors import MednerError
from .corpus_files import GoldText, labels_in, marking_only, read_texts
from .rehearsal import with_base_entities

# Better places to cut come first. A full stop needs a space after it, or 38.5 would be cut.
_BREAKS = [
    re.compile(r"[。！？!?]+[”’)）]*|\.\s"),
    re.compile(r"[；;\n]"),
    re.compile(r"[，,、\s]"),
]


def make_corpus(
    path: Path | None,
    piece_length: int = 128,
    only_own_labels: bool = False,
    base: str | None = None,
) -> Callable[[Language], Iterator[Example]]:
    """`piece_length` 0 keeps texts whole. With `only_own_labels`, the corpus is silent about
    labels that never occur in it. `base` names a pipeline whose other labels are rehearsed."""

    @cache
    def texts() -> list[GoldText]:
        if path is None:
            raise MednerError("Name the corpus: --paths.train TRAIN.spacy --paths.dev DEV.spacy")
        loaded = read_texts(Path(path))
        if only_own_labels:
            loaded = marking_only(loaded, labels_in(loaded))
        return with_base_entities(loaded, base) if base else loaded

    @lru_cache(maxsize=1)
    def examples(nlp: Language) -> list[Example]:
        return [
            Example(nlp.make_doc(piece), piece_gold.to_doc(piece, nlp.vocab))
            for text, gold in texts()
            for piece, piece_gold in pieces(text, gold, piece_length or len(text))
        ]

    return lambda nlp: iter(examples(nlp))


def pieces(text: str, gold: Gold, length: int) -> Iterator[tuple[str, Gold]]:
    """Cut at the best break within `length` characters, and never inside an entity."""
    quality = np.ones(len(text) + 1, np.int8)
    for rank, pattern in reversed(list(enumerate(_BREAKS))):
        quality[[match.end() for match in pattern.finditer(text)]] = 1 + len(_BREAKS) - rank
    for entity in gold.entities:
        quality[entity.start + 1 : entity.end] = 0
    cuts = [0]
    while len(text) - cuts[-1] > length:
        reach = cuts[-1] + length
        cut = reach - int(quality[reach : cuts[-1] + length // 4 : -1].argmax())
        while not quality[cut]:
            cut += 1
        cuts.append(cut)
    for start, end in pairwise(sorted({*cuts, len(text)})):
        entities, flat = (_between(each, start, end) for each in (gold.entities, gold.flat))
        yield text[start:end], Gold(entities, flat, gold.unknown[start:end], gold.marked)


def _between(entities: list[Entity], start: int, end: int) -> list[Entity]:
    inside = entities[bisect_left(entities, (start,)) : bisect_left(entities, (end,))]
    return [Entity(entity.start - start, entity.end - start, entity.label) for entity in inside]
