"""The values in a JSON file, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..util.errors import MednerError
from .decoding import BOM

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\[\s*"|\]\s*\Z))')


_BETWEEN_VALUES = re.compile(rf"[\s,{BOM}\x1a]*")


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def json_values(text: str, name: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """The values at the top of a file, or in the arrays there."""
    position, line, counted_to, in_array = 0, 1, 0, False
    while True:
        gap = _BETWEEN_VALUES.match(text, position)
        position = gap.end() if gap else position
        if position == len(text):
            break
        line += text.count("\n", counted_to, position)
        counted_to = position
        if text[position] == "[]"[in_array]:
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise MednerError(
                f"{name}, line {line}: the record that starts here is not valid JSON ({error})."
            ) from None
        except (ValueError, RecursionError):
            raise MednerError(
                f"{name}, line {line}: the JSON is too deep, or a number too long."
            ) from None
        yield line, value
    if in_array:
        line = text.rstrip().count("\n") + 1
        raise MednerError(f"{name}, line {line}: the JSON is cut short: no `]`.")
