"""Notes, lines and JSON."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, TextIO

from ...util.errors import MednerError
from ..cells import to_json
from ..decoding import (
    BOM,
    LONE_SURROGATE,
    MAX_ROW_CHARACTERS,
    decode,
    head_of,
    is_damaged,
    stream_lines,
    undecodable,
)
from ..headings import is_usual_name, key_of, matching
from ..json_values import is_json, json_values
from ..tables import Bad, Fields, Numbered, Table

MAX_JSON_CHARACTERS = 200_000_000
# Not strict: real files hold raw tabs in their strings. pandas writes NaN for null.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SPREAD_JSON = re.compile(r"\s*(\[|\{\s*\n)")
_FIRST_LINE = re.compile(r"\s*([^\r\n]*)")
_ENVELOPE_KEYS = {"data", "rows", "records", "list", "items", "result", "results", "数据"}


def looks_like_table(head: str, wanted: str | None) -> bool:
    """Whether a text is JSON, or starts with a header that names the text column."""
    line = _FIRST_LINE.match(head)[1]  # type: ignore[index]
    cells = re.split("[\t,;|]", line[:10_000].replace('"', ""))
    return is_json(head) or bool((len(cells) > 1 or wanted) and matching(cells, wanted))


def small_text(stream: BinaryIO, name: str, encoding: str | None) -> str | Bad:
    if os.fstat(stream.fileno()).st_size > MAX_ROW_CHARACTERS:
        return Bad("too long for one text. If each line is a text, pass --lines.")
    try:
        text = decode(stream.read(), name, encoding)
    except MednerError:
        return Bad(undecodable(encoding))
    # UTF-16 without its byte-order mark, or no text at all.
    return Bad(undecodable(encoding)) if text.count("\0") > 1 + len(text) // 100 else text


def whole_file(text: str | Bad, name: str) -> Table:
    record = text if isinstance(text, Bad) else {"text": text}
    return Table(name, iter([(0, record)]), is_plain_text=True)


def each_line(stream: TextIO, name: str, encoding: str | None) -> Table:
    records = (
        (number, Bad(undecodable(encoding)) if is_damaged(line) else {"text": line.rstrip("\r\n")})
        for number, line in enumerate(stream_lines(stream, name), 1)
        if line.strip()
    )
    return Table(name, records, is_plain_text=True)


def json_table(stream: TextIO, name: str, encoding: str | None, wanted: Sequence[str]) -> Table:
    read = _json_document if _SPREAD_JSON.match(head_of(stream)) else _json_lines
    records = (
        (line, record)
        for line, value in read(stream, name, encoding)
        for record in _unwrapped(value, wanted) or [value]
    )
    return Table(name, records)


def _unwrapped(value: Fields | Bad, wanted: Sequence[str]) -> list[Fields | Bad]:
    """The records in a web service's answer, such as {"msg": "OK", "data": [...]}."""
    if isinstance(value, Bad) or _ENVELOPE_KEYS.isdisjoint(map(str.lower, value)):
        return []
    texts = [
        key for key, inner in value.items() if isinstance(inner, str) and key_of(key) != "message"
    ]
    if any(matching(texts, name) for name in wanted or [""]) or any(map(is_usual_name, texts)):
        return []
    for key, inner in value.items():
        if key.lower() not in _ENVELOPE_KEYS:
            continue
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            return [_as_record(item, may_have_halves=False) for item in inner]
        if isinstance(inner, dict) and (records := _unwrapped(inner, wanted)):
            return records
    return []


def _json_lines(stream: TextIO, name: str, encoding: str | None) -> Iterator[Numbered]:
    for number, line in enumerate(stream_lines(stream, name), 1):
        if not (line := line.strip(f" \t\r\n,\x1a{BOM}")):
            continue
        try:
            record = _as_record(_DECODER.decode(line), bool(_ESCAPED_SURROGATE.search(line)))
        except (ValueError, RecursionError):
            record = Bad("not valid JSON.")
        yield number, Bad(undecodable(encoding)) if is_damaged(line) else record


def _json_document(stream: TextIO, name: str, encoding: str | None) -> Iterator[Numbered]:
    """An array, or objects over several lines. A fault in one hides where the next begins."""
    stream.seek(0)
    text = stream.read(MAX_JSON_CHARACTERS)
    if len(text) == MAX_JSON_CHARACTERS:
        raise MednerError(
            f"{name}: past the limit of {MAX_JSON_CHARACTERS:,} characters for a JSON array. "
            "Save it as JSON Lines, which has no limit."
        )
    if is_damaged(text):
        raise MednerError(f"{name}: {undecodable(encoding)}")
    has_halves = bool(_ESCAPED_SURROGATE.search(text))
    for line, value in json_values(text, name, _DECODER):
        yield line, _as_record(value, has_halves)


def _as_record(value: Any, may_have_halves: bool) -> Fields | Bad:
    if not isinstance(value, dict):
        return Bad("not a JSON object.")
    # Half an emoji fits in no Doc and no file. One character for another keeps the offsets.
    return json.loads(LONE_SURROGATE.sub("\ufffd", to_json(value))) if may_have_halves else value
