"""`report.html`: examples of each label's mistakes, and the scores as tables and figures."""

from collections import Counter, defaultdict
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from ..pages.highlighting import Look, highlight
from ..pages.rendering import render
from ..pages.tables import label_table
from ..schema.gold import Entity
from ..scoring.mistakes import KINDS
from . import figures
from .cases import ENOUGH_GOLD, MISTAKES_FILE, Case, weakest_labels, worst_first
from .predictions import TaggedText
from .warnings import warnings_of

_EXAMPLES_A_LABEL = 5
_WORST_TEXTS = 10
# The maps grow with the square of this.
_MOST_MAPPED_LABELS = 40


class Example(NamedTuple):
    """`repeats` counts the mistakes with the same words and labels."""

    case: Case
    repeats: int
    gold: Markup
    predicted: Markup


class LabelMistakes(NamedTuple):
    label: str
    kinds: Counter[str]
    examples: list[Example]


def report_page(
    metrics: dict[str, Any],
    cases: list[Case],
    transitions: tuple[list[str], np.ndarray] | None,
    crf_name: str | None,
    *,
    is_masked: bool,
) -> str:
    # A confusion of two labels is a mistake of both.
    by_label = defaultdict(list)
    for case in cases:
        for label in {entity.label for entity in case.mistake.entities}:
            by_label[label].append(case)
    fits = transitions is not None and len(transitions[0]) <= 4 * _MOST_MAPPED_LABELS + 1
    return render(
        __package__,
        "report.html",
        metrics=metrics,
        warnings=warnings_of(metrics),
        lead=weakest_labels(metrics),
        mistakes=[_label_mistakes(label, by_label[label]) for label in worst_first(metrics)],
        worst_texts=_worst_texts(cases),
        mistakes_file=MISTAKES_FILE,
        enough_gold=ENOUGH_GOLD,
        is_masked=is_masked,
        labels=label_table(metrics),
        figures=figures,
        has_confusion=len(metrics["confusion"]["labels"]) <= _MOST_MAPPED_LABELS,
        transitions=transitions if fits else None,
        crf_name=crf_name,
    )


def _worst_texts(cases: list[Case]) -> list[tuple[TaggedText, int]]:
    texts = {case.source.number: case.source for case in cases}
    counts = Counter(case.source.number for case in cases)
    return [(texts[number], count) for number, count in counts.most_common(_WORST_TEXTS)]


def _label_mistakes(label: str, cases: list[Case]) -> LabelMistakes:
    """The examples take each kind of mistake in turn, with the most repeated first."""
    alike: defaultdict[tuple, list[Case]] = defaultdict(list)
    for case in cases:
        words = [(case.source.text[start:end], x) for start, end, x in case.mistake.entities]
        alike[case.mistake.kind, *words].append(case)
    commonest = sorted(alike.values(), key=len, reverse=True)
    kinds = Counter(case.mistake.kind for case in cases)
    by_kind = (
        [own for own in commonest if own[0].mistake.kind == kind]
        for kind in sorted(KINDS, key=kinds.__getitem__, reverse=True)
    )
    chosen = [own for own in chain(*zip_longest(*by_kind)) if own][:_EXAMPLES_A_LABEL]
    return LabelMistakes(label, kinds, [_example(own[0], len(own)) for own in chosen])


def _example(case: Case, repeats: int) -> Example:
    mistake, source = case.mistake, case.source

    def drawn(entities: list[Entity], wrong: Entity | None) -> Markup:
        looks = {
            entity: Look("wrong" if entity == wrong else "")
            for entity in entities
            if entity.start < mistake.end and entity.end > mistake.start
        }
        return highlight(case.shown, looks, *case.window())

    gold = drawn(source.gold.entities, mistake.gold)
    return Example(case, repeats, gold, drawn(source.predicted, mistake.predicted))
