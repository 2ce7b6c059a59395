"""Keeping a base model's labels alive on new data that does not mark them.

The base model tags the new texts around their gold entities, and its reading of the unmarked
labels becomes gold too. Merely permitting those labels would let them fade, since nothing would
reward them.
"""

from dataclasses import replace

from spacy.tokens import Doc
from spacy.util import filter_spans

from ..annotation import Gold, all_entities, entities_of
from ..component.pipe import crf_pipes
from ..loading import load_pipeline


def with_base_entities(texts: list[tuple[str, Gold]], base: str) -> list[tuple[str, Gold]]:
    nlp = load_pipeline(base)
    for pipe in crf_pipes(nlp):
        pipe.threshold = 0.0
    old_labels = {label for pipe in crf_pipes(nlp) for label in pipe.labels}
    texts = marking_only(texts, labels_in(texts))

    def seeded(text: str, gold: Gold) -> Doc:
        doc = nlp.make_doc(text)
        spans = [doc.char_span(*entity, alignment_mode="expand") for entity in gold.flat]
        doc.set_ents(filter_spans(span for span in spans if span), default="missing")
        return doc

    completed = []
    for (text, gold), doc in zip(texts, nlp.pipe(seeded(*pair) for pair in texts), strict=True):
        marked = gold.marked or frozenset()
        found = [entity for entity in all_entities(doc) if entity.label in old_labels - marked]
        flat = {*gold.flat, *set(found).intersection(entities_of(doc.ents))}
        entities = sorted({*gold.entities, *found})
        completed.append(
            (text, replace(gold, entities=entities, flat=sorted(flat), marked=marked | old_labels))
        )
    return completed


def labels_in(texts: list[tuple[str, Gold]]) -> frozenset[str]:
    return frozenset(entity.label for _, gold in texts for entity in gold.entities)


def marking_only(texts: list[tuple[str, Gold]], labels: frozenset[str]) -> list[tuple[str, Gold]]:
    """Take texts that do not say which labels they mark to mark `labels`."""
    return [
        (text, replace(gold, marked=labels) if gold.marked is None else gold)
        for text, gold in texts
    ]
