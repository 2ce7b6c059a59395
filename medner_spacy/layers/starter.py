"""What the default encoder starts from: character vectors, term lists and a pretrained BiLSTM."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..util.errors import MednerError
from ..util.shipped import shipped
from .lexicon import Lexicon


@dataclass(frozen=True)
class Starter:
    """`features` holds the first rows of the lexicon's table, and `encoder` weights by name."""

    characters: np.ndarray
    lexicon: Lexicon
    features: np.ndarray
    encoder: dict[str, np.ndarray]

    @classmethod
    def read(cls, path: Path) -> "Starter":
        with np.load(path) as file:
            arrays = dict(file)
        lexicon = Lexicon(arrays.pop("keys"), arrays.pop("kinds"), arrays.pop("names").tolist())
        characters = arrays.pop("characters") * arrays.pop("scales")
        weights = {name: values.astype(np.float32) for name, values in arrays.items()}
        return cls(characters, lexicon, weights.pop("features"), weights)

    def write(self, path: Path) -> None:
        """A byte for each value of a character's vector, and two for any other weight."""
        scales = np.abs(self.characters).max(axis=1, keepdims=True).clip(1e-6) / 127
        weights = {"features": self.features, **self.encoder}
        arrays = {
            "characters": (self.characters / scales).round().astype(np.int8),
            "scales": scales.astype(np.float32),
            "keys": self.lexicon.keys,
            "kinds": self.lexicon.kinds,
            "names": np.array(self.lexicon.names),
            **{name: values.astype(np.float16) for name, values in weights.items()},
        }
        np.savez_compressed(path, allow_pickle=False, **arrays)


def read_starter(path: str) -> Starter:
    """The shipped one, if `path` is empty."""
    try:
        return Starter.read(Path(path) if path else shipped("assets") / "starter.npz")
    except (OSError, ValueError, KeyError) as error:
        raise MednerError(f"{path}: not a starter file. {error}") from error
