"""What a pipeline gives away that cannot be taken out without changing what the user built."""

import re
from collections.abc import Iterator
from typing import Any

from spacy.language import Language

from ..schema.identifiers import (
    Term,
    is_clinical,
    looks_like_identifier,
    private_terms,
    shipped_terms,
)
from ..schema.roles import Role, role_of
from ..text.folding import fold
from ..util.errors import MednerError
from .loading import layers_of

SHOWN_TERMS = 5
_RULERS = ("entity_ruler", "span_ruler", "future_entity_ruler")
_TEXT_ATTRIBUTES = ("ORTH", "TEXT", "LOWER", "NORM", "LEMMA")
# What a regular expression spells out. A class such as [0-9], or a count, spells nothing.
_LITERAL = re.compile(r"\[.*?\]|\{.*?\}|\\.|(\d{4,}|[^\W\d_]{2,})")


def refuse_disclosures(nlp: Language, name: str) -> None:
    problems = [problem for part in nlp.component_names for problem in _problems(nlp, part)]
    if problems:
        raise MednerError(
            f"{name}: whoever gets this package could learn who is in your notes. "
            f"{' '.join(problems)} To package it as it is, pass --keep-identifiers."
        )


def _problems(nlp: Language, name: str) -> Iterator[str]:
    pipe, factory = nlp.get_pipe(name), nlp.get_pipe_meta(name).factory
    if private := _private(_readable_terms(pipe, factory)):
        shown = ", ".join(
            f"{text} ({label or 'forbidden'})" for text, label in private[:SHOWN_TERMS]
        )
        yield (
            f"{name} lists {len(private)} of its terms under a label that is not clinical, or in "
            f"the form of a name or number: {shown}. Take them out."
        )
    ngrams = [layer for layer in layers_of(pipe) if layer.name == "ngram_embed"]
    labels = [label for label in getattr(pipe, "labels", ()) if not is_clinical(label)]
    if labels and not all(layer.attrs["screened"] for layer in ngrams):
        yield (
            f"{name} is from an older release, and its weights hold the n-grams of "
            f"{', '.join(labels)}. Train it anew."
        )


def _private(terms: list[Term]) -> list[Term]:
    # A term that is forbidden under every label has none.
    unlabelled = {term for term in terms if not term.label and looks_like_identifier(term.text)}
    labelled = {
        term
        for term in private_terms(term for term in terms if term.label)
        if role_of(term.label) is Role.IDENTIFIER or fold(term.text) not in shipped_terms()
    }
    return sorted(unlabelled | labelled)


def _readable_terms(pipe: Any, factory: str) -> list[Term]:
    if factory == "ner_crf":
        return [Term(text, label) for text, label, *_ in pipe.cfg["dictionary"]]
    if factory == "medner_linker":
        # A table's standard names are taken to be public, unless their label says otherwise.
        return [
            Term(name, concept.label)
            for concept in pipe.own_concepts
            for name in (concept.names if concept.label else concept.synonyms)
        ]
    patterns = pipe.patterns if factory in _RULERS else []
    return [Term(text, row["label"]) for row in patterns for text in _texts(row["pattern"])]


def _texts(pattern: str | list[dict]) -> list[str]:
    """The text that a ruler's pattern spells out, and each of the choices in it."""
    if isinstance(pattern, str):
        return [pattern]
    values = [
        value
        for token in pattern
        for key, value in token.items()
        if key.upper() in _TEXT_ATTRIBUTES
    ]
    spelled = "".join(value for value in values if isinstance(value, str))
    choices = [text for value in values if isinstance(value, dict) for text in _choices(value)]
    # One character, as in a list of surnames, identifies nobody.
    return [text for text in (spelled, *choices) if len(text) > 1]


def _choices(value: Any, operator: str = "") -> list[str]:
    if isinstance(value, dict):
        is_regex = operator == "REGEX"
        return [
            text
            for key, inner in value.items()
            for text in _choices(inner, operator if is_regex else key.upper())
        ]
    if isinstance(value, list):
        return [text for inner in value for text in _choices(inner, operator)]
    return _LITERAL.findall(str(value)) if operator == "REGEX" else [str(value)]
