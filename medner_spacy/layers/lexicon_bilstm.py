"""The default encoder: a BiLSTM over characters and the terms that they lie in."""

from functools import partial
from typing import TYPE_CHECKING

from spacy.tokens import Doc
from thinc.api import Model, chain, concatenate

from .characters import build_char_embed
from .recurrent import build_bilstm_encoder
from .table import Embed

if TYPE_CHECKING:
    from .starter import Starter

NAME = "lexicon_bilstm"
CHARACTER_WIDTH = 96


def build_lexicon_bilstm(
    hidden: int = 96, learn_terms: bool = True, starter: str = "", block_size: int = 32
) -> Embed:
    """`starter` names another file to start from than the shipped one. It is read only then.

    The recurrence is in blocks of `block_size` cells where that divides `hidden`, and else dense.
    """
    from .lexicon import WIDTH, build_lexicon_embed

    blocks = hidden // block_size if block_size > 0 and hidden % block_size == 0 else 1
    characters = build_char_embed(CHARACTER_WIDTH, bigram_width=0)
    lexicon, encoder = (
        build_lexicon_embed(WIDTH, learn_terms),
        build_bilstm_encoder(hidden, blocks=blocks),
    )
    model = chain(concatenate(characters, lexicon), encoder)
    model.name, model.init = NAME, partial(_init, starter)
    for name, layer in (("characters", characters), ("lexicon", lexicon), ("encoder", encoder)):
        model.set_ref(name, layer)
    return model


def _init(path: str, model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    from .lexicon import WIDTH, set_lexicon
    from .starter import read_starter

    starter = read_starter(path)
    model.get_ref("characters").set_param("E", model.ops.asarray2f(starter.characters))
    set_lexicon(model.get_ref("lexicon"), starter.lexicon, starter.features)
    encoder = model.get_ref("encoder")
    encoder.initialize(X=[model.ops.alloc2f(1, CHARACTER_WIDTH + WIDTH)])
    # An encoder of another size starts at random.
    if all(encoder.get_param(name).shape == w.shape for name, w in starter.encoder.items()):
        for name, weights in starter.encoder.items():
            encoder.set_param(name, model.ops.asarray(weights))


def starter_of(model: Model) -> "Starter":
    """What a trained encoder can hand on to others."""
    from .starter import Starter

    characters, lexicon, encoder = map(model.get_ref, ("characters", "lexicon", "encoder"))
    tables = [model.ops.to_numpy(layer.get_param("E")) for layer in (characters, lexicon)]
    weights = {name: model.ops.to_numpy(encoder.get_param(name)) for name in encoder.param_names}
    return Starter(tables[0], lexicon.attrs["lexicon"], tables[1], weights)
