"""Keeping the training notes, and where they lie, out of a saved pipeline."""

from collections.abc import Callable, Iterator
from copy import copy, deepcopy

from spacy.language import Language
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from ..layers.public_words import public_words
from ..schema.identifiers import looks_like_identifier
from ..text.folding import fold
from .loading import layers_of

_WORD2VEC = "medner.Word2Vec.v1"


def strip_identifiers(nlp: Language) -> int:
    """Clean the term and word tables of an older pipeline. Returns how many entries went."""
    layers = [layer for _, pipe in nlp.components for layer in layers_of(pipe)]
    return sum(layer.attrs["screen"](layer) for layer in layers if "screen" in layer.attrs)


def without_seen_words(nlp: Language) -> Language:
    """A view of the pipeline whose string store holds only the labels, and that names no corpus.

    spaCy remembers every token that it has read, names included. Weights and word vectors are
    found by hash, so they work without the strings.
    """
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    view = copy(nlp)
    view.vocab = Vocab(strings=labels, lookups=nlp.vocab.lookups)
    vectors = copy(nlp.vocab.vectors)
    if isinstance(vectors, Vectors):
        vectors.key2row = _without_identifiers(vectors.key2row, nlp.vocab)
    # A vocabulary takes over the strings of the vectors that it is given.
    vectors.strings = view.vocab.strings
    view.vocab.vectors = vectors
    view.config = nlp.config.copy()
    # spaCy writes the config's components from this.
    view._pipe_configs = deepcopy(nlp._pipe_configs)
    _forget_paths(view)
    return view


def _without_identifiers(rows: dict[int, int], vocab: Vocab) -> dict[int, int]:
    words = {key: fold(vocab.strings[key]) for key in rows if key in vocab.strings}
    suspects = {key for key, word in words.items() if looks_like_identifier(word)}
    private = {key for key in suspects if words[key] not in public_words()}
    return {key: row for key, row in rows.items() if key not in private}


def _forget_paths(nlp: Language) -> None:
    """A file's name can give away a ward or a patient. Only what loading needs stays."""
    config = nlp.config
    for section in _sections(config["corpora"]):
        section.pop("base", None)
        _forget_path(section)
    for section in _sections(config["components"]):
        if section.get("@misc") == _WORD2VEC:
            _forget_path(section)
    needed = str([config["nlp"], config["components"]]).replace("${paths.vectors}", "")
    for name in config["paths"]:
        if f"${{paths.{name}}}" not in needed:
            config["paths"][name] = None


def _forget_path(section: dict) -> None:
    if "path" in section and not str(section["path"]).startswith("${"):
        section["path"] = None


def _sections(section: dict) -> Iterator[dict]:
    yield section
    for value in section.values():
        if isinstance(value, dict):
            yield from _sections(value)


def make_word_remover() -> Callable[[Language], Language]:
    return without_seen_words
