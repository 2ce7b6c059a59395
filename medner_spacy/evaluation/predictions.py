"""Run a pipeline over the texts of gold Docs, and keep what it found in character offsets."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..schema.gold import SPANS_KEY, Entity, Gold, all_entities, entities_of
from ..util.errors import MednerError

_WARM_UP_CHARACTERS = 500


@dataclass(frozen=True)
class TaggedText:
    """`number` counts the file's texts from 1. `flat` is the part of `predicted` in `doc.ents`."""

    number: int
    text: str
    gold: Gold
    predicted: list[Entity]
    flat: list[Entity]
    confidence: dict[Entity, float]


def tag_texts(nlp: Language, references: Iterable[Doc]) -> tuple[list[TaggedText], float]:
    """The tagged texts, and the seconds that the pipeline itself took."""
    sources = [(doc.text, Gold.of(doc)) for doc in references]
    texts = [text for text, _ in sources]
    longest = max(texts, key=len, default="")
    if len(longest) > nlp.max_length:
        raise MednerError(
            f"Text {texts.index(longest) + 1} has {len(longest):,} characters, "
            f"and the model takes at most {nlp.max_length:,}. Split it."
        )
    nlp(longest[:_WARM_UP_CHARACTERS])

    tagged = []
    seconds = 0.0
    docs = iter(nlp.pipe(texts))
    for number, (text, gold) in enumerate(sources, start=1):
        started = time.perf_counter()
        doc = next(docs)
        seconds += time.perf_counter() - started
        if doc.text != text:
            raise MednerError(f"The model's tokenizer changes text {number}, so offsets differ.")
        found, flat = all_entities(doc), entities_of(doc.ents)
        tagged.append(TaggedText(number, text, gold.settled(found), found, flat, _confidences(doc)))
    return tagged, seconds


def _confidences(doc: Doc) -> dict[Entity, float]:
    if not Span.has_extension("confidence"):
        return {}
    spans = [*doc.ents, *doc.spans.get(SPANS_KEY, [])]
    return {
        entity: float(confidence)
        for entity, span in zip(entities_of(spans), spans, strict=True)
        if (confidence := span._.confidence) is not None
    }
