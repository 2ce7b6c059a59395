"""What the two spaCy pipelines share."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy

from medner_spacy.schema.gold import Entity, entities_of

from . import Curve, Tagger


def curve_logger(curve: Curve) -> dict[str, str]:
    """The config of a training logger that fills `curve`."""

    def step(info: dict[str, Any] | None) -> None:
        if info:
            curve.append((time.process_time(), info["other_scores"]["ents_f"]))
            print(f"step {info['step']}: dev F1 {100 * curve[-1][1]:.2f}", flush=True)

    spacy.registry.loggers.register("Curve", func=lambda: lambda *_: (step, lambda: None))
    return {"@loggers": "Curve"}


def load(folder: Path) -> Tagger:
    nlp = spacy.load(folder / "model-best")

    def tag(texts: list[str]) -> Callable[[], list[list[Entity]]]:
        docs = list(nlp.pipe(texts)) if len(texts) > 1 else [nlp(*texts)]
        return lambda: [entities_of(doc.ents) for doc in docs]

    return tag
