"""Strict matching: a prediction is right if its offsets and its label are in the gold."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..schema.gold import Entity, Gold


@dataclass
class Tally:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def scores(self) -> dict[str, float]:
        """Precision, recall and F1. As in spaCy, a share of nothing is zero."""
        return {
            "p": share(self.right, self.predicted),
            "r": share(self.right, self.gold),
            "f": share(2 * self.right, self.predicted + self.gold),
        }


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def judged(predicted: Iterable[Entity], gold: Gold) -> list[tuple[Entity, bool]]:
    """Each prediction that counts, and whether it is right."""
    wanted = set(gold.entities)
    return [
        (entity, entity in wanted)
        for entity in dict.fromkeys(predicted)
        if entity in wanted or gold.can_judge(entity)
    ]


def is_annotated(gold: Gold) -> bool:
    return bool(gold.entities) or not gold.unknown.all()


def tally_by_label(pairs: Iterable[tuple[list[Entity], Gold]]) -> dict[str, Tally]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for predicted, gold in pairs:
        for entity, right in judged(predicted, gold):
            tallies[entity.label].predicted += 1
            tallies[entity.label].right += right
        for entity in gold.entities:
            tallies[entity.label].gold += 1
    return dict(sorted(tallies.items()))


def total(tallies: Iterable[Tally]) -> Tally:
    counts = [(tally.right, tally.predicted, tally.gold) for tally in tallies]
    return Tally(*map(sum, zip(*counts, strict=True)))


def strict_scores(pairs: Iterable[tuple[list[Entity], Gold]]) -> dict[str, Any]:
    """Scores against the whole gold, under spaCy's keys; None if no text is annotated."""
    annotated = [(found, gold.settled(found)) for found, gold in pairs if is_annotated(gold)]
    if not annotated:
        return dict.fromkeys(["ents_p", "ents_r", "ents_f", "ents_per_type"])
    tallies = tally_by_label(annotated)
    return {
        **{f"ents_{key}": value for key, value in total(tallies.values()).scores().items()},
        "ents_per_type": {label: tally.scores() for label, tally in tallies.items()},
    }
