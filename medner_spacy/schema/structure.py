"""A Doc's layout, found once and shared by the pipes that read it."""

from contextlib import AbstractContextManager, nullcontext
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..text.columns import text_of
from ..text.structure.headings import Headings, headings_of, shipped_headings
from ..text.structure.note import Structure
from ..util.collector import collector_paused
from .notes import COLUMN

# Beside the Doc, not in it: it follows from the text, so it need not be saved or sent anywhere.
_found: WeakKeyDictionary[Doc, Structure] = WeakKeyDictionary()
_LONG_DOC = 10_000


def structure_of(doc: Doc, headings: Headings | None = None) -> Structure:
    """Without `headings`, those that `medner_layout` used on this Doc, or else the shipped ones."""
    column, known = str(doc.user_data.get(COLUMN) or ""), _found.get(doc)
    if headings is None:
        headings = known.headings if known else headings_of((shipped_headings(),))
    if known is None or known.column != column or known.headings is not headings:
        known = _found[doc] = Structure(text_of(doc), column, headings)
    return known


def reading(doc: Doc) -> AbstractContextManager[None]:
    """A long form has so many parts that the garbage collector would take half the time."""
    return collector_paused() if len(doc) > _LONG_DOC else nullcontext()
