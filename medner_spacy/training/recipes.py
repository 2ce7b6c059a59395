"""Finding a config by name, and adapting one to continue from a trained pipeline."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from ..component.pipe import crf_pipes
from ..errors import MednerError
from ..loading import load_pipeline

DEFAULT_CONFIG = "bilstm_crf"
# Fine-tuning takes smaller steps, or the old labels would fade.
FINE_TUNING_RATE = 0.5


def shipped_configs() -> Path:
    # Asked for through a file, because in a checkout the folder lies outside the package.
    return Path(str(files("medner_spacy.configs") / f"{DEFAULT_CONFIG}.cfg")).parent


def config_path(name_or_path: str) -> Path:
    shipped = shipped_configs()
    for path in (shipped / f"{name_or_path}.cfg", Path(name_or_path)):
        if path.is_file():
            return path
    names = ", ".join(sorted(path.stem for path in shipped.glob("*.cfg")))
    raise MednerError(f"{name_or_path}: no such config. Name a file, or one of {names}.")


def resume(base: str, config: str | None, overrides: dict[str, Any]) -> Language:
    """The pipeline `base`, set to train on the schedule of `config` and to keep its labels."""
    of_components = {
        key: value for key, value in overrides.items() if key.startswith("components.")
    }
    nlp = load_pipeline(base, of_components)
    pipes = crf_pipes(nlp)
    if not pipes:
        raise MednerError(f"{base}: this pipeline has no ner_crf component to continue from.")
    has_transformer = any(node.name == "transformer" for p in pipes for node in p.model.walk())
    recipe = load_config(config_path(config or ("bert_crf" if has_transformer else DEFAULT_CONFIG)))
    if config is None:
        recipe["training"]["optimizer"]["learn_rate"]["rate"] *= FINE_TUNING_RATE
    trained = {pipe.name for pipe in pipes}
    recipe["training"]["frozen_components"] = [
        name
        for name, other in nlp.pipeline
        if trained.isdisjoint([name, *getattr(other, "listening_components", [])])
    ]
    recipe["corpora"] = {
        split: {"@readers": "medner.Corpus.v1", "path": f"${{paths.{split}}}", "base": base}
        for split in ("train", "dev")
    }
    recipe["corpora"]["dev"]["piece_length"] = 0
    own = nlp.config
    merged = Config(nlp.default_config).merge(recipe)
    merged = Config(
        {
            **merged,
            **{name: own[name] for name in own if name not in ("corpora", "training", "system")},
        },
        is_interpolated=False,
    )
    merged["initialize"]["after_init"] = recipe.get("initialize", {}).get("after_init")
    nlp.config = Config().from_str(
        merged.to_str(interpolate=False), interpolate=False, overrides=overrides
    )
    return nlp
