"""The `medner_linker` component."""

import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import srsly
from spacy.attrs import ENT_KB_ID
from spacy.tokens import Doc, Span

from ...concepts.matching import LONGEST_MENTION, Matcher
from ...concepts.names import name_keys
from ...concepts.tables import read_concepts
from ...io.headings import CHINESE
from ...schema.concepts import CONCEPT
from ...schema.gold import SPANS_KEY
from ...schema.hidden import has_hidden, visible_text
from ...schema.vocabulary import Concept, parse_vocabulary, shipped_vocabulary
from ...text.columns import text_of
from ...util.batched_pipe import BatchedPipe
from ...util.collector import collector_paused
from ...util.errors import MednerError, Warn

FORMAT = 1
_SAVED_FILE = "concepts.json"
_REMEMBERED = 2**16
# A standard name and a code, either of which may be missing.
Answer = tuple[str | None, str | None]


class Linker(BatchedPipe):
    """Gives each entity its standard name and code, or none where it is not sure.

    It sets `span._.concept`, `span._.code` and `span.kb_id_`, on flat and nested entities. What a
    dictionary or a ruler's id says comes first, then the tables of `add_table`, and then the
    shipped vocabulary. docs/concepts.md describes it.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._use(shipped_vocabulary(), [])

    def _use(self, vocabulary: str, own: list[Concept]) -> None:
        self._vocabulary, self.own_concepts = vocabulary, own
        # Building it waits, since loading replaces the tables.
        self._matcher: Matcher | None = None
        self._answers: dict[tuple[str, str], Answer] = {}

    def add_table(
        self, path: str | Path, encoding: str | None = None, warn: Warn = warnings.warn
    ) -> None:
        """Lay a table of names and codes over those in force. A bad file changes nothing."""
        self._use(self._vocabulary, read_concepts(Path(path), encoding, warn) + self.own_concepts)

    @property
    def matcher(self) -> Matcher:
        if self._matcher is None:
            with collector_paused():
                self._matcher = Matcher(
                    _laid_over(self.own_concepts, parse_vocabulary(self._vocabulary))
                )
        return self._matcher

    def link(self, mention: str, label: str) -> Answer:
        answer = self._answers.get((mention, label))
        if answer is None:
            link = self.matcher.link(mention, label)
            answer = (link.concept.name, link.code or None) if link else (None, None)
            if len(self._answers) >= _REMEMBERED:
                self._answers.clear()
            if len(mention) <= LONGEST_MENTION:
                self._answers[mention, label] = answer
        return answer

    def __call__(self, doc: Doc) -> Doc:
        # An id that an earlier linker gave stays.
        if flat := doc.ents:
            kb_ids = doc.to_array(ENT_KB_ID)
            for span, identity in zip(flat, self._annotate(doc, flat), strict=True):
                if identity and not span.kb_id:
                    kb_ids[span.start : span.end] = identity
            doc.from_array([ENT_KB_ID], kb_ids)
        if SPANS_KEY in doc.spans and (group := doc.spans[SPANS_KEY]):
            nested = list(group)
            for index, identity in enumerate(self._annotate(doc, nested)):
                nested[index].kb_id = nested[index].kb_id or identity
                group[index] = nested[index]
        return doc

    def _annotate(self, doc: Doc, spans: Sequence[Span]) -> list[int]:
        """Returns each entity's id in the knowledge base: its code, or else its standard name."""
        entities = [(span.start_char, span.end_char, span.label_) for span in spans]
        text, seen = text_of(doc), entities
        if has_hidden(doc):
            text, offsets = visible_text(doc, text)
            bounds = offsets.searchsorted([entity[:2] for entity in entities]).tolist()
            seen = [(*edges, entity[2]) for edges, entity in zip(bounds, entities, strict=True)]
        answers = [self.link(text[start:end], label) for start, end, label in seen]
        earlier = zip(spans, *CONCEPT.read(doc, entities), strict=True)
        for index, (span, concept, code) in enumerate(earlier):
            if span.id and not (concept or code):
                concept, code = (span.id_, None) if CHINESE.search(span.id_) else (None, span.id_)
            if concept or code:
                answers[index] = self._completed(concept, code, span.label_, answers[index])
        CONCEPT.write(doc, *zip(*entities, strict=True), *zip(*answers, strict=True))
        hash_of = doc.vocab.strings.add
        return [hash_of(code or concept or "") for concept, code in answers]

    def _completed(self, concept: str | None, code: str | None, label: str, own: Answer) -> Answer:
        """What the user gave stands, and only the missing half is filled in."""
        if concept is None:
            return own[0], code
        named, its_code = self.link(concept, label)
        return concept, code or (its_code if named == concept else None)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        saved = {"format": FORMAT, "vocabulary": self._vocabulary, "own": self.own_concepts}
        return json.dumps(saved, ensure_ascii=False).encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.json_loads(bytes_data)
        if saved["format"] > FORMAT:
            raise MednerError(f"{self.name} was saved by a newer medner-spacy. Upgrade to use it.")
        own = [
            Concept(name, label, tuple(names), *rest) for name, label, names, *rest in saved["own"]
        ]
        self._use(saved["vocabulary"], own)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _SAVED_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, _SAVED_FILE).read_bytes())


def _laid_over(own: list[Concept], shipped: Sequence[Concept]) -> list[Concept]:
    """A shipped concept that the user's table also names takes that name and code, so that its
    synonyms lead there too."""
    if not own:
        return list(shipped)
    # Of rows with one name, the longest code is the one to use.
    own = sorted(own, key=lambda concept: -len(concept.code))
    by_key = {key: c for c in reversed(own) for key in name_keys(list(c.names))}
    merged = []
    for concept in shipped:
        rows = (by_key.get(key) for key in name_keys(list(concept.names)))
        row = next((row for row in rows if row and row.label in ("", concept.label)), None)
        merged.append(
            concept._replace(name=row.name, code=row.code or concept.code, synonyms=concept.names)
            if row
            else concept
        )
    return own + merged
