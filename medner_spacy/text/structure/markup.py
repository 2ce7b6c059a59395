"""HTML, XML and Markdown in a text, and what a reader sees in their place."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

# A line break that markup asks for, and that is therefore never a soft one.
FORCED_BREAK = "\u2029"

_INLINE_TAGS = """
    a abbr b big cite code del em font i img input ins label mark nobr q s small span strike strong
    sub sup tt u wbr"""
_BLOCK_TAGS = """
    address article aside blockquote body br caption center col colgroup dd div dl dt figure footer
    form h1 h2 h3 h4 h5 h6 head header hr html li link main meta nav ol p pre section table tbody td
    tfoot th thead title tr ul"""
_INLINE = frozenset(_INLINE_TAGS.split())
_KNOWN = _INLINE | frozenset(_BLOCK_TAGS.split())
_NAME = "[A-Za-z][A-Za-z0-9_:.-]{0,40}+"
# No part can run past the next opening of its own kind, so an unclosed one costs linear time.
_MARKUP = re.compile(
    rf"""
    <(?P<closes>/?)(?P<name>{_NAME})(?P<attributes>\s[^<>=]*+=[^<>]*+)?\s*+/?>
    | <(?:!--(?:(?!<!--).)*?--|!doctype[^<>]*+|\?xml[^<>]*+|!\[CDATA\[|!\[[a-z][^<>]*+)>
    | &(?:[a-z][a-z0-9]{{1,8}};|\#[0-9]{{1,7}};|\#x[0-9a-f]{{1,6}};|nbsp)
    | \*(?<!\*\*)\*(?P<bold>[^\s*，。、,][^*\n，。<&]{{0,40}}+)\*\*(?!\*)
    | _x000D_ | \u200b | \u200c | \u2060 | \ufeff | \xad
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
# The pattern above is slow to search with, so this one finds where to try it.
_SIGN = re.compile(r"[<&*_\u200b\u200c\u2060\ufeff\xad](?:(?<![*_])|\*|x0)")
_CLOSING_TAG = re.compile(f"</({_NAME})>")
_CODE_END = re.compile("</(?:style|script)>", re.IGNORECASE)


class Edit(NamedTuple):
    """A stretch of the text, and what is read in its place."""

    start: int
    end: int
    shown: str = ""

    @property
    def is_break(self) -> bool:
        return self.shown.startswith((FORCED_BREAK, "\t"))


class _Piece(NamedTuple):
    """`tag` is such as `p` or `/p` where the markup is no inline one, and otherwise empty."""

    edit: Edit
    tag: str = ""


def find_markup(text: str) -> list[Edit]:
    """In text order, without overlaps."""
    if not _SIGN.search(text):
        return []
    edits: list[Edit] = []
    run: list[_Piece] = []
    for piece in _pieces(text):
        if run and (piece.edit.shown or text[run[-1].edit.end : piece.edit.start].strip()):
            edits += _edits_of_run(run, text)
            run = []
        if piece.edit.shown:
            edits.append(piece.edit)
        else:
            run.append(piece)
    return edits + _edits_of_run(run, text)


def _pieces(text: str) -> Iterator[_Piece]:
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    code_can_end, position = True, 0
    while sign := _SIGN.search(text, position):
        if not (match := _MARKUP.match(text, sign.start())):
            position = sign.start() + 1
            continue
        start, position = match.span()
        name = (match["name"] or "").lower()
        if match["bold"]:
            yield _Piece(Edit(start, start + 2))
            yield _Piece(Edit(position - 2, position))
        elif text[start] == "&":
            shown = html.unescape(match[0] if match[0] != "&NBSP;" else "&nbsp;")
            if len(shown) == 1:
                yield _Piece(Edit(start, position, " " if shown.isspace() else shown))
        elif not name:
            yield _Piece(Edit(start, position))
        elif name in ("style", "script") and code_can_end and not match["closes"]:
            end = _CODE_END.search(text, position)
            code_can_end, position = bool(end), end.end() if end else position
            yield _Piece(Edit(start, position))
        elif name == "sup" and not match["closes"] and text[position : position + 1].isdigit():
            yield _Piece(Edit(start, position, "^"))
        elif name in _INLINE or ":" in name:
            yield _Piece(Edit(start, position))
        elif name in _KNOWN or name in closed or match["attributes"] or match[0].endswith("/>"):
            yield _Piece(Edit(start, position), match["closes"] + name)


def _edits_of_run(run: list[_Piece], text: str) -> list[Edit]:
    """Tags with only white space between them make one break, or none at the text's edge."""
    blocks = [piece for piece in run if piece.tag]
    if not blocks:
        return [piece.edit for piece in run]
    start, end = run[0].edit.start, run[-1].edit.end
    # The source's own line break beside a tag adds no blank line.
    while end < len(text) and text[end].isspace():
        end += 1
    while start and text[start - 1].isspace():
        start -= 1
    if start == 0 or end == len(text):
        return [Edit(start, end)]
    first = blocks[0].edit
    shown = Edit(first.start, first.end, _break_of([piece.tag for piece in blocks]))
    parts = Edit(start, first.start), shown, Edit(first.end, end)
    return [part for part in parts if part.start < part.end]


def _break_of(tags: list[str]) -> str:
    cells, starts_row = 0, False
    for tag in tags:
        if tag in ("tr", "/tr", "table", "/table"):
            cells, starts_row = 0, True
        cells += tag in ("td", "th")
    if starts_row:
        return FORCED_BREAK + "\t" * max(cells - 1, 0)
    if cells or "/td" in tags or "/th" in tags:
        return "\t" * max(cells, 1)
    return FORCED_BREAK * (2 if tags.count("br") > 1 else 1)
