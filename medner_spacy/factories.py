"""Importing this registers every component with spaCy, as its entry points do."""

from .pipes.assertion.factory import make_assertion
from .pipes.details.factory import make_details
from .pipes.layout.factory import make_layout
from .pipes.linker.factory import make_linker
from .pipes.ner_crf.factory import make_ner_crf

__all__ = ["make_assertion", "make_details", "make_layout", "make_linker", "make_ner_crf"]
