"""The `medner_linker` component."""

import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import srsly
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, IDX, LENGTH
from spacy.tokens import Doc

from ...concepts.matching import LONGEST_MENTION, Matcher
from ...concepts.names import name_keys
from ...concepts.tables import read_concepts
from ...io.headings import CHINESE
from ...schema.concepts import CONCEPT
from ...schema.gold import SPANS_KEY
from ...schema.hidden import has_hidden, visible_text
from ...schema.vocabulary import Concept, parse_vocabulary, shipped_vocabulary
from ...text.columns import covered, entity_tokens, text_of
from ...util.collector import collector_paused
from ...util.errors import MednerError, Warn

FORMAT = 1
_SAVED_FILE = "concepts.json"
_REMEMBERED = 2**16
# A standard name and a code, either of which may be missing.
Answer = tuple[str | None, str | None]


class Linker:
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
        iob, types, ids, kb_ids, offsets, lengths = doc.to_array(
            [ENT_IOB, ENT_TYPE, ENT_ID, ENT_KB_ID, IDX, LENGTH]
        ).T
        firsts, stops = entity_tokens(iob, types)
        if len(firsts):
            starts, ends = offsets[firsts].tolist(), (offsets + lengths)[stops - 1].tolist()
            identities = self._annotate(
                doc, starts, ends, types[firsts].tolist(), ids[firsts].tolist()
            )
            positions, owners = covered(firsts, stops)
            # An id that an earlier linker gave stays.
            kb_ids[positions] = np.where(kb_ids[positions], kb_ids[positions], identities[owners])
            doc.from_array([ENT_KB_ID], np.ascontiguousarray(kb_ids))
        if group := doc.spans.get(SPANS_KEY):
            rows = [(span.start_char, span.end_char, span.label, span.id) for span in group]
            for index, identity in enumerate(
                self._annotate(doc, *zip(*rows, strict=True)).tolist()
            ):
                span = group[index]
                span.kb_id = span.kb_id or identity
                group[index] = span
        return doc

    def _annotate(
        self,
        doc: Doc,
        starts: Sequence[int],
        ends: Sequence[int],
        types: Sequence[int],
        ids: Sequence[int],
    ) -> np.ndarray:
        """Returns each entity's id in the knowledge base: its code, or else its standard name."""
        strings, text = doc.vocab.strings, text_of(doc)
        labels = [strings[label] for label in types]
        bounds: Iterable = zip(starts, ends, strict=True)
        if has_hidden(doc):
            text, offsets = visible_text(doc, text)
            bounds = offsets.searchsorted(list(bounds)).tolist()
        mentions = [text[start:end] for start, end in bounds]
        answers = list(map(self.link, mentions, labels))
        earlier = zip(*CONCEPT.read(doc, zip(starts, ends, labels, strict=True)), ids, strict=True)
        for index, (concept, code, id_) in enumerate(earlier):
            if id_ and not (concept or code):
                is_name = CHINESE.search(strings[id_])
                concept, code = (strings[id_], None) if is_name else (None, strings[id_])
            if concept or code:
                answers[index] = self._completed(concept, code, labels[index], answers[index])
        CONCEPT.write(doc, starts, ends, labels, *zip(*answers, strict=True))
        return np.array(
            [strings.add(code or concept or "") for concept, code in answers], np.uint64
        )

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
