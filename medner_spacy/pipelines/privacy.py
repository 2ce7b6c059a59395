"""Keeping the words of the training notes out of a saved pipeline."""

from collections.abc import Callable
from copy import copy

from spacy.language import Language
from spacy.vocab import Vocab


def without_seen_words(nlp: Language) -> Language:
    """A view of the pipeline for saving, whose string store holds only the labels.

    spaCy remembers every token that it has read, names included. Weights and word vectors are
    found by hash, so they work without the strings.
    """
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    view = copy(nlp)
    view.vocab = Vocab(strings=labels, lookups=nlp.vocab.lookups)
    vectors = copy(nlp.vocab.vectors)
    # A vocabulary takes over the strings of the vectors that it is given.
    vectors.strings = view.vocab.strings
    view.vocab.vectors = vectors
    return view


def make_word_remover() -> Callable[[Language], Language]:
    return without_seen_words
