"""Our default config, through `medner train`'s own function."""

from pathlib import Path

from medner_spacy.training.device import Device
from medner_spacy.training.run import train_model

from . import Curve
from .pipelines import curve_logger, load

__all__ = ["load", "train"]


def train(data: Path, folder: Path, seed: int) -> Curve:
    curve: Curve = []
    overrides = {"system.seed": seed, "training.logger": curve_logger(curve)}
    train_model(
        data / "train.spacy", data / "dev.spacy", folder, device=Device.CPU, overrides=overrides
    )
    return curve
