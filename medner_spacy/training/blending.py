"""Keeping a fine-tuned general model as close to its base as the dev set allows.

A few hundred notes pull a model toward their own kind of text, and away from every other. Weights
part of the way back keep most of the gain and lose much less.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacy.language import Language

from ..pipelines.loading import crf_pipes
from ..schema.gold import entities_of
from ..scoring.matching import strict_scores
from .corpus_files import GoldText

SHARES = (0.25, 0.5, 0.75, 1.0)
# Smaller differences in dev F1 are noise.
TOLERANCE = 0.01


def blend(base: Language, tuned: Language, dev: Sequence[GoldText]) -> float:
    """Give `tuned` the least share of its changes that scores about as well as any, and no worse
    than none, and return that share. The two must have the same labels."""
    nodes = [
        [node for pipe in crf_pipes(nlp) for node in pipe.model.walk()] for nlp in (base, tuned)
    ]
    pairs = list(zip(*nodes, strict=True))
    weights = [
        (new, key, old.get_param(key), new.get_param(key))
        for old, new in pairs
        for key in new.param_names
    ]
    lexicons = [
        (new, old.attrs["lexicon"], new.attrs["lexicon"])
        for old, new in pairs
        if "lexicon" in new.attrs
    ]

    def use(share: float) -> None:
        for node, key, before, after in weights:
            # The lexicon's table may have grown.
            mixed = after.copy()
            mixed[: len(before)] = before + share * (after[: len(before)] - before)
            node.set_param(key, mixed)
        for node, before, after in lexicons:
            node.attrs["lexicon"] = after if share > 0.5 else replace(before, names=after.names)

    def f1_with(share: float) -> float:
        use(share)
        found = [entities_of(doc.ents) for doc in tuned.pipe(text for text, _ in dev)]
        return strict_scores(zip(found, (gold for _, gold in dev), strict=True))["ents_f"]

    scores = {share: f1_with(share) for share in SHARES}
    best = max(scores.values())
    enough = max(best - TOLERANCE, min(best, f1_with(0.0)))
    chosen = next(share for share in SHARES if scores[share] >= enough)
    use(chosen)
    return chosen
