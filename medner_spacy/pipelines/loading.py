"""Load a pipeline that the user named."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import spacy
from spacy.language import Language
from thinc.api import Model

from .. import READY_MODEL
from ..util.errors import MednerError

if TYPE_CHECKING:
    from ..pipes.ner_crf.pipe import CRFEntityRecognizer


def load_pipeline(name_or_path: str | Path, overrides: dict[str, Any] | None = None) -> Language:
    """Load an installed model by name, or a saved pipeline by its folder."""
    name = str(name_or_path)
    folder = Path(name)
    if not (folder / "config.cfg").is_file() and not (name and spacy.util.is_package(name)):
        best = folder / "model-best"
        advice = (
            f"Did you mean {best}?"
            if best.is_dir()
            else "Name an installed model, or a folder such as `model-best` from `medner train`."
        )
        if name == READY_MODEL:
            advice = "Install it from the project folder: pip install ./packages/zh_medner_crf"
        raise MednerError(f"{name}: no such model. {advice}")
    try:
        return spacy.load(name, config=overrides or {})
    except Exception as error:  # Each component reads its own files and fails in its own way.
        raise MednerError(f"{name}: the model cannot be loaded. {str(error).strip()}") from error


def crf_pipes(nlp: Language) -> list["CRFEntityRecognizer"]:
    """The active components that the `ner_crf` factory made, whatever their names."""
    names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "ner_crf"]
    return [cast("CRFEntityRecognizer", nlp.get_pipe(name)) for name in names]


def layers_of(pipe: Any) -> Iterator[Model]:
    model = getattr(pipe, "model", None)
    return iter(model.walk() if isinstance(model, Model) else ())


def files_of(nlp: Language) -> list[Path]:
    """The files and folders that a pipeline was loaded from."""
    names = ["config.cfg", "meta.json", "tokenizer", "vocab", *nlp.component_names]
    return [nlp.path / name for name in names] if nlp.path else []


def is_pipeline(folder: Path) -> bool:
    return (folder / "config.cfg").is_file() and (folder / "meta.json").is_file()
