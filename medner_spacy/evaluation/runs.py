"""An evaluation, read back from its `metrics.json`."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..pages.words import Phrase
from ..util.errors import MednerError
from .figures import History
from .metrics import METRICS_FILE, counts_as_rows
from .warnings import warnings_of


class Run(NamedTuple):
    """`coverage_fingerprint` and `counts_per_text` are None in the files of release 0.3.0."""

    name: str
    model: str
    data: str
    texts: int
    data_fingerprint: str
    coverage_fingerprint: str | None
    precision: float
    recall: float
    f: float
    f_interval: list[float] | None
    f_by_label: dict[str, float]
    counts_per_text: np.ndarray | None
    characters_per_second: float
    training_seconds: float | None
    history: History
    warnings: list[Phrase]

    def has_data_of(self, other: "Run") -> bool:
        coverages = {self.coverage_fingerprint, other.coverage_fingerprint} - {None}
        is_same = (self.data_fingerprint, self.texts) == (other.data_fingerprint, other.texts)
        return is_same and len(coverages) < 2


def read_runs(folders: list[Path]) -> list[Run]:
    """Each goes by its folder's name, or by its path where that is not enough."""
    names = [folder.resolve().name for folder in folders]
    return [
        _read_run(folder, name if names.count(name) == 1 else str(folder))
        for folder, name in zip(folders, names, strict=True)
    ]


def _read_run(folder: Path, name: str) -> Run:
    path = folder / METRICS_FILE
    if not path.is_file():
        raise MednerError(f"{folder}: no {METRICS_FILE} there. Make one with `medner evaluate`.")
    try:
        metrics = json.loads(path.read_bytes())
        training = metrics["training"] or {"seconds": None, "history": []}
        return Run(
            name=name,
            model=str(metrics["model"]),
            data=str(metrics["data"]),
            texts=int(metrics["texts"]),
            data_fingerprint=str(metrics["data_fingerprint"]),
            coverage_fingerprint=metrics.get("coverage_fingerprint"),
            precision=float(metrics["ents_p"]),
            recall=float(metrics["ents_r"]),
            f=float(metrics["ents_f"]),
            f_interval=metrics["ents_f_interval"],
            f_by_label={label: row["f"] for label, row in metrics["ents_per_type"].items()},
            counts_per_text=_counts_per_text(metrics),
            characters_per_second=float(metrics["characters_per_second"]),
            training_seconds=training["seconds"],
            history=training["history"],
            warnings=warnings_of(metrics),
        )
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise MednerError(f"{path}: not a file that `medner evaluate` wrote.") from error


def _counts_per_text(metrics: dict[str, Any]) -> np.ndarray | None:
    if "counts_per_text" not in metrics:
        return None
    counts = counts_as_rows(metrics["counts_per_text"])
    if counts.shape != (metrics["texts"], 3):
        raise ValueError("counts_per_text must have an entry for each text")
    return counts
