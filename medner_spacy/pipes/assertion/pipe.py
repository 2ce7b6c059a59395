"""The `medner_assertion` component: Docs to arrays and back, and saving its rules."""

from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
import srsly
from spacy.tokens import Doc

from ...io.decoding import read_text
from ...schema.findings import ASSERTION, ASSERTIONS
from ...schema.gold import SPANS_KEY
from ...schema.notes import COLUMN
from ...schema.roles import role_of
from ...text.columns import entity_columns, text_of
from ...text.folding import fold
from ...util.errors import MednerError
from .rules import KIND_OF_ROLE, KINDS, combine, parse_rules
from .scopes import assess
from .tables import Cues, Meanings, WordTable, compile_tables

FORMAT = 1
_SAVED_FILE = "rules.json"
_ASSERTIONS = np.array(ASSERTIONS, dtype=object)


class _Compiled:
    def __init__(self, sources: tuple[str, ...]) -> None:
        book = combine([parse_rules(source, "rules") for source in sources])
        self.tables: tuple[WordTable, Meanings, Cues] = compile_tables(book)
        self._kinds = book.kinds
        self.kind_of = lru_cache(maxsize=1024)(self._kind_of)

    def _kind_of(self, label: str) -> int:
        kind = self._kinds.get(fold(label)) or KIND_OF_ROLE.get(role_of(label), "unknown")
        return KINDS.index(kind)


_compile = lru_cache(maxsize=8)(_Compiled)


class AssertionDetector:
    """Sets `span._.assertion` and `span._.assertion_cue` on a Doc's flat and nested entities."""

    def __init__(self, name: str) -> None:
        self.name = name
        # The text of each rules file in force. Compiling waits, since loading replaces them.
        self._sources: tuple[str, ...] = (
            files(__package__).joinpath("rules.toml").read_text("utf-8"),
        )

    def add_rules(self, path: str | Path) -> None:
        """Lay a TOML file over the rules in force. A bad file changes nothing."""
        try:
            source = read_text(Path(path))
        except OSError as error:
            raise MednerError(f"{path}: {error.strerror}.") from None
        parse_rules(source, str(path))
        self._use((*self._sources, source), str(path))

    def _use(self, sources: tuple[str, ...], name: str) -> None:
        try:
            _compile(sources)
        except MednerError as error:
            raise MednerError(f"{name}: {error}") from None
        self._sources = sources

    def __call__(self, doc: Doc) -> Doc:
        starts, ends, hashes = _mentions(doc)
        if not len(starts):
            return doc
        rules = _compile(self._sources)
        labels = [doc.vocab.strings[label] for label in hashes.tolist()]
        kinds = np.array([rules.kind_of(label) for label in labels])
        # A spreadsheet's column, such as 家族史, is read as the heading of its text.
        heading = f"{doc.user_data[COLUMN]}：" if COLUMN in doc.user_data else ""
        text = heading + text_of(doc)
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        verdicts = assess(points, starts + len(heading), ends + len(heading), kinds, *rules.tables)
        # A heading's cue may end with its line break.
        cues = [
            text[start:end].rstrip() if end else None
            for start, end in zip(*verdicts[1:].tolist(), strict=True)
        ]
        assertions = _ASSERTIONS[verdicts[0]].tolist()
        ASSERTION.write(doc, starts.tolist(), ends.tolist(), labels, assertions, cues)
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.json_dumps({"format": FORMAT, "sources": self._sources}).encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.json_loads(bytes_data)
        if saved["format"] > FORMAT:
            raise MednerError(f"{self.name} was saved by a newer medner-spacy. Upgrade to use it.")
        self._use(tuple(saved["sources"]), self.name)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _SAVED_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, _SAVED_FILE).read_bytes())


def _mentions(doc: Doc) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets and label hashes of flat and nested entities, by start and longest first."""
    flat = entity_columns(doc)
    if not doc.spans.get(SPANS_KEY):
        return flat
    rows = {(span.start_char, span.end_char, span.label) for span in doc.spans[SPANS_KEY] if span}
    rows.update(zip(*(column.tolist() for column in flat), strict=True))
    table = np.array(sorted(rows, key=lambda row: (row[0], -row[1], row[2])), np.uint64)
    starts, ends, labels = table.reshape(-1, 3).T
    return starts.astype(np.int64), ends.astype(np.int64), labels
