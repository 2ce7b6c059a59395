"""`medner train`: spaCy's training loop, then calibration."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST, train
from spacy.util import load_config, registry, resolve_dot_names

from ..io.docbins import docbin_files
from ..io.outputs import Guard, staged
from ..pipelines.loading import crf_pipes, is_pipeline, load_pipeline
from ..pipelines.privacy import strip_identifiers, without_seen_words
from ..util.errors import MednerError
from .blending import blend
from .calibration import calibrate
from .corpus_files import GoldText, labels_in, marking_only, read_texts, write_texts
from .device import Device, activate, described
from .recipes import DEFAULT_CONFIG, config_path, has_default_model, only_adapts, overridden, resume

MODEL_FOLDERS = (DIR_MODEL_BEST, DIR_MODEL_LAST)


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
    default_base: str | None = None,
    keep_labels: bool = False,
    vectors: str | None = None,
    device: Device = Device.AUTO,
    overrides: dict[str, Any] | None = None,
    overwrite: bool = False,
) -> Path:
    """Train into `output`, whose earlier models stay untouched unless the run finishes.

    `default_base` stands in for `base` unless the config or the overrides ask for another model.
    """
    recipe = load_config(config_path(config or DEFAULT_CONFIG))
    dev = read_texts(dev_path)
    labels = labels_in(read_texts(train_path))
    for path, found in ((train_path, labels), (dev_path, labels_in(dev))):
        if not found:
            raise MednerError(f"{path}: there are no entities in it.")
    gpu_id = activate(device)
    overrides = {**(overrides or {}), "paths.train": str(train_path), "paths.dev": str(dev_path)}
    # Any config of the user's own gets this too.
    if not recipe.get("training", {}).get("before_to_disk"):
        overrides.setdefault("training.before_to_disk", {"@callbacks": "medner.RemoveSeenWords.v1"})
    if vectors:
        if base or "vectors" not in recipe.get("paths", ()):
            raise MednerError("--vectors: this run uses no vectors. The bigru configs do.")
        overrides["paths.vectors"] = vectors
    if default_base and not base and has_default_model(overridden(recipe, overrides)):
        base = default_base
    guard = model_guard([train_path, dev_path], [config, base, vectors], overwrite)
    for name in MODEL_FOLDERS:
        guard.check(output / name)
    if base:
        print(f"Continuing from {base}", flush=True)
        nlp = resume(base, config, overrides, labels, keep_labels=keep_labels)
        _prepare_resumed(nlp)
        dev = marking_only(dev, labels)
    else:
        nlp = init_nlp(overridden(recipe, overrides), use_gpu=gpu_id)
    print(f"Device: {described(device, gpu_id, nlp)}", flush=True)
    with staged(output, guard) as scratch:
        train(nlp, scratch, use_gpu=gpu_id, stdout=_Progress(), stderr=sys.stderr)
        best = load_pipeline(scratch / DIR_MODEL_BEST)
        _finish(best, base, labels, dev)
        without_seen_words(best).to_disk(scratch / DIR_MODEL_BEST)
    return output / DIR_MODEL_BEST


def _finish(nlp: Language, base: str | None, labels: frozenset[str], dev: list[GoldText]) -> None:
    """Blend and calibrate the best checkpoint, and keep its recorded scores true."""
    blended = False
    if base and only_adapts(original := load_pipeline(base), labels):
        print(f"Share of the changes kept: {blend(original, nlp, dev)}")
        blended = True
    for pipe in crf_pipes(nlp):
        print(f"Confidence temperature: {calibrate(nlp, pipe, dev)}")
    # A new temperature moves entities across a threshold.
    if blended or any(pipe.threshold for pipe in crf_pipes(nlp)):
        examples = [Example(nlp.make_doc(text), gold.to_doc(text, nlp.vocab)) for text, gold in dev]
        scores, recorded = nlp.evaluate(examples), nlp.meta["performance"]
        recorded.update({name: scores[name] for name in recorded if name in scores})
        print(f"Dev F1 of the saved model: {100 * scores['ents_f']:.2f}")


def model_guard(corpora: Sequence[Path], others: Sequence[str | None], overwrite: bool) -> Guard:
    """`others` are further inputs, some of which may be names and not paths."""
    inputs = [file for corpus in corpora for file in docbin_files(corpus)]
    return Guard([*inputs, *map(Path, filter(None, others))], overwrite, is_pipeline)


def train_on_texts(
    texts: Sequence[GoldText], dev: Sequence[GoldText], folder: Path, **options: Any
) -> Path:
    """As `train_model`. The two DocBins stay in `folder`, beside the models."""
    folder.mkdir(parents=True, exist_ok=True)
    write_texts(texts, folder / "train.spacy")
    write_texts(dev, folder / "dev.spacy")
    return train_model(folder / "train.spacy", folder / "dev.spacy", folder, **options)


def _prepare_resumed(nlp: Language) -> None:
    """The parts of `initialize` that leave the weights alone."""
    strip_identifiers(nlp)
    config = nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, [config["training"]["train_corpus"]])
    for pipe in crf_pipes(nlp):
        pipe.learn_terms(corpus(nlp))
    if after_init := config["initialize"]["after_init"]:
        registry.resolve({"after_init": after_init})["after_init"](nlp)
