"""The factory that spaCy finds through an entry point."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc

from ...schema import concepts  # noqa: F401  (registers the extensions)


@Language.factory("medner_linker", assigns=["span._.concept", "span._.code", "token.ent_kb_id"])
def make_linker(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .pipe import Linker

    return Linker(name)
