"""One temperature that makes an entity's confidence match how often it is right."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language

from ..annotation import Gold
from ..component.decoding import Found
from ..component.pipe import CRFEntityRecognizer, minibatches
from ..evaluation.matching import judged

TEMPERATURES = np.geomspace(0.5, 4.0, 43)
# Holds the temperature where it was when there are only a few entities to judge by.
PRIOR_STRENGTH = 5.0
# A single number needs no more text than this.
ENOUGH_CHARACTERS = 100_000


def calibrate(nlp: Language, pipe: CRFEntityRecognizer, texts: Sequence[tuple[str, Gold]]) -> float:
    """Set and return the temperature with the least log loss on whether entities are right."""
    total = np.cumsum([len(text) for text, _ in texts])
    texts = texts[: int(total.searchsorted(ENOUGH_CHARACTERS)) + 1]
    later = nlp.pipe_names[nlp.pipe_names.index(pipe.name) :]
    golds = (gold for _, gold in texts)
    earlier = pipe.cfg["temperature"]
    losses = PRIOR_STRENGTH * np.log(TEMPERATURES / earlier) ** 2
    for docs in minibatches(nlp.pipe((text for text, _ in texts), disable=later), len(texts)):
        decoder = pipe.decode(docs)
        targets = np.array(
            [
                float(target)
                for found in decoder.entities(earlier)
                for target in _targets(found, next(golds), keep_unjudged=earlier != 1)
            ]
        )
        for i, temperature in enumerate(TEMPERATURES.tolist()):
            by_doc = decoder.entities(temperature)
            p = np.clip([each.confidence for found in by_doc for each in found], 1e-4, 1 - 1e-4)
            losses[i] -= np.nansum(targets * np.log(p) + (1 - targets) * np.log(1 - p))
    pipe.cfg["temperature"] = round(float(TEMPERATURES[losses.argmin()]), 3)
    return pipe.cfg["temperature"]


def _targets(found: list[Found], gold: Gold, *, keep_unjudged: bool) -> list[float]:
    """1 if right and 0 if wrong. An entity that the gold cannot judge is left out as NaN, unless
    the model was calibrated before fine-tuning: then it should keep the confidence that it has."""
    verdicts = dict(judged([each.entity for each in found], gold))
    return [
        verdicts.get(each.entity, each.confidence if keep_unjudged else np.nan) for each in found
    ]
