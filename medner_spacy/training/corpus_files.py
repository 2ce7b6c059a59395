"""Texts with their gold annotation, from DocBins and back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import srsly
from spacy.vocab import Vocab

from ..corpus.docs import write_docbin
from ..corpus.records import Annotated, Place
from ..io.docbins import is_docbin, read_docs
from ..io.outputs import Guard, staged_file
from ..schema.gold import Entity, Gold, labels_of
from ..text.columns import text_of
from ..util.shipped import shipped

GoldText: TypeAlias = tuple[str, Gold]


def read_texts(path: Path) -> list[GoldText]:
    return [(text_of(doc), Gold.of(doc)) for doc in read_docs(path, Vocab())]


def write_texts(texts: Sequence[GoldText], path: Path) -> None:
    records = []
    for text, gold in texts:
        edges = np.flatnonzero(np.diff(gold.unknown, prepend=False, append=False)).tolist()
        unknown = list(zip(edges[::2], edges[1::2], strict=True))
        records.append(Annotated(Place(path.name), text, gold.entities, unknown, gold.marked))
    with staged_file(path, Guard(is_earlier=is_docbin)) as partial:
        write_docbin(records, partial)


def gold_text(record: dict) -> GoldText:
    """From a line of the sample corpus."""
    text, entities = record["text"], [Entity(*entity) for entity in record["label"]]
    return text, Gold(entities, entities, np.zeros(len(text), bool), None)


def sample_texts(part: str) -> list[GoldText]:
    """The sample corpus's "train", "dev" or "test" part."""
    records = srsly.read_jsonl(shipped("assets") / "sample.jsonl")
    return [gold_text(record) for record in records if record["part"] == part]


def labels_in(texts: Sequence[GoldText]) -> frozenset[str]:
    return labels_of(entity for _, gold in texts for entity in gold.entities)


def marking_only(texts: Sequence[GoldText], labels: frozenset[str]) -> list[GoldText]:
    """Take texts that do not say which labels they mark to mark `labels`."""
    return [
        (text, replace(gold, marked=labels) if gold.marked is None else gold)
        for text, gold in texts
    ]


def repeated(texts: Sequence[GoldText], beside: Sequence[GoldText], share: float) -> list[GoldText]:
    """Enough copies of `texts` to be `share` of the size of `beside`, and at most 100."""
    own, other = (sum(len(text) for text, _ in each) for each in (texts, beside))
    return list(texts) * max(1, min(100, int(share * other / max(1, own))))
