"""One temperature that makes an entity's confidence match how often it is right."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from spacy.language import Language

from ..pipes.ner_crf.decoding import Found
from ..pipes.ner_crf.pipe import CRFEntityRecognizer
from ..schema.gold import Entity, Gold
from ..scoring.matching import judged

TEMPERATURES = np.geomspace(0.5, 4.0, 301).round(3).tolist()
# Holds the temperature where it was when there are only a few entities to judge by.
PRIOR_STRENGTH = 5.0
# A single number needs no more text than this.
ENOUGH_CHARACTERS = 200_000


def calibrate(nlp: Language, pipe: CRFEntityRecognizer, texts: Sequence[tuple[str, Gold]]) -> float:
    """Set and return the temperature, by the log loss on whether entities are right.

    It is the highest whose loss is within one standard error of the least. Dev texts come from
    the training batch and chose the checkpoint, so new notes are harder more often than easier.
    """
    total = np.cumsum([len(text) for text, _ in texts])
    texts = texts[: int(total.searchsorted(ENOUGH_CHARACTERS)) + 1]
    later = nlp.pipe_names[nlp.pipe_names.index(pipe.name) :]
    decoder = pipe.decode(list(nlp.pipe((text for text, _ in texts), disable=later)))
    earlier = pipe.cfg["temperature"]
    found = decoder.entities(earlier)
    targets = _targets(found, [gold for _, gold in texts], keep_unjudged=earlier != 1)
    owners = found.tokens.bounds.searchsorted(found.entities.firsts, "right") - 1

    @cache
    def loss_by_text(index: int) -> np.ndarray:
        temperature = TEMPERATURES[index]
        p = decoder.entities(temperature).entities.values.clip(1e-4, 1 - 1e-4)
        losses = np.nan_to_num(-targets * np.log(p) - (1 - targets) * np.log(1 - p))
        prior = PRIOR_STRENGTH * np.log(temperature / earlier) ** 2
        return np.bincount(owners, losses, len(texts)) + prior / len(texts)

    def next_is_worse(index: int) -> bool:
        return bool(loss_by_text(index + 1).sum() > loss_by_text(index).sum())

    def next_is_clearly_worse(index: int) -> bool:
        excess = loss_by_text(index + 1) - loss_by_text(best)
        return bool(excess.sum() > excess.std() * np.sqrt(len(texts)))

    best = _first(next_is_worse, 0)
    pipe.cfg["temperature"] = TEMPERATURES[_first(next_is_clearly_worse, best)]
    return pipe.cfg["temperature"]


def _first(holds: Callable[[int], bool], start: int) -> int:
    return bisect_left(range(len(TEMPERATURES) - 1), True, lo=start, key=holds)


def _targets(found: Found, golds: list[Gold], *, keep_unjudged: bool) -> np.ndarray:
    """1 if right and 0 if wrong. An entity that the gold cannot judge is left out as NaN, unless
    the model was calibrated before fine-tuning: then it should keep the confidence that it has."""
    entities = list(map(Entity, *found.offsets()))
    targets = found.entities.values.copy() if keep_unjudged else np.full(len(entities), np.nan)
    for own, gold in zip(found.by_doc(), golds, strict=True):
        verdicts = dict(judged(entities[own], gold.settled(entities[own])))
        targets[own] = list(map(verdicts.get, entities[own], targets[own]))
    return targets
