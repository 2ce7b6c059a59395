"""The shipped vocabulary of concepts, in which every name that the project knows is written."""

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


def shipped_vocabulary() -> str:
    return (shipped("assets") / "vocabulary.tsv").read_text("utf-8")


@cache
def concepts() -> tuple[Concept, ...]:
    return parse_vocabulary(shipped_vocabulary())


def parse_vocabulary(text: str) -> tuple[Concept, ...]:
    _, *rows = (line.split("	") for line in text.splitlines())
    return tuple(
        Concept(name, label, tuple(synonyms.split("|")) if synonyms else (), code, broader)
        for name, label, synonyms, code, broader in rows
    )


def names_by_label() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for concept in concepts():
        names.setdefault(concept.label, []).extend(concept.names)
    return names
