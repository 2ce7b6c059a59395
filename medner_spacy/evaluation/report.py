"""`report.html`: the scores as tables and figures, and the worst texts beside their gold."""

import heapq
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from ..pages.highlighting import Highlighter, Look
from ..pages.rendering import render
from ..pages.tables import label_table
from ..scoring.matching import judged
from ..scoring.mistakes import Mistake
from . import figures
from .predictions import TaggedText

_WORST_TEXTS = 15
_EXCERPTS_A_TEXT = 4
_EXCERPT_CHARACTERS = 200
_CONTEXT_CHARACTERS = 20


class Excerpt(NamedTuple):
    start: int
    end: int
    gold: Markup
    predicted: Markup


def report_page(
    metrics: dict[str, Any],
    reviewed: list[tuple[TaggedText, list[Mistake]]],
    transitions: tuple[list[str], np.ndarray] | None,
    crf_name: str | None,
) -> str:
    worst = heapq.nlargest(_WORST_TEXTS, reviewed, key=lambda pair: len(pair[1]))
    highlight = Highlighter(
        entity.label for text, _ in worst for entity in (*text.gold.entities, *text.predicted)
    )
    return render(
        __package__,
        "report.html",
        metrics=metrics,
        labels=label_table(metrics),
        figures=figures,
        transitions=transitions,
        crf_name=crf_name,
        worst=[
            (text, len(mistakes), _excerpts(text, mistakes, highlight))
            for text, mistakes in worst
            if mistakes
        ],
    )


def _excerpts(text: TaggedText, mistakes: list[Mistake], highlight: Highlighter) -> list[Excerpt]:
    gold = dict.fromkeys(text.gold.entities, Look())
    predicted = dict.fromkeys(text.predicted, Look("unjudged"))
    predicted.update((entity, Look()) for entity, _ in judged(text.predicted, text.gold))
    for mistake in mistakes:
        look = Look("wrong", f"· {mistake.kind}")
        if mistake.gold:
            gold[mistake.gold] = look
        if mistake.predicted:
            predicted[mistake.predicted] = look
    return [
        Excerpt(start, end, *(highlight(text.text, side, start, end) for side in (gold, predicted)))
        for start, end in _windows(text, mistakes)
    ]


def _windows(text: TaggedText, mistakes: list[Mistake]) -> list[tuple[int, int]]:
    """A short text whole; of a long one, the surroundings of its first mistakes."""
    length = len(text.text)
    if length <= _EXCERPT_CHARACTERS:
        return [(0, length)]
    windows: list[tuple[int, int]] = []
    for mistake in mistakes:
        start = max(0, mistake.start - _CONTEXT_CHARACTERS)
        end = min(length, mistake.end + _CONTEXT_CHARACTERS, start + _EXCERPT_CHARACTERS)
        if windows and start <= windows[-1][1] and end - windows[-1][0] <= _EXCERPT_CHARACTERS:
            windows[-1] = (windows[-1][0], max(end, windows[-1][1]))
        elif len(windows) < _EXCERPTS_A_TEXT:
            windows.append((start, end))
        else:
            break
    return [_with_whole_entities(text, start, end) for start, end in windows]


def _with_whole_entities(text: TaggedText, start: int, end: int) -> tuple[int, int]:
    """Widen a window that cuts an entity, which would look like a boundary error."""
    entities = [*text.gold.entities, *text.predicted]
    lowest, highest = start - _EXCERPT_CHARACTERS, end + _EXCERPT_CHARACTERS
    for entity in sorted(entities, reverse=True):
        if lowest <= entity.start < start < entity.end:
            start = entity.start
    for entity in sorted(entities):
        if entity.start < end < entity.end <= highest:
            end = entity.end
    return start, end
