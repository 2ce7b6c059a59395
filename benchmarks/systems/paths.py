"""Entities to BILUO states and back, for the systems that know only tags."""

from collections.abc import Sequence

import numpy as np

from medner_spacy.chain.scheme import TagScheme
from medner_spacy.schema.gold import Entity, Gold


def path_of(gold: Gold, scheme: TagScheme) -> list[int]:
    path = np.zeros(len(gold.unknown), int)
    for start, end, label in gold.flat:
        path[start:end] = scheme.states(end - start, label)
    return path.tolist()


def entities_on(path: Sequence[int], scheme: TagScheme) -> list[Entity]:
    columns = scheme.spans(np.array(path, int), np.array([0, len(path)]))
    spans = zip(*(column.tolist() for column in columns), strict=True)
    return [Entity(start, end, scheme.labels[label]) for start, end, label in spans]
