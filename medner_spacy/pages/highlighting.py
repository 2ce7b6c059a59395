"""A stretch of text with its entities, drawn by displaCy: inner ones inside the outer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer

from ..schema.gold import Entity, longest_first
from .theme import label_colour
from .words import ASSERTION_NAMES, chinese, joined, label_name

_MARK = '<mark class="entity {state}" style="--label:{colour}"{row}>{text}{label}</mark>'
_RENDERER = EntityRenderer({"template": _MARK})


class Look(NamedTuple):
    """`state` is an assertion or another CSS class, and `note` follows the label.

    `row` is the entity's place in a table of findings.
    """

    state: str = ""
    note: str = ""
    row: int | None = None


@lru_cache(maxsize=4096)
def _notes(label: str, state: str, note: str) -> str:
    """In attributes, so that the text between them can be searched and copied."""

    def small(text: str, attributes: str = "") -> str:
        en, zh = escape(str(text)), escape(chinese(text))
        return f'<small{attributes} data-note="{en}" data-note-zh="{zh}"></small>'

    name = label_name(label)
    notes = small(joined([name, note], " ", " ") if note else name)
    if state in ASSERTION_NAMES and state != "present":
        notes += small(ASSERTION_NAMES[state], f' class="badge {state}"')
    return notes


def highlight(text: str, looks: Mapping[Entity, Look], start: int, end: int) -> Markup:
    """Draw `text[start:end]`. Entities that cross others go on further copies of it."""
    visible = {
        Entity(max(entity.start, start), min(entity.end, end), entity.label): look
        for entity, look in looks.items()
        if entity.start < end and entity.end > start
    }
    # Notes often end in blank lines, which would only leave a hole in the page.
    end = max([start + len(text[start:end].rstrip()), *(entity.end for entity in visible)])
    markup, crossing = _draw(text, visible, list(visible), start, end)
    while crossing:
        layer, crossing = _draw(text, visible, crossing, start, end)
        markup += layer
    return Markup(markup)


def _draw(
    text: str, looks: Mapping[Entity, Look], entities: list[Entity], start: int, end: int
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
        state, note, row = looks[entity]
        params = {
            "state": state,
            "colour": label_colour(entity.label),
            "row": "" if row is None else f' data-row="{row}"',
        }
        if entity in inside:
            params["text"], left_over = _draw(text, looks, inside[entity], *entity[:2])
            crossing += left_over
        # displaCy escapes the text, but not the label.
        label = _notes(entity.label, state, note)
        offsets = {"start": entity.start - start, "end": entity.end - start}
        spans.append({**offsets, "label": label, "params": params})
    return _RENDERER.render_ents(text[start:end], spans, None).strip(), crossing
