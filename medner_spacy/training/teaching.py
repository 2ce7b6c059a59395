"""Trained pipelines fill in what a text's annotation leaves open."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from ..pipelines.loading import crf_pipes, load_pipeline
from ..schema.findings import CONFIDENCE
from ..schema.gold import Entity, Gold, all_entities, entities_of
from .corpus_files import GoldText

# By the teachers' mean confidence, an entity is taught above one, and left open above the other.
TAUGHT, DOUBTED = 0.5, 0.2


def load_teacher(name: str | Path) -> Language:
    nlp = load_pipeline(name)
    for pipe in crf_pipes(nlp):
        pipe.threshold = 0.0
    return nlp


def labels_known(nlp: Language) -> frozenset[str]:
    finders = [name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns]
    return frozenset(label for name in finders for label in nlp.pipe_labels.get(name, ()))


def unannotated(text: str) -> GoldText:
    return text, Gold([], [], np.zeros(len(text), bool), frozenset())


def completed(
    teachers: Sequence[Language], texts: Sequence[GoldText], labels: frozenset[str]
) -> Iterator[GoldText]:
    """The teachers tag around the gold entities. Their reading counts for those of `labels` that
    a text does not mark, which it then does."""
    streams = [nlp.pipe(_with_gold_set(nlp, texts)) for nlp in teachers]
    for (text, gold), *docs in zip(texts, *streams, strict=True):
        if gold.marked is None:
            yield text, gold
            continue
        votes: dict[Entity, float] = defaultdict(float)
        for doc in docs:
            found = [entity for entity in all_entities(doc) if entity.label in labels - gold.marked]
            (confidences,) = CONFIDENCE.read(doc, found)
            for entity, confidence in zip(found, confidences, strict=True):
                votes[entity] += (1.0 if confidence is None else confidence) / len(docs)
        taught = {entity for entity, vote in votes.items() if vote > TAUGHT}
        unknown = gold.unknown.copy()
        for start, end, _ in (e for e, vote in votes.items() if DOUBTED < vote <= TAUGHT):
            unknown[start:end] = True
        in_ents = Counter(entity for doc in docs for entity in entities_of(doc.ents))
        flat = sorted({*gold.flat, *(each for each in taught if 2 * in_ents[each] > len(docs))})
        yield text, Gold(sorted({*gold.entities, *taught}), flat, unknown, gold.marked | labels)


def _with_gold_set(nlp: Language, texts: Sequence[GoldText]) -> Iterator[Doc]:
    for text, gold in texts:
        doc = nlp.make_doc(text)
        if gold.flat:
            spans = [doc.char_span(*entity, alignment_mode="expand") for entity in gold.flat]
            doc.set_ents(filter_spans(span for span in spans if span), default="missing")
        yield doc
