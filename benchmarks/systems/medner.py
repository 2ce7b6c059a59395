"""Our default config, through `medner train`'s own function."""

from pathlib import Path

from medner_spacy.training.device import Device
from medner_spacy.training.run import train_model

from .pipelines import load

__all__ = ["load", "train"]


def train(data: Path, folder: Path, seed: int) -> None:
    overrides = {"system.seed": seed}
    train_model(
        data / "train.spacy", data / "dev.spacy", folder, device=Device.CPU, overrides=overrides
    )
