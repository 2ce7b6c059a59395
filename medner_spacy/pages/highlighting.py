"""A stretch of text with its entities, drawn by displaCy: inner ones inside the outer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer

from ..schema.gold import Entity, longest_first

_MARK = (
    '<mark class="entity {state}" style="background: {bg}">{text}'
    '<span class="label">{label}</span></mark>'
)
_GOLDEN_ANGLE = 137.5


class Look(NamedTuple):
    """`state` is a CSS class, and `note` follows the label."""

    state: str = ""
    note: str = ""


class Highlighter:
    def __init__(self, labels: Iterable[str]) -> None:
        self._renderer = EntityRenderer({"template": _MARK})
        self._colours: dict[str, str] = {}
        for label in sorted(set(labels)):
            self._colour(label)

    def _colour(self, label: str) -> str:
        if label not in self._colours:
            hue = (200 + len(self._colours) * _GOLDEN_ANGLE) % 360
            self._colours[label] = f"hsl({hue:.0f} 75% 87%)"
        return self._colours[label]

    def __call__(self, text: str, looks: Mapping[Entity, Look], start: int, end: int) -> Markup:
        """Draw `text[start:end]`. Entities that cross others go on further copies of it."""
        visible = {
            Entity(max(entity.start, start), min(entity.end, end), entity.label): look
            for entity, look in looks.items()
            if entity.start < end and entity.end > start
        }
        # Notes often end in blank lines, which would only leave a hole in the page.
        end = max([start + len(text[start:end].rstrip()), *(entity.end for entity in visible)])
        markup, crossing = self._draw(text, visible, list(visible), start, end)
        while crossing:
            layer, crossing = self._draw(text, visible, crossing, start, end)
            markup += layer
        return Markup(markup)

    def _draw(
        self, text: str, looks: Mapping[Entity, Look], entities: list[Entity], start: int, end: int
    ) -> tuple[str, list[Entity]]:
        """The markup, and the entities that had no place in it."""
        outer, rest = longest_first(entities)
        starts = [entity.start for entity in outer]
        inside: defaultdict[Entity, list[Entity]] = defaultdict(list)
        crossing = []
        for entity in rest:
            index = bisect_right(starts, entity.start) - 1
            if index >= 0 and entity.end <= outer[index].end:
                inside[outer[index]].append(entity)
            else:
                crossing.append(entity)

        spans = []
        for entity in outer:
            state, note = looks[entity]
            params = {"state": state, "bg": self._colour(entity.label)}
            if entity in inside:
                params["text"], left_over = self._draw(text, looks, inside[entity], *entity[:2])
                crossing += left_over
            # displaCy escapes the text, but not the label.
            label = str(escape(f"{entity.label} {note}".strip()))
            offsets = {"start": entity.start - start, "end": entity.end - start}
            spans.append({**offsets, "label": label, "params": params})
        return self._renderer.render_ents(text[start:end], spans, None).strip(), crossing
