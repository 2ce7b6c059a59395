"""Sort errors into kinds, by pairing each wrong prediction with at most one gold entity."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from ..schema.gold import Entity, Gold
from .matching import judged

KINDS = ("boundary", "type", "missed", "spurious")

# Entities can pair up if they overlap and have the same key. The closer likeness goes first.
_ROUNDS: list[tuple[str, Callable[[Entity], Hashable]]] = [
    ("boundary", lambda entity: entity.label),
    ("type", lambda entity: (entity.start, entity.end)),
    ("type", lambda entity: None),
]


class Mistake(NamedTuple):
    kind: str
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]

    @property
    def start(self) -> int:
        return min(entity.start for entity in self.entities)

    @property
    def end(self) -> int:
        return max(entity.end for entity in self.entities)


def find_mistakes(predicted: list[Entity], gold: Gold) -> list[Mistake]:
    """The mistakes in one text, in text order."""
    missed = set(gold.entities).difference(predicted)
    spurious = {entity for entity, right in judged(predicted, gold) if not right}
    mistakes = []
    for kind, key in _ROUNDS:
        wanted, found = _grouped(missed, key), _grouped(spurious, key)
        for shared in wanted.keys() & found.keys():
            for gold_entity, prediction in pair_overlapping(wanted[shared], found[shared]):
                mistakes.append(Mistake(kind, gold_entity, prediction))
                missed.remove(gold_entity)
                spurious.remove(prediction)
    mistakes += [Mistake("missed", entity, None) for entity in missed]
    mistakes += [Mistake("spurious", None, entity) for entity in spurious]
    return sorted(mistakes, key=lambda mistake: (mistake.start, mistake.entities))


def _grouped(
    entities: Iterable[Entity], key: Callable[[Entity], Hashable]
) -> dict[Hashable, list[Entity]]:
    groups = defaultdict(list)
    for entity in entities:
        groups[key(entity)].append(entity)
    return groups


def pair_overlapping(left: list[Entity], right: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """As many overlapping pairs as there can be, with no entity in two.

    The entity that ends first takes the partner that ends first, which the rest need least.
    """
    entries = sorted(
        (entity.end, entity, side) for side, group in enumerate((left, right)) for entity in group
    )
    unstarted = sorted(entries, key=lambda entry: entry[1].start, reverse=True)
    started: tuple[list, list] = ([], [])
    for entry in entries:
        end, entity, side = entry
        while unstarted and unstarted[-1][1].start < end:
            arrival = unstarted.pop()
            heapq.heappush(started[arrival[2]], arrival)
        # Unless it was taken as a partner, this entry is now the first of its side.
        if started[side][:1] != [entry]:
            continue
        heapq.heappop(started[side])
        if started[1 - side]:
            _, partner, _ = heapq.heappop(started[1 - side])
            yield (partner, entity) if side else (entity, partner)
