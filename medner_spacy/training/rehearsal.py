"""Keeping a base model's labels alive on new data that does not mark them.

The base model tags the new texts around their gold entities, and its reading of the unmarked
labels becomes gold too. Merely permitting those labels would let them fade, since nothing would
reward them. It also tags the sample corpus's texts, which stand in for the data it learned from.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from ..annotation import Gold, all_entities, entities_of
from ..factories import crf_pipes
from ..files import shipped
from ..loading import load_pipeline

Annotated = tuple[str, Gold]
# A few new lines are repeated, at most this often, so that the sample texts do not drown them.
MOST_REPEATS = 100


def with_base_entities(texts: list[Annotated], base: str) -> list[Annotated]:
    nlp = load_pipeline(base)
    for pipe in crf_pipes(nlp):
        pipe.threshold = 0.0
    old_labels = frozenset(label for pipe in crf_pipes(nlp) for label in pipe.labels)
    completed = list(_completed(nlp, texts, old_labels))
    # The new data has the last word on the labels that it marks.
    unmarked_labels = old_labels.difference(*(gold.marked or () for _, gold in texts))
    if not unmarked_labels:
        return completed
    samples = [record["text"] for record in srsly.read_jsonl(shipped("assets") / "sample.jsonl")]
    blank = [(text, Gold([], [], np.zeros(len(text), bool), frozenset())) for text in samples]
    repeats = sum(map(len, samples)) // max(1, sum(len(text) for text, _ in texts))
    repeats = max(1, min(repeats, MOST_REPEATS))
    return [*completed * repeats, *_completed(nlp, blank, unmarked_labels)]


def _completed(
    nlp: Language, texts: list[Annotated], old_labels: frozenset[str]
) -> Iterator[Annotated]:
    tagged = nlp.pipe(_with_gold_set(nlp, text, gold) for text, gold in texts)
    for (text, gold), doc in zip(texts, tagged, strict=True):
        marked = gold.marked or frozenset()
        found = {entity for entity in all_entities(doc) if entity.label in old_labels - marked}
        entities = sorted({*gold.entities, *found})
        flat = sorted({*gold.flat, *found.intersection(entities_of(doc.ents))})
        yield text, replace(gold, entities=entities, flat=flat, marked=marked | old_labels)


def _with_gold_set(nlp: Language, text: str, gold: Gold) -> Doc:
    doc = nlp.make_doc(text)
    spans = [doc.char_span(*entity, alignment_mode="expand") for entity in gold.flat]
    doc.set_ents(filter_spans(span for span in spans if span), default="missing")
    return doc


def labels_in(texts: list[Annotated]) -> frozenset[str]:
    return frozenset(entity.label for _, gold in texts for entity in gold.entities)


def marking_only(texts: list[Annotated], labels: frozenset[str]) -> list[Annotated]:
    """Take texts that do not say which labels they mark to mark `labels`."""
    return [
        (text, replace(gold, marked=labels) if gold.marked is None else gold)
        for text, gold in texts
    ]
