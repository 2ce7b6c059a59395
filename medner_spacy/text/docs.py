"""The Doc that our tokenizers make, whose JSON `Doc.from_json` can read back."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.tokens import Doc, Span
from spacy.tokens.doc import pickle_doc
from spacy.util import get_words_and_spaces

# Span extensions that are kept by label, each with a way to read it for the entity at some bounds.
# spaCy exports the value that was last stored for the bounds, even if the label has changed since.
LABELLED_EXTENSIONS: dict[str, Callable[[Span], Any]] = {}


class TextDoc(Doc):
    # What it was made from, since `Doc.text` joins the tokens anew each time.
    source_text: str | None = None

    def to_json(self, underscore: Sequence[str] | None = None) -> dict[str, Any]:
        return to_json(self, underscore)

    def __reduce__(self) -> tuple:
        return pickle_doc(self)


def to_json(doc: Doc, underscore: Sequence[str] | None = None) -> dict[str, Any]:
    """As `Doc.to_json`, but with white space as `Doc.from_json` needs it, and no stale value."""
    stored = {key[1] for key in doc.user_data if isinstance(key, tuple) and len(key) > 1}
    # spaCy refuses a name for which a Doc has no value, as when it has no entity.
    names = [name for name in underscore or () if name in stored or name not in LABELLED_EXTENSIONS]
    data = Doc.to_json(doc, names)
    for name, items in data.get("underscore_span", {}).items():
        for item in items if name in LABELLED_EXTENSIONS else ():
            span = doc.char_span(item["start"], item["end"], alignment_mode="expand")
            item["value"] = LABELLED_EXTENSIONS[name](span)
    _join_white_space(data)
    return data


def _join_white_space(data: dict[str, Any]) -> None:
    """spaCy expects one space to belong to the token before it, and any more to be one token."""
    text, old_tokens = data["text"], data["tokens"]
    by_start = {token["start"]: token for token in old_tokens}
    words = [text[token["start"] : token["end"]] for token in old_tokens]
    tokens, start = [], 0
    for number, (word, has_space) in enumerate(
        zip(*get_words_and_spaces(words, text), strict=True)
    ):
        tokens.append(
            by_start.get(start, {}) | {"id": number, "start": start, "end": start + len(word)}
        )
        start += len(word) + has_space
    ids = {token["start"]: token["id"] for token in tokens}
    for token in tokens:
        if "head" in token:
            token["head"] = ids.get(old_tokens[token["head"]]["start"], token["id"])
    data["tokens"] = tokens
    ends = {token["end"] for token in tokens}
    groups = [data.get("sents", []), *data.get("spans", {}).values()]
    for spans in [*groups, *data.get("underscore_span", {}).values()]:
        for span in spans:
            while span["start"] < span["end"] and span["start"] not in ids:
                span["start"] += 1
            while span["start"] < span["end"] and span["end"] not in ends:
                span["end"] -= 1
        spans[:] = [span for span in spans if span["start"] < span["end"]]
