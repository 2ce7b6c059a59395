"""Finding a config by name, and adapting one to continue from a trained pipeline."""

from itertools import product
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG as SPACY_DEFAULTS
from spacy.language import Language
from spacy.util import load_config, load_config_from_str
from thinc.api import Config

from ..errors import MednerError
from ..factories import crf_pipes
from ..files import shipped
from ..loading import load_pipeline

DEFAULT_CONFIG = "bilstm_crf"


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


def resume(base: str, config: str | None, overrides: dict[str, Any]) -> Language:
    """The pipeline `base`, set to train on the schedule of `config` and to keep its labels."""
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
    has_transformer = any(node.name == "transformer" for p in pipes for node in p.model.walk())
    name = config or ("bert_crf" if has_transformer else DEFAULT_CONFIG)
    recipe = SPACY_DEFAULTS.merge(load_config(config_path(name)))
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
        "train": {**reader, "path": "${paths.train}", "base": base},
        "dev": {**reader, "path": "${paths.dev}", "piece_length": 0},
    }
    nlp.config = overridden(resumed, overrides)
    return nlp
