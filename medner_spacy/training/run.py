"""`medner train`: spaCy's training loop, then calibration."""

import sys
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train
from spacy.util import load_config, registry

from ..component.pipe import crf_pipes
from ..errors import MednerError
from ..files import staged
from ..loading import load_pipeline
from ..privacy import without_seen_words
from .calibration import calibrate
from .corpus import read_texts
from .device import Device, activate
from .recipes import DEFAULT_CONFIG, config_path, resume
from .rehearsal import labels_in, marking_only


def train_model(
    train_path: Path,
    dev_path: Path,
    output: Path,
    *,
    config: str | None = None,
    base: str | None = None,
    device: Device = Device.AUTO,
    overrides: dict[str, Any] | None = None,
) -> Path:
    """Train into `output`, whose earlier models stay untouched unless the run finishes."""
    dev = read_texts(dev_path)
    labels = labels_in(read_texts(train_path))
    for path, found in ((train_path, labels), (dev_path, labels_in(dev))):
        if not found:
            raise MednerError(f"{path}: there are no entities in it.")
    gpu_id, device_name = activate(device)
    print(f"Device: {device_name}", flush=True)
    overrides = {**(overrides or {}), "paths.train": str(train_path), "paths.dev": str(dev_path)}
    if base:
        nlp = resume(base, config, overrides)
        _prepare_resumed(nlp, labels)
        dev = marking_only(dev, labels)
    else:
        path = config_path(config or DEFAULT_CONFIG)
        nlp = init_nlp(load_config(path, overrides=overrides), use_gpu=gpu_id)
    with staged(output) as scratch:
        train(nlp, scratch, use_gpu=gpu_id, stdout=sys.stdout, stderr=sys.stderr)
        best = load_pipeline(scratch / DIR_MODEL_BEST)
        for pipe in crf_pipes(best):
            print(f"Confidence temperature: {calibrate(best, pipe, dev)}")
        without_seen_words(best).to_disk(scratch / DIR_MODEL_BEST)
    return output / DIR_MODEL_BEST


def _prepare_resumed(nlp: Language, labels: frozenset[str]) -> None:
    """The parts of `initialize` that leave the weights alone."""
    for pipe in crf_pipes(nlp):
        for label in labels:
            pipe.add_label(label)
    after_init = nlp.config.interpolate()["initialize"]["after_init"]
    if after_init:
        registry.resolve({"after_init": after_init})["after_init"](nlp)
