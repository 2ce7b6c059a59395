"""Checking a pipeline against lines of marked text.

`[mention|LABEL]` must be found exactly, where `A/B` allows either label. `{stretch}` must hold no
entity but BODY or TEST. `¶` is a line break.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

_MARK = re.compile(r"\[([^\]|]+)\|([A-Z/]+)\]|\{([^}]+)\}")


def checked_marks(nlp: Language, path: Path) -> Iterator[tuple[str, bool]]:
    """Each mark, and whether the pipeline meets it."""
    for line in path.read_text("utf-8").splitlines():
        line = line.replace("¶", "\n")
        entities = nlp(_MARK.sub(_content, line)).ents
        removed = 0
        for mark in _MARK.finditer(line):
            start = mark.start() - removed
            end = start + len(_content(mark))
            removed += len(mark[0]) - (end - start)
            touching = [e for e in entities if e.start_char < end and start < e.end_char]
            if mark[2]:
                found = [
                    (e.start_char, e.end_char, e.label_ in mark[2].split("/")) for e in touching
                ]
                yield mark[0], found == [(start, end, True)]
            else:
                yield mark[0], all(entity.label_ in ("BODY", "TEST") for entity in touching)


def _content(mark: re.Match[str]) -> str:
    return mark[1] or mark[3]
