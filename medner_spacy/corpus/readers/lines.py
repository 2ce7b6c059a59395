"""What the line-based formats share."""

import re

_LINE_END = re.compile(r"\r*\n|\r")


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, leaves form feeds and U+2028 alone: they can be tokens."""
    return _LINE_END.split(text)


def unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. A lone quotation mark is text."""
    if len(cell) > 2 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"')
    return cell
