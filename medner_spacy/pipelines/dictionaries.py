"""`medner dictionary` and `medner concepts`: a copy of a pipeline, with more terms."""

from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ..io.outputs import Guard, staged
from ..pipes.ner_crf.dictionary_files import read_entries
from ..util.errors import MednerError, Warn
from .loading import crf_pipes, files_of, is_pipeline, load_pipeline
from .privacy import strip_identifiers, without_seen_words

# In the meta of such a copy. Unlike a trained model, it can be made again in a moment.
DICTIONARY_COPY = "dictionary_copy"


def save_with_dictionary(
    model: str,
    terms: Path,
    output: Path,
    warn: Warn,
    *,
    encoding: str | None = None,
    replace: bool = False,
    overwrite: bool = False,
) -> Language:
    """The terms join those that the model has, unless they are to `replace` them."""
    nlp = load_pipeline(model)
    pipes = crf_pipes(nlp)
    if not pipes:
        raise MednerError(f"{model}: this pipeline has no ner_crf component.")
    for pipe in pipes:
        entries = read_entries(terms, pipe.labels, encoding, warn)
        (pipe.set_dictionary if replace else pipe.extend_dictionary)(entries)
    _save_copy(nlp, terms, output, overwrite)
    return nlp


def save_with_concepts(
    model: str,
    table: Path,
    output: Path,
    warn: Warn,
    *,
    encoding: str | None = None,
    overwrite: bool = False,
) -> None:
    """A pipeline that has no linker gets one."""
    nlp = load_pipeline(model)
    linkers: list[Any] = [
        pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory == "medner_linker"
    ]
    for linker in linkers or [nlp.add_pipe("medner_linker")]:
        linker.add_table(table, encoding, warn)
    _save_copy(nlp, table, output, overwrite)


def _save_copy(nlp: Language, terms: Path, output: Path, overwrite: bool) -> None:
    is_copy = _is_dictionary_copy(output)
    guard = Guard([terms, *files_of(nlp)], overwrite, lambda entry: is_copy)
    strip_identifiers(nlp)
    nlp.meta[DICTIONARY_COPY] = True
    with staged(output, guard) as scratch:
        without_seen_words(nlp).to_disk(scratch)


def _is_dictionary_copy(folder: Path) -> bool:
    try:
        return is_pipeline(folder) and DICTIONARY_COPY in srsly.read_json(folder / "meta.json")
    except ValueError:
        return False
