"""The factory that spaCy finds through an entry point."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc

from ...schema import details  # noqa: F401  (registers the extension)


@Language.factory("medner_details", assigns=["span._.details"])
def make_details(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .pipe import DetailReader

    return DetailReader(name)
