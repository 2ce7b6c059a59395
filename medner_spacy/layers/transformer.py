"""A Chinese BERT, RoBERTa-wwm or ALBERT as an embedding layer, on spacy-transformers."""

from collections.abc import Callable
from functools import partial

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, chain, concatenate, reduce_mean
from thinc.types import Floats2d

from ..util.errors import MednerError, require
from .characters import build_char_embed
from .table import Embed

# A character makes at most three wordpieces, so no span reaches BERT's limit of 512.
SPAN = 160
STRIDE = 128


def build_transformer_embed(
    name: str = "google-bert/bert-base-chinese",
    layers: int = 0,
    scale: float = 1.0,
    mixed_precision: bool = True,
    bfloat16: bool = False,
    frozen_layers: int = 0,
    lexicon: bool = False,
    starter: str = "",
) -> Embed:
    """docs/training.md describes the settings.

    `scale` multiplies the output, whose 768 large values saturate a fast-learning LSTM's gates.
    """
    package = require("spacy_transformers", extra="transformers")
    from . import torch_rnn  # noqa: F401  (keeps torch from hanging in a forked child)
    from .torch_transformer import Transformer

    transformer = Transformer(
        name,
        package.span_getters.configure_strided_spans(SPAN, STRIDE),
        half_on_gpu=mixed_precision,
        bfloat16_on_cpu=bfloat16,
        frozen_layers=frozen_layers,
    )
    transformer.init = partial(_load_checkpoint, name, layers)
    pooled = chain(
        transformer,
        package.layers.split_trf_batch(),
        package.layers.trfs2arrays(reduce_mean(), 1.0),
        Model("scale", partial(_scale, scale)),
    )
    # The characters of one wordpiece share a vector, and white space has none.
    parts = [build_char_embed(32, 16, 4096), pooled]
    if lexicon:
        parts.append(_lexicon_embed(starter))
    return concatenate(*parts)


def _lexicon_embed(starter: str) -> Embed:
    from .lexicon import WIDTH, build_lexicon_embed, set_lexicon
    from .starter import read_starter

    def init(model: Embed, X: object = None, Y: object = None) -> None:
        set_lexicon(model, read_starter(starter).lexicon, np.empty((0, WIDTH)))

    layer = build_lexicon_embed(WIDTH, learn_terms=True)
    layer.init = init
    return layer


def _scale(
    factor: float, model: Model, Xs: list[Floats2d], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    return [X * factor for X in Xs], lambda dYs: [dY * factor for dY in dYs]


def _load_checkpoint(
    name: str, layers: int, model: Model, X: list[Doc] | None = None, Y: object = None
) -> None:
    from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
    from transformers import AutoConfig, BertTokenizer

    if model.attrs["has_transformer"]:
        return
    try:
        depth = AutoConfig.from_pretrained(name).num_hidden_layers
        # Chinese RoBERTa and ALBERT checkpoints use BERT's tokenizer, whatever their config says.
        # Its vocabulary has no capitals, so without lower-casing `CT` is unknown.
        checkpoint = huggingface_from_pretrained(
            name,
            {"do_lower_case": True},
            # Dropout inside attention would rule out its fused kernel on a CPU.
            {"num_hidden_layers": min(layers or depth, depth), "attention_probs_dropout_prob": 0.0},
            tokenizer_cls=BertTokenizer,
        )
    except (OSError, ValueError) as error:
        raise MednerError(
            f"Cannot load the checkpoint {name!r}. Without internet, name a folder that holds it. "
            f"{error}"
        ) from error
    model.attrs["set_transformer"](model, checkpoint)
