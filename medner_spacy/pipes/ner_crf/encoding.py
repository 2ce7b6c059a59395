"""Running the model over texts of any length in bounded memory."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.attrs import ENT_TYPE, LEMMA, MORPH, NORM, POS, TAG
from spacy.tokens import Doc
from thinc.api import Model

from ...layers.characters import TokenNumbers
from ...layers.crf import Potentials
from ...layers.tabled import Tabled
from ...layers.tagger import listener_of, transitions_of
from ...text.columns import Tokens, covered
from ...util.batching import WINDOW, Window, padded_groups, windows
from ...util.errors import MednerError
from ...util.threads import run_each

BATCH_TOKENS = 8192


def window_batches(model: Model, docs: Sequence[Doc]) -> Iterator[tuple[list[Window], list[Doc]]]:
    """Batches of windows, each with the Docs that the model should read."""
    lengths = [len(doc) for doc in docs]
    if listener_of(model):
        # The shared encoder has already read these very Docs, whole and as one batch.
        yield [Window(i, slice(0, n), slice(0, n)) for i, n in enumerate(lengths)], list(docs)
        return
    every = windows(lengths)
    for group in padded_groups([window.length for window in every], BATCH_TOKENS):
        batch = [every[i] for i in group]
        yield batch, [_part(docs[window.sequence], window.read) for window in batch]


def _part(doc: Doc, tokens: slice) -> Doc:
    if tokens.stop - tokens.start == len(doc):
        return doc
    # Not `Span.as_doc`, which takes time in proportion to the whole text.
    span = doc[tokens]
    words, spaces = [token.orth for token in span], [bool(token.whitespace_) for token in span]
    attrs = [NORM, TAG, POS, LEMMA, MORPH, ENT_TYPE]
    return Doc(doc.vocab, words=words, spaces=spaces).from_array(attrs, span.to_array(attrs))


def potentials_of(model: Model, docs: Sequence[Doc]) -> Potentials:
    """The potentials of whole Docs. Windows are joined here, so the CRF never meets a cut."""
    transitions = transitions_of(model)
    bounds = np.cumsum([0, *map(len, docs)])
    emissions = np.empty((bounds[-1], len(transitions), transitions.shape[1] - 1), np.float32)
    if bounds[-1]:
        _check_encoded(model, docs)
        for batch, parts in window_batches(model, docs):
            scores = model.predict(parts).emissions
            for window in batch:
                own = slice(
                    window.own.start - window.read.start, window.own.stop - window.read.start
                )
                emissions[bounds[window.sequence] :][window.own] = scores[own]
                scores = scores[window.length :]
    return Potentials(emissions, transitions)


def tabled_potentials(
    tabled: Tabled, transitions: np.ndarray, tokens: Tokens, numbers: TokenNumbers
) -> Potentials:
    """The same through the same windows. It reads no Doc, so any thread may run it."""
    shape = -1, len(transitions), transitions.shape[1] - 1
    n_tokens = int(tokens.bounds[-1])
    if n_tokens and tokens.lengths.max() <= WINDOW:
        return Potentials(tabled.scores(numbers, tokens.lengths).reshape(shape), transitions)
    emissions = np.empty((n_tokens, shape[1] * shape[2]), np.float32)
    every = windows(tokens.lengths.tolist())
    edges = np.array([(w.read.start, w.read.stop, w.own.start, w.own.stop) for w in every], int)
    edges = edges.reshape(-1, 4) + tokens.bounds[[window.sequence for window in every], None]

    def encode(group: np.ndarray) -> None:
        firsts, stops, own_firsts, own_stops = group.T
        read, owners = covered(firsts, stops)
        scores = tabled.scores(TokenNumbers(*(column[read] for column in numbers)), stops - firsts)
        own = (own_firsts[owners] <= read) & (read < own_stops[owners])
        scores.compress(own, axis=0, out=emissions[own_firsts[0] : own_stops[-1]])

    if n_tokens:
        run_each(encode, np.array_split(edges, max(1, n_tokens // BATCH_TOKENS)), n_tokens)
    return Potentials(emissions.reshape(n_tokens, *shape[1:]), transitions)


def _check_encoded(model: Model, docs: Sequence[Doc]) -> None:
    listener = listener_of(model)
    if listener is None:
        return
    for doc in docs:
        encoded = doc.tensor.size if listener.name == "tok2vec-listener" else doc._.trf_data
        if len(doc) and not encoded:
            raise MednerError(
                "ner_crf listens to an encoder that has not run. Enable the tok2vec or "
                "transformer component, and keep it before ner_crf in the pipeline."
            )
