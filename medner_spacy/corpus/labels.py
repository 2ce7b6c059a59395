"""Renaming labels, and declaring which labels a corpus marks."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from ..io.decoding import read_text
from ..util.errors import MednerError
from ..util.wording import counted, quoted
from .loading import Corpus

_ITEM_SEPARATOR = re.compile("[,，]")
AUTO = "auto"


def parse_label_map(option: str) -> dict[str, str]:
    """A JSON file, or `OLD=NEW,...`. An empty new name drops the label."""
    option = option.strip()
    if not option:
        return {}
    if not re.search("[=＝]", option) or (option.lower().endswith(".json") and len(option) < 255):
        return _read_label_map(Path(option))
    renames: dict[str, str] = {}
    for item in _items(option):
        old, *new = (name.strip() for name in re.split("[=＝]", item))
        if not old or len(new) != 1:
            raise MednerError(f"--label-map: expected OLD=NEW, not {quoted(item)}.")
        if renames.setdefault(old, new[0]) != new[0]:
            raise MednerError(f"--label-map: {quoted(old)} is given two new names.")
    return renames


def files_in(option: str) -> list[Path]:
    """The file that a label map is read from, if it is."""
    return [Path(option.strip())] if os.path.isfile(option.strip()) else []  # noqa: PTH113


def _read_label_map(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise MednerError(f"--label-map: {path} is neither a file nor of the form OLD=NEW,...")
    try:
        renames = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise MednerError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    if not isinstance(renames, dict) or not all(
        isinstance(v, str | None) for v in renames.values()
    ):
        raise MednerError(f'{path}: a label map should look like {{"身体部位": "BODY"}}.')
    return {old.strip(): (new or "").strip() for old, new in renames.items()}


def _items(option: str) -> list[str]:
    return [item.strip() for item in _ITEM_SEPARATOR.split(option) if item.strip()]


def rename(corpus: Corpus, renames: Mapping[str, str]) -> None:
    if not renames:
        return
    found = Counter(entity.label for text in corpus.texts for entity in text.entities)
    for text in corpus.texts:
        renamed = {e._replace(label=renames.get(e.label, e.label)) for e in text.entities}
        text.entities = sorted(entity for entity in renamed if entity.label)
        if text.marked is not None:
            text.marked = frozenset(renames.get(label, label) for label in text.marked) - {""}
    notes = corpus.report.notes
    if unused := sorted(renames.keys() - found):
        notes.append(f"the label map names labels that do not occur: {', '.join(unused)}")
    if lost := found.total() - sum(len(text.entities) for text in corpus.texts):
        notes.append(f"the label map drops or merges {counted(lost, 'span')}")


def declare_marks(corpus: Corpus, option: str, renames: Mapping[str, str]) -> None:
    """`option` is `LABEL,...`, by old or new names, or `auto` for the labels of each source."""
    if not (named := _items(option)):
        return
    auto = option.strip().lower() == AUTO
    for source, texts in corpus.by_source.items():
        found = frozenset(entity.label for text in texts for entity in text.entities)
        marks = frozenset(name if name in found else renames.get(name, name) for name in named)
        for text in texts:
            if not auto:
                text.marked = marks - {""}
            elif text.marked is None:
                text.marked = found
        if not auto and (others := sorted(found - marks)):
            corpus.report.notes.append(
                f"{source} also has labels that --marks does not name: {', '.join(others)}"
            )
