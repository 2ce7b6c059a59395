"""Texts with their right answers: one a line, ¶ for a line break, [发热|SYMPTOM|negated]."""

import re
from typing import NamedTuple

from medner_spacy.schema.findings import ASSERTIONS
from tests.support import blank

MENTION = re.compile(rf"\[([^\[\]|]+)\|([^\[\]|]+)\|({'|'.join(ASSERTIONS)})\]")


class Decision(NamedTuple):
    line: int
    context: str
    expected: str
    found: str
    cue: str | None


def pipeline(*, with_layout=False):
    nlp = blank()
    if with_layout:
        nlp.add_pipe("medner_layout")
    nlp.add_pipe("medner_assertion")
    return nlp


def marked_doc(nlp, line):
    """A Doc with the line's entities, not yet assessed, and their right assertions."""
    text, *rest = MENTION.split(line.replace("¶", "\n"))
    spans = []
    for mention, label, after in zip(rest[::4], rest[1::4], rest[3::4], strict=True):
        spans.append((len(text), len(text) + len(mention), label))
        text += mention + after
    if re.search(r"\|\w+\]", text):
        raise ValueError(f"A mention is not written [text|LABEL|assertion]: {line}")
    doc = nlp.make_doc(text)
    doc.ents = [doc.char_span(*span) for span in spans]
    return doc, rest[2::4]


def decisions(path, *, with_layout=False):
    nlp, made = pipeline(with_layout=with_layout), []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        doc, answers = marked_doc(nlp, line)
        for span, expected in zip(nlp(doc).ents, answers, strict=True):
            before, after = doc[max(span.start - 14, 0) : span.start], doc[span.end : span.end + 10]
            context = f"{before}[{span}]{after}".replace("\n", "¶")
            made.append(Decision(number, context, expected, span._.assertion, span._.assertion_cue))
    return made
