"""A progress bar and a table of scores, with the learning curves saved in the pipeline's meta."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import srsly
from spacy.language import Language
from tqdm import tqdm

from ..pipelines.loading import crf_pipes

_HEADER = "epoch    step  seconds  train loss  dev loss  dev P   dev R   dev F1"
_ROW = (
    "{epoch:5} {step:7} {seconds:8.0f} {train_loss:11.4f} {dev_loss:9.4f} {:6.2f} {:7.2f} {:8.2f}"
)


def make_logger() -> Callable:
    def start(nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> tuple:
        log = _Log(nlp, stdout, stderr)
        return log.step, log.finish

    return start


class _Log:
    def __init__(self, nlp: Language, stdout: IO, stderr: IO) -> None:
        self.names = [pipe.name for pipe in crf_pipes(nlp)]
        self.record: dict[str, Any] = {"seconds": 0.0, "history": []}
        nlp.meta["training"] = self.record
        self.stdout = stdout
        self.started = time.perf_counter()
        self.tokens_before = 0
        self.best_meta: Path | None = None
        print(_HEADER, file=stdout)
        steps = nlp.config.interpolate()["training"]["max_steps"]
        total = steps + 1 if steps else None
        self.bar = tqdm(total=total, unit="step", file=stderr, leave=False, disable=None)

    def step(self, info: dict[str, Any] | None) -> None:
        self.bar.update()
        if info is None:
            return
        scores = info["other_scores"]
        loss = sum(info["losses"].get(name, 0.0) for name in self.names)
        row = {
            "step": info["step"],
            "epoch": info["epoch"],
            "seconds": time.perf_counter() - self.started,
            "train_loss": float(loss) / max(1, info["words"] - self.tokens_before),
            "dev_loss": scores.get("ents_loss", 0.0),
            "dev_f": scores.get("ents_f", 0.0),
        }
        self.tokens_before = info["words"]
        self.record["history"].append(row)
        percentages = [100 * scores.get(f"ents_{key}", 0.0) for key in "prf"]
        self.bar.write(_ROW.format(*percentages, **row), file=self.stdout)
        self.stdout.flush()
        if "output_path" in info:
            self.best_meta = Path(info["output_path"]).parent / "model-best" / "meta.json"

    def finish(self) -> None:
        self.bar.close()
        self.record["seconds"] = time.perf_counter() - self.started
        # The best checkpoint was written before the rest of the curve existed.
        if self.best_meta is not None and self.best_meta.exists():
            meta = srsly.read_json(self.best_meta)
            srsly.write_json(self.best_meta, meta | {"training": self.record})
