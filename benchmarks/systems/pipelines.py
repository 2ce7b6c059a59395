"""What the two spaCy pipelines share."""

from collections.abc import Callable
from pathlib import Path

import spacy
from spacy.language import Language

from medner_spacy.schema.gold import Entity, entities_of

from . import Tagger


def load(folder: Path) -> Tagger:
    return tagger_of(spacy.load(folder / "model-best"))


def tagger_of(nlp: Language) -> Tagger:
    def tag(texts: list[str]) -> Callable[[], list[list[Entity]]]:
        docs = list(nlp.pipe(texts)) if len(texts) > 1 else [nlp(*texts)]
        return lambda: [entities_of(doc.ents) for doc in docs]

    return tag
