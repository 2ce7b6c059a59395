"""The `medner_details` component: Docs to mentions and back."""

from datetime import date
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from spacy.tokens import Doc

from ...io.kept_sources import SourceKeeper
from ...schema.details import DETAILS
from ...schema.mentions import mentions_of
from ...schema.notes import written_on
from ...schema.roles import Role, role_of
from ...schema.structure import structure_of
from ...text.folding import fold
from .dating import read_dates
from .durations import HabitReader, read_durations
from .medicines import MedicineReader
from .mentions import Mention, Passage
from .results import ResultReader
from .sites import SiteReader
from .sizes import SizeReader
from .words import parse_words, words_of


class _Readers:
    def __init__(self, sources: tuple[str, ...]) -> None:
        words = words_of(sources)
        kinds = ResultReader, MedicineReader, SiteReader, SizeReader, HabitReader
        self._steps = [*(kind(words).read for kind in kinds), read_durations]

    def read(self, passage: Passage, day: date | None) -> None:
        for step in self._steps:
            step(passage)
        read_dates(passage, day)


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
        starts, ends, labels = mentions_of(doc, longest_first=False)
        if not labels:
            return doc
        structure = structure_of(doc)
        seen_starts, seen_ends = (
            structure.visible.from_original(a).tolist() for a in (starts, ends)
        )
        folded, roles = zip(*map(_meaning_of, labels), strict=True)
        mentions = list(map(Mention, range(len(labels)), seen_starts, seen_ends, folded, roles))
        _readers_of(self.sources).read(Passage(structure, mentions, seen_starts), written_on(doc))
        records = [mention.details for mention in mentions]
        DETAILS.replace(doc, zip(starts.tolist(), ends.tolist(), labels, records, strict=True))
        return doc


@lru_cache(maxsize=1024)
def _meaning_of(label: str) -> tuple[str, Role | None]:
    return fold(label), role_of(label)
