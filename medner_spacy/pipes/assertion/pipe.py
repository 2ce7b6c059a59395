"""The `medner_assertion` component: Docs to arrays and back."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from ...io.kept_sources import SourceKeeper
from ...schema.findings import ABOUT, ASSERTION
from ...schema.mentions import mentions_of
from ...schema.structure import reading, structure_of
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
        starts, ends, labels = mentions_of(doc, longest_first=True)
        if not len(starts):
            return doc
        rules, structure = compile_rules(self.sources), structure_of(doc)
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
