"""The scores in `metrics.json`. They hold labels and numbers, and never any of the text."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..schema.gold import Entity, all_entities
from ..scoring.calibration import confidence_metrics
from ..scoring.matching import Tally, judged, share, strict_scores, tally_by_label, total
from ..scoring.mistakes import KINDS, Mistake
from ..scoring.resampling import f_interval
from .predictions import TaggedText

METRICS_FILE = "metrics.json"


def accuracy_metrics(texts: list[TaggedText], mistakes: list[Mistake]) -> dict[str, Any]:
    pairs = [(text.predicted, text.gold) for text in texts]
    tallies = tally_by_label(pairs)
    overall = total(tallies.values())
    in_gold = [tally.scores() for tally in tallies.values() if tally.gold]
    errors = Counter(mistake.kind for mistake in mistakes)
    # A span categoriser finds entities but sets no `doc.ents`.
    has_flat = any(text.flat for text in texts) or not overall.predicted
    has_overlaps = any(len(text.gold.entities) > len(text.gold.flat) for text in texts)
    by_text = _counts_per_text(texts)
    return {
        **strict_scores(pairs),
        "ents_f_interval": f_interval(counts_as_rows(by_text)),
        "macro": {key: fmean([row[key] for row in in_gold] or [0.0]) for key in "prf"},
        "relaxed": replace(overall, right=overall.right + errors["boundary"]).scores(),
        "flat": _flat_scores(texts) if has_flat and has_overlaps else None,
        "token_accuracy": _token_accuracy(texts) if has_flat else None,
        "counts": asdict(overall),
        "counts_per_type": {label: asdict(tally) for label, tally in tallies.items()},
        "unjudged_per_type": _unjudged(texts),
        "errors": {kind: errors[kind] for kind in KINDS},
        "confusion": _confusion(tallies, mistakes),
        "counts_per_text": by_text,
    }


def _counts_per_text(texts: list[TaggedText]) -> dict[str, list[int]]:
    outcomes = [[right for _, right in judged(text.predicted, text.gold)] for text in texts]
    return {
        "right": list(map(sum, outcomes)),
        "predicted": list(map(len, outcomes)),
        "gold": [len(text.gold.entities) for text in texts],
    }


def counts_as_rows(by_text: dict[str, list[int]]) -> np.ndarray:
    return np.array([by_text[key] for key in ("right", "predicted", "gold")], np.int64).T


def _unjudged(texts: list[TaggedText]) -> dict[str, int]:
    left_out: Counter[str] = Counter()
    for text in texts:
        counted = {entity for entity, _ in judged(text.predicted, text.gold)}
        left_out.update(entity.label for entity in text.predicted if entity not in counted)
    return dict(sorted(left_out.items()))


def _flat_scores(texts: list[TaggedText]) -> dict[str, float]:
    pairs = [(text.flat, replace(text.gold, entities=text.gold.flat)) for text in texts]
    return total(tally_by_label(pairs).values()).scores()


def _token_accuracy(texts: list[TaggedText]) -> float:
    """Counted on characters, the one unit that all tokenizers share."""
    known = wrong = 0
    for text in texts:
        wanted = _biluo_tags(text.gold.flat)
        found = _biluo_tags(entity for entity, _ in judged(text.flat, text.gold))
        differing = sorted({offset for offset, _ in wanted ^ found})
        is_known = ~text.gold.unknown
        known += int(is_known.sum())
        wrong += int(is_known[differing].sum())
    return share(known - wrong, known)


def _biluo_tags(entities: Iterable[Entity]) -> set[tuple[int, tuple[str, bool, bool]]]:
    """Each offset inside an entity, with its label and whether it comes first and last."""
    return {
        (offset, (label, offset == start, offset == end - 1))
        for start, end, label in entities
        for offset in range(start, end)
    }


def _confusion(tallies: dict[str, Tally], mistakes: list[Mistake]) -> dict[str, Any]:
    """Rows are gold and columns predicted. The last of each stands for no entity."""
    index = {label: position for position, label in enumerate(tallies)}
    matrix = np.diag([*(tally.right for tally in tallies.values()), 0])
    for _, gold, predicted in mistakes:
        matrix[index[gold.label] if gold else -1, index[predicted.label] if predicted else -1] += 1
    return {"labels": list(tallies), "matrix": matrix.tolist()}


def mentions_of(docs: Iterable[Doc]) -> set[str]:
    mentions: set[str] = set()
    for doc in docs:
        text = doc.text
        mentions.update(text[start:end] for start, end, _ in all_entities(doc))
    return mentions


def mention_recall(texts: list[TaggedText], seen: set[str]) -> dict[str, Any]:
    """Recall apart for gold mentions that were entities in training, and those that were not."""
    outcomes: dict[str, list[bool]] = {"seen": [], "unseen": []}
    for text in texts:
        predicted = set(text.predicted)
        for entity in text.gold.entities:
            group = "seen" if text.text[entity.start : entity.end] in seen else "unseen"
            outcomes[group].append(entity in predicted)
    return {
        group: {"gold": len(found), "r": fmean(found) if found else None}
        for group, found in outcomes.items()
    }


def confidence_of(
    texts: list[TaggedText], wanted_precision: float, current_threshold: float
) -> dict[str, Any] | None:
    return confidence_metrics(
        [
            (text.confidence.get(entity), right)
            for text in texts
            for entity, right in judged(text.predicted, text.gold)
        ],
        n_gold=sum(len(text.gold.entities) for text in texts),
        wanted_precision=wanted_precision,
        current_threshold=current_threshold,
    )


def fingerprint(texts: list[TaggedText]) -> str:
    """Equal for two runs that were scored on the same texts and gold entities."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(repr((text.text, text.annotated)).encode())
    return digest.hexdigest()


def coverage_fingerprint(texts: list[TaggedText]) -> str:
    """Equal for two runs whose gold was silent about the same stretches and labels."""
    digest = hashlib.sha256()
    for text in texts:
        marked = None if text.gold.marked is None else sorted(text.gold.marked)
        digest.update(repr(marked).encode() + text.gold.unknown.tobytes())
    return digest.hexdigest()
