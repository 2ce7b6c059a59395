"""A tagged Doc's entities as a table, for files, the server and Spark alike."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from spacy.language import Language
from spacy.tokens import Doc

from ..text.columns import characters_in
from ..util.errors import MednerError
from .attributes import DECLARED, Field, SpanAttributes
from .gold import SPANS_KEY, Entity, entities_of
from .places import CONTEXT

# A column for each field, by its name. Columns are quicker than rows to build and to write.
Findings: TypeAlias = dict[str, Sequence]

# Where several fit, the first wins.
ASSERTIONS = ("negated", "hypothetical", "uncertain", "family", "allergy", "historical", "present")

MENTION = (
    Field("text", str, "The mention, as the text has it."),
    Field("label", str, "Its type, such as SYMPTOM."),
    Field("start", int, "Its offset in code points, so that an emoji counts as one."),
    Field("end", int, "The offset after its last code point."),
)
CONFIDENCE = SpanAttributes(
    confidence=Field(
        "confidence",
        float,
        "The probability of exactly this span and label. Null without ner_crf.",
        decimals=6,
    )
)
ASSERTION = SpanAttributes(
    assertion=Field(
        "assertion", str, f"One of {', '.join(ASSERTIONS)}. Null without medner_assertion."
    ),
    assertion_cue=Field("cue", str, "The words that decided the assertion, such as 否认."),
)
RELATIVE = "relative"
ABOUT = SpanAttributes(
    about=Field("about", str, "`relative` if it is said of another person, even in a denial.")
)


class FindingSchema:
    """The fields of a finding. Every output has the mention, its confidence and its assertion."""

    def __init__(self, added: Iterable[SpanAttributes] = ()) -> None:
        self._attributes = list(dict.fromkeys([CONFIDENCE, ASSERTION, *added]))
        self.fields = [*MENTION, *(field for each in self._attributes for field in each.fields)]
        self.names = [field.name for field in self.fields]

    @classmethod
    def of(cls, nlp: Language, *, context: bool = False) -> "FindingSchema":
        """With the fields that the pipeline's components add, in their order.

        `context` adds each finding's sentence, which copies patient text into the output.
        """
        assigned = [name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).assigns]
        # What a pipe adds may also depend on its data, as a dictionary's codes do.
        assigned += [name for _, pipe in nlp.pipeline for name in getattr(pipe, "also_assigns", ())]
        added = [DECLARED[name] for name in assigned if name in DECLARED]
        return cls([*added, CONTEXT] if context else added)

    def columns(self, doc: Doc, text: str) -> Findings:
        """Flat and nested entities in text order. `text` is the Doc's, which is slow to rebuild."""
        if characters_in(doc) != len(text):
            raise MednerError(
                "The model's tokenizer changes the text, so its offsets would not fit."
            )
        # `doc.ents` is quicker than `doc.to_array` here, most of all on short texts.
        entities = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
        if SPANS_KEY in doc.spans:
            entities = sorted({*entities, *entities_of(doc.spans[SPANS_KEY])})
        if not entities:
            return dict.fromkeys(self.names, ())
        starts, ends, labels = zip(*entities, strict=True)
        mentions = [text[start:end] for start, end, _ in entities]
        columns: list[Sequence] = [mentions, labels, starts, ends]
        for attributes in self._attributes:
            columns += attributes.read(doc, entities)
        return dict(zip(self.names, columns, strict=True))

    def rows(self, doc: Doc, text: str) -> list[dict[str, Any]]:
        rows = zip(*self.columns(doc, text).values(), strict=True)
        return [dict(zip(self.names, row, strict=True)) for row in rows]


def entities_in(findings: Findings) -> list[Entity]:
    return list(map(Entity, findings["start"], findings["end"], findings["label"]))
