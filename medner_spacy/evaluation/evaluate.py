"""Score a model on a DocBin, and write `metrics.json`, `report.html` and `mistakes.csv`."""

import json
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.vocab import Vocab

from ..io.docbins import docbin_files, read_docs
from ..io.outputs import Guard, head_of_file, staged
from ..io.writers.text import write_csv
from ..pages.rendering import is_page
from ..pipelines.loading import files_of, load_pipeline
from ..scoring.matching import is_annotated, share
from ..scoring.mistakes import find_mistakes
from ..util.errors import MednerError
from .cases import MISTAKES_FILE, cases_of, is_mistakes, mistakes_table
from .metrics import (
    METRICS_FILE,
    accuracy_metrics,
    confidence_of,
    coverage_fingerprint,
    fingerprint,
    mention_recall,
    mentions_of,
)
from .predictions import tag_texts
from .report import report_page
from .warnings import warnings_of

REPORT_FILE = "report.html"


def evaluate(
    model: str | Path,
    data: Path,
    output: Path,
    *,
    train: Path | None = None,
    wanted_precision: float = 0.95,
    show_identifiers: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write the files into the folder `output`, and return the metrics."""
    if not 0 < wanted_precision <= 1:
        raise MednerError(f"A precision is a fraction such as 0.95, not {wanted_precision:g}.")
    seen = mentions_of(read_docs(train, Vocab())) if train else None
    nlp = load_pipeline(model)
    crf_name, crf = _find_crf(nlp)

    inputs = [*docbin_files(data), *(docbin_files(train) if train else []), *files_of(nlp)]
    guard = Guard(inputs, overwrite, _is_earlier)
    with staged(output, guard, [REPORT_FILE, METRICS_FILE, MISTAKES_FILE]) as folder:
        tagged, seconds = tag_texts(nlp, read_docs(data, Vocab()))
        texts = [text for text in tagged if is_annotated(text.gold)]
        if not texts:
            raise MednerError(f"{data}: no annotated text, so there is nothing to score against.")
        reviewed = [(text, find_mistakes(text.predicted, text.gold)) for text in texts]
        metrics = {
            "model": str(model),
            "data": str(data),
            "data_fingerprint": fingerprint(texts),
            "coverage_fingerprint": coverage_fingerprint(texts),
            "texts": len(texts),
            "unannotated_texts": len(tagged) - len(texts),
            "characters": sum(len(text.text) for text in texts),
            "characters_per_second": share(sum(len(text.text) for text in tagged), seconds),
            **accuracy_metrics(texts, [mistake for _, found in reviewed for mistake in found]),
            "mentions": None if seen is None else mention_recall(texts, seen),
            "confidence": confidence_of(texts, wanted_precision, crf.threshold if crf else 0.0),
            "training": nlp.meta.get("training"),
        }
        metrics["warnings"] = [warning.en for warning in warnings_of(metrics)]
        # It is by far the longest, so it goes last.
        metrics["counts_per_text"] = metrics.pop("counts_per_text")
        cases = cases_of(reviewed, metrics, show_identifiers=show_identifiers)
        write_csv(mistakes_table(cases), folder / MISTAKES_FILE)
        transitions = crf.transition_scores() if crf else None
        page = report_page(metrics, cases, transitions, crf_name, is_masked=not show_identifiers)
        (folder / REPORT_FILE).write_text(page, encoding="utf-8")
        content = json.dumps(metrics, ensure_ascii=False, indent=2)
        (folder / METRICS_FILE).write_text(content + "\n", encoding="utf-8")
    return metrics


def _is_earlier(path: Path) -> bool:
    head = head_of_file(path)
    return is_page(path, "Evaluation report") or b'"data_fingerprint":' in head or is_mistakes(head)


def _find_crf(nlp: Language) -> tuple[str | None, Any]:
    """The name and the pipe of the first `ner_crf` component, if there is one."""
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == "ner_crf":
            return name, pipe
    return None, None
