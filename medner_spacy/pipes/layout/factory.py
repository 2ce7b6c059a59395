"""The factory that spaCy finds through an entry point."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc

from ...schema import places  # noqa: F401  (registers the extensions)


@Language.factory(
    "medner_layout", assigns=["doc.sents", "token.is_sent_start", "doc.spans", "span._.section"]
)
def make_layout(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .pipe import LayoutReader

    return LayoutReader(name)
