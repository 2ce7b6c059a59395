"""Seeded splits that never put one text, or one patient, on two sides."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from ..util.errors import MednerError
from ..util.wording import counted
from .records import Annotated, without_spaces

PARTS = ("train", "dev", "test")


def parse_shares(option: str) -> list[float]:
    """`80/10/10`, `8:1:1` and `0.8,0.1,0.1` all say the same."""
    try:
        numbers = [float(number.strip(" %")) for number in re.split("[/:,]", option)]
    except ValueError:
        numbers = []
    if len(numbers) != len(PARTS) or not all(0 < number < 1e12 for number in numbers):
        raise MednerError(f"--split: expected three shares above 0, like 80/10/10, not {option!r}.")
    return [number / sum(numbers) for number in numbers]


def split(
    texts: Sequence[Annotated], shares: Sequence[float], seed: int
) -> dict[str, list[Annotated]]:
    """Fill dev and test with whole groups, drawn at random. Train has the rest."""
    groups = [group for group in _groups(texts) if any(texts[i].text.strip() for i in group)]
    if len(groups) < len(PARTS):
        raise MednerError(
            f"The corpus is too small to split in three: it has {counted(len(texts), 'record')} "
            f"in {counted(len(groups), 'group')}, as equal texts and one patient's records stay "
            "together."
        )
    random.Random(seed).shuffle(groups)
    sides = [PARTS[0]] * len(texts)
    for later_parts, (part, share) in enumerate(zip(PARTS[:0:-1], shares[:0:-1], strict=True)):
        room = round(share * len(texts))
        spare = len(groups) - (len(PARTS) - 1 - later_parts)
        drawn: set[int] = set()
        for position, group in enumerate(groups):
            if len(group) <= room and len(drawn) < spare:
                drawn.add(position)
                room -= len(group)
        drawn = drawn or {min(range(len(groups)), key=lambda position: len(groups[position]))}
        for index in (index for position in drawn for index in groups[position]):
            sides[index] = part
        groups = [group for position, group in enumerate(groups) if position not in drawn]
    return {
        part: [text for text, side in zip(texts, sides, strict=True) if side == part]
        for part in PARTS
    }


def _groups(texts: Sequence[Annotated]) -> list[list[int]]:
    """The indices of the records that a chain of equal texts and patients joins."""
    parents = list(range(len(texts)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_with: dict[tuple[str, str], int] = {}
    for index, text in enumerate(texts):
        for kind, value in (("text", without_spaces(text.text)), ("patient", text.patient)):
            if value:
                parents[root(index)] = root(first_with.setdefault((kind, value), index))
    groups = defaultdict(list)
    for index in range(len(texts)):
        groups[root(index)].append(index)
    return list(groups.values())
