"""The factory that spaCy finds through an entry point. Numba loads only when it is called."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc

from ...schema import findings  # noqa: F401  (registers the extensions)


@Language.factory(
    "medner_assertion", assigns=["span._.assertion", "span._.assertion_cue", "span._.about"]
)
def make_assertion(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from .pipe import AssertionDetector

    return AssertionDetector(name)
