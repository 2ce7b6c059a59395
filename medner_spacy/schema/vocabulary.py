"""The shipped vocabulary of concepts, in which every name that the project knows is written."""

import csv
from functools import cache
from typing import NamedTuple

from ..util.shipped import shipped


class Concept(NamedTuple):
    """`broader` is another concept's standard name. It and `code` may be empty."""

    name: str
    label: str
    synonyms: tuple[str, ...]
    code: str
    broader: str

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.synonyms


@cache
def concepts() -> tuple[Concept, ...]:
    with (shipped("assets") / "vocabulary.tsv").open(encoding="utf-8", newline="") as stream:
        _, *rows = csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
    return tuple(
        Concept(name, label, tuple(synonyms.split("|")) if synonyms else (), code, broader)
        for name, label, synonyms, code, broader in rows
    )


def names_by_label() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for concept in concepts():
        names.setdefault(concept.label, []).extend(concept.names)
    return names
