"""Tag columns: a token and its tag on each line, and a blank line between records."""

import re
from collections.abc import Iterator

from ...io.headings import CHINESE, SENTENCE_MARK
from ...util.wording import quoted
from ..options import OffsetUnit
from ..records import Claim, Place, Record, Remark, Stretch, label_key
from .column_rows import Layout, Row, blocks, find_layout
from .lines import lines_of
from .tags import UNKNOWN, Tag, parse_tags

_LABEL_STUDIO_ROW = re.compile(r"[ \t]-X-[ \t]_[ \t]")
# Chinese words have fewer than two characters on average.
_MAX_MEAN_WORD = 2.5


def recognises(text: str) -> bool:
    return find_layout(text) is not None


def read(text: str, name: str) -> Iterator[Record]:
    layout = find_layout(text) or Layout(" ", tag=1)
    rows = list(blocks(text, layout))
    if _LABEL_STUDIO_ROW.search(text):
        _refuse_clauses(rows, name)
    tags = parse_tags({tag for block in rows for _, _, tag in block})
    marks_ends = any(tag and tag.role == "E" for tag in tags.values())
    # Words of a language with spaces; a Chinese text has no space that its tokens do not hold.
    tokens = (token for block in rows for _, token, tag in block if tag)
    spaced = not CHINESE.search(text) and any(len(token) > 1 for token in tokens)
    for block in rows:
        record = _record(name, block, tags, marks_ends, " " if spaced else "")
        if block is rows[0]:
            record.note = "; ".join(_passed_over(text, layout))
        yield record


def _refuse_clauses(rows: list[list[Row]], name: str) -> None:
    """Label Studio parts tokens at spaces only, and tags a clause for any span in it."""
    words = [(line, token) for block in rows for line, token, _ in block if CHINESE.search(token)]
    too_long = sum(len(token) for _, token in words) > _MAX_MEAN_WORD * len(words)
    if too_long or any(SENTENCE_MARK.search(token) for _, token in words):
        line, token = max(words, key=lambda word: len(word[1]))
        raise Place(name, line).error(
            f"Label Studio's CoNLL export takes a whole clause such as {quoted(token, 20)} for one "
            "token, so the spans are lost. Export the project as JSON."
        )


def _passed_over(text: str, layout: Layout) -> Iterator[str]:
    if header := " ".join(lines_of(text)[: layout.header_line]).strip():
        yield f"{quoted(header)} above it was taken for a header"
    if layout.has_other_tags:
        yield f"of several columns of tags, only column {layout.tag + 1} is read"


def _fault(token: str, tag_name: str) -> str:
    if tag_name:
        return f"{quoted(tag_name)} is not written as the other tags"
    return f"expected a token and a tag such as B-DRUG or O, not {quoted(token)}"


def _record(
    name: str, block: list[Row], tags: dict[str, Tag | None], marks_ends: bool, joiner: str
) -> Record:
    claims: list[Claim] = []
    unknown: list[Stretch] = []
    start, is_open = 0, False
    unclosed = "its last tag does not close it" if marks_ends else ""
    for line, token, tag_name in block:
        tag, end = tags[tag_name], start + len(token)
        if tag is None:
            remark = Remark(Place(name, line), _fault(token, tag_name))
            return Record(Place(name, block[0][0]), "", malformed=remark)
        if is_open and tag.role in "IE" and label_key(tag.label) == label_key(claims[-1].label):
            claims[-1] = claims[-1]._replace(end=end)
            if tag.role == "E" and claims[-1].repair == unclosed:
                claims[-1] = claims[-1]._replace(repair="")
        elif tag.label:
            repair = {"B": unclosed, "S": ""}.get(tag.role, f"it starts with the tag {tag_name}")
            claims.append(Claim(start, end, tag.label, line=line, repair=repair))
        elif tag.role == UNKNOWN:
            unknown.append((start, end))
        start, is_open = end + len(joiner), tag.role in "BI"
    text = joiner.join(token for _, token, _ in block)
    place = Place(name, block[0][0])
    return Record(place, text, claims, unit=OffsetUnit.CODE_POINTS, unknown=unknown)
