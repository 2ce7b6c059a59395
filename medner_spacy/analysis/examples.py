"""The contexts that a count opens onto. A second reading finds them, so few are ever held."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..io.cells import as_text
from ..io.tagged import Tagged
from ..io.tagged_columns import RECORD
from ..pages.masking import HIDDEN, Mask, is_identifier
from ..pages.tables import shortened
from ..pages.words import FIELD_NAMES, VALUE_NAMES
from ..schema.details import DETAILS
from ..text.folding import fold
from .carried import id_of
from .counted_parts import counted_parts
from .counting import group_name
from .sections import Request

_SIDE_CHARACTERS = 20
_MENTION_CHARACTERS = 60
# Masking reads this far, so that it sees the whole of a name or a number at the context's edge.
_MARGIN = 60
_CUT_EDGE = re.compile(r"^…\w{1,3}|\w{1,3}…$")
_SENTENCE_END = re.compile("[。！？；\r\n]")
# A date would help to tell who the patient is.
_DATE = re.compile(r"(?:19|20)\d\d[-/.年]{1,2}\d\d?[-/.月]{1,2}\d\d?")
_FACTS = ["section", *(field.name for field in DETAILS.fields if field.name != "date")]
_folded = lru_cache(maxsize=2**16)(fold)


class Topic(NamedTuple):
    """A count: of a folded term, in a group or in all, among the mentions with these assertions."""

    group: str | None
    label: str
    term: str
    states: tuple[str | None, ...]


class Example(NamedTuple):
    """`mention` is empty if the context has it twice, and nothing tells which one is meant."""

    record: str
    before: str
    mention: str
    after: str
    assertion: str | None
    facts: list[tuple[str, str]]


def find_examples(
    parts: Iterable[Tagged], wanted: Mapping[Topic, int], request: Request, mask: Mask
) -> dict[Topic, list[Example]]:
    """For each topic, the wanted number of examples, from the first records that have it."""
    found: defaultdict[Topic, dict[Hashable, Example]] = defaultdict(dict)
    waiting: dict[tuple[str | None, str, str], list[Topic]] = {}
    for topic in filter(wanted.get, wanted):
        waiting.setdefault(topic[:3], []).append(topic)
    unfilled = sum(map(len, waiting.values()))
    for owner, part in counted_parts(parts if unfilled else (), request.per):
        if part.text is None and "context" not in part.findings:
            continue
        groups = [None, group_name(part, request.by)] if request.by else [None]
        for row, label, term, state in _terms(part):
            for group in groups:
                for topic in tuple(waiting.get((group, label, term), ())):
                    is_new = state in topic.states and owner not in found[topic]
                    if is_new and (example := _example(part, row, mask)):
                        found[topic][owner] = example
                        if len(found[topic]) == wanted[topic]:
                            waiting[topic[:3]].remove(topic)
                            unfilled -= 1
        if not unfilled:
            break
    return {topic: list(own.values()) for topic, own in found.items() if own}


def _terms(part: Tagged) -> Iterator[tuple[int, str, str, str | None]]:
    findings = part.findings
    concepts = findings.get("concept") or findings["text"]
    columns = findings["label"], findings["text"], concepts, findings["assertion"]
    for row, (label, text, concept, state) in enumerate(zip(*columns, strict=True)):
        yield row, label, _folded(concept or text), state


def _example(part: Tagged, row: int, mask: Mask) -> Example | None:
    finding = {name: column[row] for name, column in part.findings.items()}
    labelled = zip(part.findings["label"], part.findings["text"], strict=True)
    names = [text for label, text in labelled if label in mask.labels]
    names += [as_text(cell) for name, cell in part.fields.items() if _is_name_column(name)]
    text, start, end = _surroundings(part.text, finding)
    if not text:
        return None
    text = _DATE.sub(lambda date: HIDDEN * len(date[0]), mask(text, names))
    before, mention, after = text[:start], text[start:end], text[end:]
    if mention:
        before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
        before = shortened(before[::-1], _SIDE_CHARACTERS)[::-1]
        after = shortened(after, _SIDE_CHARACTERS)
    if finding.get("result"):
        finding |= {"value": None, "value_to": None}  # They would only repeat it.
    facts = [(FIELD_NAMES[name], _fact(finding.get(name), mask, names)) for name in _FACTS]
    return Example(
        id_of(part.fields.get(RECORD)),
        before,
        shortened(mention, _MENTION_CHARACTERS),
        shortened(after, 2 * _MARGIN),
        finding["assertion"],
        [(name, value) for name, value in facts if value],
    )


def _surroundings(text: str | None, finding: dict[str, Any]) -> tuple[str, int, int]:
    """Some text around a mention, and the mention's offsets in it."""
    if text is not None:
        first = max(0, finding["start"] - _MARGIN)
        start, end = finding["start"] - first, finding["end"] - first
        return text[first : finding["end"] + _MARGIN], start, end
    mention = finding["text"]
    # Where a long sentence was cut, part of a name may be left, which nothing would recognise.
    context = _CUT_EDGE.sub("…", as_text(finding["context"]))
    if context.count(mention) != 1:
        return context, 0, 0
    return context, context.index(mention), context.index(mention) + len(mention)


@lru_cache(maxsize=4096)
def _is_name_column(name: str) -> bool:
    return is_identifier(name) or fold(name).endswith(("姓名", "name"))


def _fact(cell: Any, mask: Mask, names: list[str]) -> str:
    text = f"{cell:.10g}" if isinstance(cell, float) else as_text(cell).removesuffix(".0")
    return VALUE_NAMES.get(text) or (text and shortened(mask(text, names), _SIDE_CHARACTERS))
