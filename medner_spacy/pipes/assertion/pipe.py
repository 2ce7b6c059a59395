"""The `medner_assertion` component: Docs to arrays and back."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

from ...io.kept_sources import SourceKeeper
from ...schema.findings import ABOUT, ASSERTION
from ...schema.gold import SPANS_KEY
from ...schema.structure import reading, structure_of
from ...text.columns import IOB_BEGIN, IOB_INSIDE, characters_in, entity_columns
from ...util.compiling import kernel
from .compiled import compile_rules
from .judging import judge
from .rules import parse_rules
from .verdicts import Mentions


class AssertionDetector(SourceKeeper):
    """Sets `span._.assertion`, `assertion_cue` and `about` on a Doc's flat and nested entities.

    It reads the layout that `medner_layout` has found, or finds it itself where that is absent.
    """

    saved_file, saved_format = "rules.json", 2
    _parse, _compile = staticmethod(parse_rules), staticmethod(compile_rules)

    def __init__(self, name: str) -> None:
        super().__init__(name, files(__package__).joinpath("rules.toml").read_text("utf-8"))

    def add_rules(self, path: str | Path) -> None:
        """Lay a TOML file over the rules in force. A bad file changes nothing."""
        self._add(path)

    def __call__(self, doc: Doc) -> Doc:
        starts, ends, hashes = _mentions(doc)
        if not len(starts):
            return doc
        rules, structure = compile_rules(self.sources), structure_of(doc)
        labels = list(map(doc.vocab.strings.__getitem__, hashes.tolist()))
        kinds = np.fromiter(map(rules.kind_of, labels), np.int64, len(labels))
        seen = structure.visible.from_original
        with reading(doc):
            mentions = Mentions(seen(starts), seen(ends), kinds)
            assertions, cues, about = judge(structure, mentions, rules)
            entities = starts.tolist(), ends.tolist(), labels
            ASSERTION.write(doc, *entities, assertions, cues)
            # Most notes name no relative, and so need nothing stored.
            if any(about) or any(*ABOUT.read(doc, zip(*entities, strict=True))):
                ABOUT.write(doc, *entities, about)
        return doc


def _mentions(doc: Doc) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets and label hashes of flat and nested entities, by start and longest first."""
    if characters_in(doc) == len(doc):
        flat = _entities_by_token(doc.to_array([ENT_IOB, ENT_TYPE]))
    else:
        flat = entity_columns(doc)
    if not doc.spans.get(SPANS_KEY):
        return flat
    rows = {(span.start_char, span.end_char, span.label) for span in doc.spans[SPANS_KEY] if span}
    rows.update(zip(*(column.tolist() for column in flat), strict=True))
    table = np.array(sorted(rows, key=lambda row: (row[0], -row[1], row[2])), np.uint64)
    starts, ends, labels = table.reshape(-1, 3).T
    return starts.astype(np.int64), ends.astype(np.int64), labels


@kernel
def _entities_by_token(tags: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`entity_columns` for a token a character. On a short text NumPy's calls cost the most."""
    starts = np.flatnonzero((tags[:, 0] == IOB_BEGIN) & (tags[:, 1] != 0))
    ends = starts + 1
    for entity in range(len(ends)):
        while ends[entity] < len(tags) and tags[ends[entity], 0] == IOB_INSIDE:
            ends[entity] += 1
    return starts, ends, tags[:, 1][starts]
