"""The length of a run, and the learning rate along it."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from spacy.language import Language
from spacy.util import registry, resolve_dot_names

from ..pipelines.loading import crf_pipes
from ..pipelines.privacy import strip_identifiers
from ..util.errors import MednerError

AUTOMATIC = -1
# A fresh model first learns to find nothing, and so scores below its untrained guesses.
LEAST_PATIENCE = 300
# The share of the peak rate that is safe to hold for any number of steps.
STEADY_SHARE = 0.25


def make_run_plan(
    epochs: float, min_steps: int = 0, evaluations: int = 10, patience: float = 0.5
) -> Callable[[Language], Language]:
    """Fit the run to the corpus: `epochs` passes, but at least `min_steps` updates.

    spaCy's `max_steps` and `max_epochs` remain upper limits. Where its `eval_frequency` and
    `patience` are -1, they follow from `evaluations`, and from `patience` as a share of the run.
    """

    def plan(nlp: Language) -> Language:
        # A sourced component may be an older one, and is not initialized.
        strip_identifiers(nlp)
        config = nlp.config.interpolate()
        settings, planned = config["training"], nlp.config["training"]
        steps = settings["max_steps"]
        if config["paths"]["train"] and settings["max_epochs"] >= 0:
            (corpus,) = resolve_dot_names(config, [settings["train_corpus"]])
            batcher = registry.resolve({"batcher": settings["batcher"]})["batcher"]
            per_epoch = sum(1 for _ in batcher(corpus(nlp)))
            wanted = max(round(epochs * per_epoch), min_steps, 1)
            steps = min(filter(None, [wanted, steps, settings["max_epochs"] * per_epoch]))
            planned["max_epochs"] = 0
        if settings["eval_frequency"] == AUTOMATIC:
            planned["eval_frequency"] = max(1, steps // evaluations)
            # The last step must be scored, or it could never be the best.
            steps -= steps % planned["eval_frequency"]
        if settings["patience"] == AUTOMATIC:
            # spaCy counts patience in steps, and would give up between two evaluations.
            interval, waiting = planned["eval_frequency"], max(patience * steps, LEAST_PATIENCE)
            planned["patience"] = interval * max(2, round(waiting / interval))
        planned["max_steps"] = steps
        return nlp

    return plan


def warmup_then_decay(rate: float, steps: int | str, warmup: float = 0.05) -> Iterator[float]:
    """Rise to `rate` over the first `warmup` share of the steps, then fall in a line toward 0.

    Outside `spacy train`, as in `nlp.update`, spaCy leaves `${training.max_steps}` as text. Such a
    loop has no known length, and gets a steady rate.
    """
    if not isinstance(steps, str):
        return _rise_and_fall(rate, steps, warmup)
    if not steps.startswith("${"):
        raise MednerError(f"medner.WarmupThenDecay.v1: steps must be a number, not {steps!r}.")
    # Thinc takes a generator, and no other iterator.
    return (STEADY_SHARE * rate for _ in count())


def _rise_and_fall(rate: float, steps: int, warmup: float) -> Iterator[float]:
    for step in count(1):
        rising = step / max(1.0, warmup * steps)
        falling = (steps + 2 - step) / max(1.0, (1 - warmup) * steps) if steps else 1.0
        yield rate * max(0.0, min(1.0, rising, falling))


def make_plateau_watch(
    factor: float = 0.5, patience: int = 1
) -> Callable[[Language, dict[str, Any]], None]:
    """Multiply the rates by `factor` after each `patience` evaluations with no better dev F1."""

    def watch(nlp: Language, progress: dict[str, Any]) -> None:
        best, stalled, slowdowns = -1.0, 0, 0
        for row in nlp.meta["training"]["history"]:
            best, stalled = (row["dev_f"], 0) if row["dev_f"] > best else (best, stalled + 1)
            # A fresh model scores nothing at first, which is no plateau.
            stalled = stalled if row["dev_f"] else 0
            slowdowns += bool(stalled) and stalled % patience == 0
        for pipe in crf_pipes(nlp):
            pipe.rate_factor = factor**slowdowns

    return watch
