"""For programs that build gold Docs themselves."""

from .schema.gold import declare_marked_labels

__all__ = ["declare_marked_labels"]
