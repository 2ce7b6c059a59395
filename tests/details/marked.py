"""Texts whose mentions are written [mention|LABEL field=value ...]."""

import re
from pathlib import Path

from medner_spacy.schema.details import DETAILS

_MARK = re.compile(r"\[([^\[\]|]+)\|([A-Z]+)([^\[\]]*)\]")
_TYPES = {field.name: field.type for field in DETAILS.fields}
CASES = [
    line
    for line in Path(__file__).with_name("cases.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]


def marked_doc(nlp, line):
    """A Doc with its entities, and the details that are written beside each."""
    text, entities, expected = "", [], []
    parts = _MARK.split(line.replace("¶", "\n").replace("→", "\t"))
    for before, mention, label, fields in zip(*[iter(parts)] * 4, strict=False):
        text += before
        entities.append((len(text), len(text) + len(mention), label))
        text += mention
        pairs = dict(field.split("=", 1) for field in fields.split())
        if label == "TEST" and "value" in pairs:
            pairs.setdefault("result", pairs["value"])
        expected.append({k: _TYPES[k](v.replace("_", " ")) for k, v in pairs.items()})
    doc = nlp.make_doc(text + parts[-1])
    doc.ents = [doc.char_span(*entity) for entity in entities]
    return doc, expected


def details_in(nlp, line):
    return [span._.details for span in nlp(marked_doc(nlp, line)[0]).ents]
