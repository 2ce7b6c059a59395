"""Each mistake in its text, with the worst label's first, and all of them as `mistakes.csv`."""

from collections import Counter
from typing import Any, NamedTuple

from ..io.decoding import BOM
from ..io.writers.columns import Column, Group, OutputTable
from ..io.writers.text import csv_line
from ..pages.masking import Mask
from ..pages.tables import percent
from ..pages.words import Phrase, joined, say
from ..schema.gold import Entity
from ..scoring.mistakes import Mistake
from .predictions import TaggedText

MISTAKES_FILE = "mistakes.csv"
# The F1 of a rarer label says too little to call it the worst.
ENOUGH_GOLD = 10
_CONTEXT_CHARACTERS = 20
_EXCERPT_CHARACTERS = 200
_COLUMNS = [
    *("label", "kind", "record", "id"),
    *("gold_text", "gold_label", "gold_start", "gold_end"),
    *("predicted_text", "predicted_label", "predicted_start", "predicted_end"),
    *("confidence", "context"),
]


class Case(NamedTuple):
    """`shown` is the text as it may be quoted."""

    mistake: Mistake
    source: TaggedText
    shown: str

    @property
    def label(self) -> str:
        """The gold's, unless the prediction is spurious."""
        return self.mistake.entities[0].label

    def words(self, entity: Entity) -> str:
        return self.shown[entity.start : entity.end]

    def window(self) -> tuple[int, int]:
        start = max(0, self.mistake.start - _CONTEXT_CHARACTERS)
        end = min(self.mistake.end + _CONTEXT_CHARACTERS, start + _EXCERPT_CHARACTERS)
        return start, min(end, len(self.shown))


def worst_first(metrics: dict[str, Any]) -> list[str]:
    """The labels with a mistake, by F1. Rare ones follow, and then those that the gold lacks."""
    counts, scores = metrics["counts_per_type"], metrics["ents_per_type"]

    def rank(label: str) -> tuple[bool, bool, float, int]:
        gold = counts[label]["gold"]
        return not gold, gold < ENOUGH_GOLD, scores[label]["f"], -gold

    return sorted((label for label in counts if scores[label]["f"] < 1), key=rank)


def weakest_labels(metrics: dict[str, Any]) -> Phrase | None:
    """Names the label with the lowest F1, and the one that costs the overall score most."""
    if not (labels := worst_first(metrics)):
        return None
    counts, worst = metrics["counts_per_type"], labels[0]
    f = percent(metrics["ents_per_type"][worst]["f"])
    sentences = [
        say("The worst label is {}, with an F1 of {}.", "最差的类型是 {}，F1 为 {}。", worst, f)
    ]
    wrong = {x: counts[x]["gold"] + counts[x]["predicted"] - 2 * counts[x]["right"] for x in labels}
    if (costliest := max(labels, key=wrong.__getitem__)) != worst:
        sentences.append(say("The most points are lost on {}.", "失分最多的是 {}。", costliest))
    return joined(sentences, " ", "")


def cases_of(
    reviewed: list[tuple[TaggedText, list[Mistake]]],
    metrics: dict[str, Any],
    *,
    show_identifiers: bool,
) -> list[Case]:
    mask = Mask(Counter(mention for text, _ in reviewed for mention in _mentions(text)))
    cases = []
    for text, mistakes in reviewed:
        names = (words for label, words in _mentions(text) if label in mask.labels)
        shown = text.text if show_identifiers or not mistakes else mask(text.text, names)
        cases += [Case(mistake, text, shown) for mistake in mistakes]
    ranks = {label: rank for rank, label in enumerate(worst_first(metrics))}
    return sorted(cases, key=lambda case: ranks[case.label])


def _mentions(text: TaggedText) -> list[tuple[str, str]]:
    entities = sorted({*text.gold.entities, *text.predicted})
    return [(label, text.text[start:end]) for start, end, label in entities]


def mistakes_table(cases: list[Case]) -> OutputTable:
    return OutputTable("mistakes", [*map(Column, _COLUMNS)], [], (Group(_row(x)) for x in cases))


def _row(case: Case) -> list[Any]:
    kind, gold, predicted = case.mistake
    row: list[Any] = [case.label, kind, case.source.number, case.source.record_id]
    for entity in (gold, predicted):
        row += (
            [case.words(entity), entity.label, entity.start, entity.end] if entity else [None] * 4
        )
    confidence = case.source.confidence.get(predicted) if predicted else None
    start, end = case.window()
    return [*row, confidence and round(confidence, 6), " ".join(case.shown[start:end].split())]


def is_mistakes(head: bytes) -> bool:
    """Whether a file that starts so is our table. With a reviewer's column added, it is not."""
    return head.startswith((BOM + csv_line(_COLUMNS)).encode())
