"""For programs that build or export Docs themselves."""

from .schema.gold import declare_marked_labels
from .text.docs import to_json

__all__ = ["declare_marked_labels", "to_json"]
