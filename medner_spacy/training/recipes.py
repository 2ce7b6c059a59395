"""Finding a config by name, and adapting one to continue from a trained pipeline."""

from itertools import product
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG as SPACY_DEFAULTS
from spacy.language import Language
from spacy.util import load_config, load_config_from_str
from thinc.api import Config

from ..pipelines.dictionaries import DICTIONARY_COPY
from ..pipelines.loading import crf_pipes, load_pipeline
from ..pipes.ner_crf.factory import DEFAULT_MODEL
from ..util.errors import MednerError
from ..util.shipped import shipped

DEFAULT_CONFIG = "bilstm_crf"
# In the meta of a general-purpose model, whose labels a corpus with names of its own replaces.
READY_TRAINED = "ready_trained"
GENTLE_SCHEDULE = {"training.optimizer.learn_rate.rate": 0.001, "initialize.after_init.epochs": 5}


def config_path(name_or_path: str) -> Path:
    for path in (shipped("configs") / f"{name_or_path}.cfg", Path(name_or_path)):
        if path.is_file():
            return path
    names = ", ".join(sorted(path.stem for path in shipped("configs").glob("*.cfg")))
    raise MednerError(f"{name_or_path}: no such config. Name a file, or one of {names}.")


def overridden(config: Config, overrides: dict[str, Any]) -> Config:
    """spaCy checks the settings of registered functions, but lets other misspellings pass."""
    known = SPACY_DEFAULTS.merge(config)
    for key in overrides:
        section, _, name = key.partition(".")
        if "." not in name and name not in known.get(section, ()):
            raise MednerError(f"--{key}: the config has no such setting.")
    return load_config_from_str(config.to_str(interpolate=False), overrides=overrides)


def has_default_model(recipe: Config) -> bool:
    default = load_config(config_path(DEFAULT_CONFIG))
    (component, *others) = recipe["components"].values()
    settings = {
        k: v for k, v in component.items() if k not in ("threshold", "fresh_rate", "crf_rate")
    }
    is_default = settings == {"factory": "ner_crf", "model": DEFAULT_MODEL}
    same_tokens = all(
        recipe["nlp"].get(key) == default["nlp"][key] for key in ("lang", "tokenizer")
    )
    return is_default and not others and same_tokens


def only_adapts(nlp: Language, labels: frozenset[str]) -> bool:
    """Whether this is the ready-trained model, and has all these labels already."""
    is_known = all(labels <= set(pipe.labels) for pipe in crf_pipes(nlp))
    return bool(nlp.meta.get(READY_TRAINED)) and is_known


def resume(
    base: str,
    config: str | None,
    overrides: dict[str, Any],
    labels: frozenset[str],
    *,
    keep_labels: bool,
) -> Language:
    """The pipeline `base`, set to learn `labels` on the schedule of `config`."""
    nlp = load_pipeline(base, {k: v for k, v in overrides.items() if k.startswith("components.")})
    pipes = crf_pipes(nlp)
    if not pipes:
        raise MednerError(f"{base}: this pipeline has no ner_crf component to continue from.")
    for pipe, setting in product(pipes, ("scheme", "crf", "chains")):
        if (
            overrides.get(f"components.{pipe.name}.{setting}", pipe.cfg[setting])
            != pipe.cfg[setting]
        ):
            raise MednerError(f"{setting} belongs to the weights of {base}, and cannot change.")
    nlp.meta.pop(DICTIONARY_COPY, None)
    adapts = only_adapts(nlp, labels)
    replaces = nlp.meta.pop(READY_TRAINED, False) and not adapts and not keep_labels
    if replaces:
        print("The corpus's own labels replace the base's. `--base-labels keep` keeps both.")
    for pipe in pipes:
        pipe.set_labels(labels if replaces else [*pipe.labels, *labels])
    has_transformer = any(node.name == "transformer" for p in pipes for node in p.model.walk())
    name = config or ("bert_crf" if has_transformer else DEFAULT_CONFIG)
    recipe = SPACY_DEFAULTS.merge(load_config(config_path(name)))
    if adapts and config_path(name).stem == DEFAULT_CONFIG:
        overrides = GENTLE_SCHEDULE | overrides
    trained = {pipe.name for pipe in pipes}
    recipe["training"]["frozen_components"] = [
        name
        for name, other in nlp.pipeline
        if trained.isdisjoint([name, *getattr(other, "listening_components", [])])
    ]
    reader = {"@readers": "medner.Corpus.v1", "only_own_labels": True}
    resumed = nlp.config.copy()
    resumed["training"] = recipe["training"]
    resumed["initialize"]["after_init"] = recipe["initialize"]["after_init"]
    resumed["corpora"] = {
        "train": {**reader, "path": "${paths.train}", "base": None if replaces else base},
        "dev": {**reader, "path": "${paths.dev}", "piece_length": 0},
    }
    nlp.config = overridden(resumed, overrides)
    return nlp
