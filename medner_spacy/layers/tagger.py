"""Any tok2vec, a linear layer and the CRF: from Docs to potentials."""

import numpy as np
from spacy.tokens import Doc
from thinc.api import Linear, Model, chain, list2array
from thinc.types import Floats2d

from .crf import CRF, Potentials

# A new tag starts as a copy of O that scores this much less, so it changes no prediction.
NEW_TAG_HANDICAP = 4.0
SAMPLE_TOKENS = 16


def build_crf_tagger(tok2vec: Model[list[Doc], list[Floats2d]]) -> Model[list[Doc], Potentials]:
    layers = [tok2vec, list2array(), Linear(), CRF()]
    model: Model = chain(*layers)
    model.set_ref("tok2vec", tok2vec)
    return model


def initialize_tagger(model: Model, docs: list[Doc], n_chains: int, n_tags: int) -> None:
    tok2vec = model.get_ref("tok2vec")
    for node in tok2vec.walk():
        if node.attrs.get("wants_corpus"):
            node.initialize(X=docs)
    # Thinc runs every layer over its sample to find the shapes, so the sample must be small.
    sample = [docs[0][:SAMPLE_TOKENS].as_doc()]
    tok2vec.initialize(X=sample)
    listener = listener_of(model)
    width = listener.get_dim("nO") if listener else tok2vec.predict(sample)[0].shape[1]
    _set_head(
        model,
        np.zeros((n_chains, n_tags, width)),
        np.zeros((n_chains, n_tags)),
        np.zeros((n_chains, n_tags + 1, n_tags + 1)),
    )


def is_initialized(model: Model) -> bool:
    return bool(model.layers[-1].has_param("transitions"))


def transitions_of(model: Model) -> np.ndarray:
    return model.ops.to_numpy(model.layers[-1].get_param("transitions"))


def change_tags(model: Model, old: list[str], new: list[str]) -> None:
    """Rearrange the output for the tags `new`, keeping all that was learned about `old`."""
    linear, transitions = model.layers[-2], transitions_of(model)
    shape = len(transitions), len(old)
    sources = [old.index(tag if tag in old else "O") for tag in new]
    weights = model.ops.to_numpy(linear.get_param("W")).reshape(*shape, -1)[:, sources]
    biases = model.ops.to_numpy(linear.get_param("b")).reshape(shape)[:, sources]
    biases[:, [tag not in old for tag in new]] -= NEW_TAG_HANDICAP
    with_edge = [*sources, len(old)]
    _set_head(model, weights, biases, transitions[:, with_edge][:, :, with_edge])


def listener_of(model: Model) -> Model | None:
    """The layer, if any, that takes its output from a component earlier in the pipeline."""
    return next((node for node in model.walk() if node.name.endswith("-listener")), None)


def _set_head(model: Model, weights: np.ndarray, bias: np.ndarray, transitions: np.ndarray) -> None:
    # New nodes have new ids, so an optimizer keeps no moments of the wrong shape for them.
    linear, crf = Linear(bias.size, weights.shape[-1]), CRF()
    for node, name, value in [
        (linear, "W", weights.reshape(bias.size, -1)),
        (linear, "b", bias.ravel()),
        (crf, "transitions", transitions),
    ]:
        node.ops = model.ops
        node.set_param(name, model.ops.asarray(np.ascontiguousarray(value, dtype=np.float32)))
    model.layers[-2:] = [linear, crf]
