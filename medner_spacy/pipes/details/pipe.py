"""The `medner_details` component: Docs to mentions and back."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from spacy.tokens import Doc

from ...io.kept_sources import SourceKeeper
from ...schema.details import DETAILS
from ...schema.mentions import mentions_of
from ...schema.notes import written_on
from ...schema.structure import structure_of
from ...util.batching import batches_of
from ...util.collector import collector_paused
from .dating import read_dates
from .durations import HabitReader, read_durations
from .medicines import MedicineReader
from .mentions import Passage
from .results import ResultReader
from .sites import SiteReader
from .sizes import SizeReader
from .words import parse_words, words_of

# Of a batch, in tokens. Its mentions should stay in the processor's cache.
_BATCH_TOKENS = 8192


class _Readers:
    def __init__(self, sources: tuple[str, ...]) -> None:
        words = words_of(sources)
        kinds = ResultReader, MedicineReader, SiteReader, SizeReader, HabitReader
        self._steps = [*(kind(words).read for kind in kinds), read_durations, read_dates]

    def read(self, passages: list[Passage]) -> None:
        # Step by step, not note by note: a step is quicker while its patterns are in the cache.
        for step in self._steps:
            for passage in passages:
                step(passage)


_readers_of = lru_cache(maxsize=8)(_Readers)


class DetailReader(SourceKeeper):
    """Sets `span._.details` on a Doc's flat and nested entities, by the role of each label.

    It needs no other component, only entities. Relative dates count from
    `doc.user_data["written_on"]`, or from the day that the note gives.
    """

    saved_file, saved_format = "words.json", 1
    _parse, _compile = staticmethod(parse_words), staticmethod(_readers_of)

    def __init__(self, name: str) -> None:
        super().__init__(name, files(__package__).joinpath("words.toml").read_text("utf-8"))

    def add_words(self, path: str | Path) -> None:
        """Lay a TOML file over the words and units in force. A bad file changes nothing."""
        self._add(path)

    def __call__(self, doc: Doc) -> Doc:
        self._read([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches_of(stream, batch_size, _BATCH_TOKENS):
            try:
                with collector_paused():
                    self._read(docs)
            except Exception:
                # One by one, so that an error handler is given just the Doc that fails.
                yield from super().pipe(docs)
            else:
                yield from docs

    def _read(self, docs: list[Doc]) -> None:
        passages, places = [], []
        for doc in docs:
            starts, ends, labels = mentions_of(doc, longest_first=False)
            if labels and (structure := structure_of(doc)).text:
                seen_starts = structure.visible.from_original(starts).tolist()
                seen_ends = structure.visible.from_original(ends).tolist()
                passages.append(Passage(structure, seen_starts, seen_ends, labels, written_on(doc)))
                places.append((doc, starts, ends, labels))
        if passages:
            _readers_of(self.sources).read(passages)
        for passage, (doc, starts, ends, labels) in zip(passages, places, strict=True):
            records = [mention.details for mention in passage.mentions]
            DETAILS.replace(doc, zip(starts.tolist(), ends.tolist(), labels, records, strict=True))
