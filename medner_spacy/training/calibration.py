"""One temperature that makes an entity's confidence match how often it is right."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language

from ..annotation import Gold
from ..component.pipe import CRFEntityRecognizer, minibatches
from ..evaluation.matching import judged

TEMPERATURES = np.geomspace(0.5, 4.0, 43)
# Holds the temperature near 1 when there are only a few entities to judge by.
PRIOR_STRENGTH = 5.0
# A single number needs no more text than this.
ENOUGH_CHARACTERS = 100_000


def calibrate(nlp: Language, pipe: CRFEntityRecognizer, texts: Sequence[tuple[str, Gold]]) -> float:
    """Set and return the temperature with the least log loss on whether entities are right."""
    total = np.cumsum([len(text) for text, _ in texts])
    texts = texts[: int(total.searchsorted(ENOUGH_CHARACTERS)) + 1]
    later = nlp.pipe_names[nlp.pipe_names.index(pipe.name) :]
    golds = (gold for _, gold in texts)
    losses = PRIOR_STRENGTH * np.log(TEMPERATURES) ** 2
    for docs in minibatches(nlp.pipe((text for text, _ in texts), disable=later), len(texts)):
        decoder = pipe.decode(docs)
        verdicts = [
            dict(judged([each.entity for each in found], next(golds)))
            for found in decoder.entities(1.0)
        ]
        for i, temperature in enumerate(TEMPERATURES.tolist()):
            fits = [
                each.confidence if verdict[each.entity] else 1 - each.confidence
                for found, verdict in zip(decoder.entities(temperature), verdicts, strict=True)
                for each in found
                if each.entity in verdict
            ]
            losses[i] -= np.log(np.maximum(fits, 1e-4)).sum()
    pipe.cfg["temperature"] = round(float(TEMPERATURES[losses.argmin()]), 3)
    return pipe.cfg["temperature"]
