"""Pieces of messages."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object, width: int = 40) -> str:
    """A user's value for a message: short, on one line, with control characters escaped."""
    shown = repr(value)
    return shown if len(shown) <= width else f"{shown[:width]}…"
