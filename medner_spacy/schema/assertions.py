"""`span._.assertion` and `span._.assertion_cue`, and where a Doc keeps them."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat

from spacy.tokens import Doc, Span

# Where several fit, the first wins.
ASSERTIONS = ("negated", "hypothetical", "uncertain", "family", "historical", "present")
_EXTENSIONS = ("assertion", "assertion_cue")

Verdict = tuple[str | None, str | None]


def key_name(label: str) -> str:
    """A verdict depends on the label, so it is kept under it: relabelling leaves none stale."""
    return f"assertion:{label}"


def assertions_of(doc: Doc, entities: Iterable[tuple[int, int, str]]) -> list[Verdict]:
    """The assertion and cue of each (start, end, label), without making Spans."""
    stored = doc.user_data.get
    return [
        # `Doc.from_json` hands over the bounds alone, so its values are under no label.
        tuple(
            stored(("._.", key_name(label), start, end))
            or stored(("._.", key_name(""), start, end), (None, None))
        )
        for start, end, label in entities
    ]


def write_assertions(
    doc: Doc,
    starts: Sequence[int],
    ends: Sequence[int],
    key_names: Iterable[str],
    assertions: Sequence[str | None],
    cues: Sequence[str | None],
) -> None:
    columns = (
        (key_names, zip(assertions, cues, strict=True)),
        # `Doc.to_json` reads these two directly, not through the getters.
        (repeat("assertion"), assertions),
        (repeat("assertion_cue"), cues),
    )
    for names, values in columns:
        # spaCy moves keys of this shape along with the text in `from_docs` and `as_doc`.
        doc.user_data.update(zip(zip(repeat("._."), names, starts, ends), values, strict=True))


def _verdict(span: Span) -> Verdict:
    return assertions_of(span.doc, [(span.start_char, span.end_char, span.label_)])[0]


def _get(part: int, span: Span) -> str | None:
    return _verdict(span)[part]


def _set(part: int, span: Span, value: str | None) -> None:
    assertion, cue = (value if i == part else old for i, old in enumerate(_verdict(span)))
    names = [key_name(span.label_)]
    write_assertions(span.doc, [span.start_char], [span.end_char], names, [assertion], [cue])


for _part, _name in enumerate(_EXTENSIONS):
    Span.set_extension(_name, getter=partial(_get, _part), setter=partial(_set, _part), force=True)
