"""`medner train`: spaCy's training loop, then calibration."""

import io
import sys
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST, train
from spacy.util import load_config, registry

from ..errors import MednerError
from ..factories import crf_pipes
from ..files import staged
from ..loading import load_pipeline
from ..privacy import without_seen_words
from .calibration import calibrate
from .corpus import read_texts
from .device import Device, activate
from .recipes import DEFAULT_CONFIG, config_path, overridden, resume
from .rehearsal import labels_in, marking_only


class _Progress(io.StringIO):
    """Prints what the loop says, except that it has saved to the scratch folder."""

    def write(self, text: str) -> int:
        if DIR_MODEL_LAST not in text:
            print(text, end="", flush=True)
        return len(text)


def train_model(
    train_path: Path,
    dev_path: Path,
    output: Path,
    *,
    config: str | None = None,
    base: str | None = None,
    vectors: str | None = None,
    device: Device = Device.AUTO,
    overrides: dict[str, Any] | None = None,
) -> Path:
    """Train into `output`, whose earlier models stay untouched unless the run finishes."""
    recipe = load_config(config_path(config or DEFAULT_CONFIG))
    dev = read_texts(dev_path)
    labels = labels_in(read_texts(train_path))
    for path, found in ((train_path, labels), (dev_path, labels_in(dev))):
        if not found:
            raise MednerError(f"{path}: there are no entities in it.")
    gpu_id, device_name = activate(device)
    print(f"Device: {device_name}", flush=True)
    overrides = {**(overrides or {}), "paths.train": str(train_path), "paths.dev": str(dev_path)}
    if vectors:
        if base or "vectors" not in recipe.get("paths", ()):
            raise MednerError("--vectors: this run uses no vectors. The bigru configs do.")
        overrides["paths.vectors"] = vectors
    if base:
        nlp = resume(base, config, overrides)
        _prepare_resumed(nlp, labels)
        dev = marking_only(dev, labels)
    else:
        nlp = init_nlp(overridden(recipe, overrides), use_gpu=gpu_id)
    with staged(output) as scratch:
        train(nlp, scratch, use_gpu=gpu_id, stdout=_Progress(), stderr=sys.stderr)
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
