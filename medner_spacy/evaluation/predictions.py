"""Run a pipeline over the texts of gold Docs, and keep what it found in character offsets."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..io.cells import as_text
from ..io.tagged_columns import RECORD
from ..pages.captions import is_id_column
from ..schema.gold import SPANS_KEY, Entity, Gold, all_entities, entities_of
from ..util.errors import MednerError

_WARM_UP_CHARACTERS = 500


@dataclass(frozen=True)
class TaggedText:
    """`number` counts the file's texts from 1. `flat` is the part of `predicted` in `doc.ents`.

    `gold` has its coarse labels settled by the predictions, and `annotated` has them as given.
    """

    number: int
    text: str
    gold: Gold
    predicted: list[Entity]
    flat: list[Entity]
    confidence: dict[Entity, float]
    annotated: Sequence[Entity] = ()
    record_id: str = ""


def tag_texts(nlp: Language, references: Iterable[Doc]) -> tuple[list[TaggedText], float]:
    """The tagged texts, and the seconds that the pipeline itself took."""
    sources = [(doc.text, Gold.of(doc), _record_id(doc)) for doc in references]
    texts = [text for text, _, _ in sources]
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
    for number, (text, gold, record_id) in enumerate(sources, start=1):
        started = time.perf_counter()
        doc = next(docs)
        seconds += time.perf_counter() - started
        if doc.text != text:
            raise MednerError(f"The model's tokenizer changes text {number}, so offsets differ.")
        found, flat = all_entities(doc), entities_of(doc.ents)
        settled, confidences = gold.settled(found), _confidences(doc)
        tagged.append(
            TaggedText(number, text, settled, found, flat, confidences, gold.entities, record_id)
        )
    return tagged, seconds


def _record_id(doc: Doc) -> str:
    """An id that a program, `medner tag` or `medner convert` kept; failing that, the patient's."""
    kept = doc.spans[SPANS_KEY].attrs if SPANS_KEY in doc.spans else {}
    for cells in (doc.user_data, doc.user_data.get(RECORD), kept):
        for name, value in cells.items() if isinstance(cells, Mapping) else ():
            if isinstance(name, str) and is_id_column(name) and as_text(value):
                return as_text(value)
    return ""


def _confidences(doc: Doc) -> dict[Entity, float]:
    if not Span.has_extension("confidence"):
        return {}
    spans = [*doc.ents, *doc.spans.get(SPANS_KEY, [])]
    return {
        entity: float(confidence)
        for entity, span in zip(entities_of(spans), spans, strict=True)
        if (confidence := span._.confidence) is not None
    }
