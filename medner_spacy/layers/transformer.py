"""A Chinese BERT, RoBERTa-wwm or ALBERT as an embedding layer, on spacy-transformers."""

from collections.abc import Callable
from functools import partial

from spacy.tokens import Doc
from thinc.api import CupyOps, Model, chain, concatenate, get_current_ops, reduce_mean
from thinc.types import Floats2d

from ..errors import MednerError, require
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
) -> Embed:
    """`layers` keeps only that many from the bottom; 0 keeps all. Mixed precision needs CUDA.

    `scale` multiplies the output, whose 768 large values saturate a fast-learning LSTM's gates.
    """
    package = require("spacy_transformers", extra="transformers")
    from . import torch_rnn  # noqa: F401  (keeps torch from hanging in a forked child)

    transformer = package.layers.TransformerModel(
        name,
        package.span_getters.configure_strided_spans(SPAN, STRIDE),
        {},
        {},
        mixed_precision and isinstance(get_current_ops(), CupyOps),
        {},
    )
    transformer.init = partial(_load_checkpoint, name, layers)
    pooled = chain(
        transformer,
        package.layers.split_trf_batch(),
        package.layers.trfs2arrays(reduce_mean(), 1.0),
        Model("scale", partial(_scale, scale)),
    )
    # The characters of one wordpiece share a vector, and white space has none.
    return concatenate(build_char_embed(32, 16, 4096), pooled)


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
            {"num_hidden_layers": min(layers or depth, depth)},
            tokenizer_cls=BertTokenizer,
        )
    except (OSError, ValueError) as error:
        raise MednerError(
            f"Cannot load the checkpoint {name!r}. Without internet, name a folder that holds it. "
            f"{error}"
        ) from error
    model.attrs["set_transformer"](model, checkpoint)
