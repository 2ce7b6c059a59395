"""The fields of a form: 腹泻：否, 是否发热？是, 高血压（无） and 吸烟 有."""

import re
from typing import NamedTuple

_LONGEST_KEY = 40
_YES_OR_NO = "[是否有无無]"
_GAP = r"(?:[^\S\n]|[|│])"
_SEPARATOR = re.compile(
    rf"""
    [:：?？(（=—]
    (?: (?<=[:：]) (?!(?<=[0-9].)[0-9]) [^\S\n]*+
      | (?<=[?？]) \s*+ (?:答[:：])?+ (?=[^\W\d]{{1,3}}(?:[\s。，,；;]|\Z))
      | (?<=[=—]) —?+ [^\S\n]*+ (?={_YES_OR_NO}(?!\w))
      | (?<=[(（]) (?={_YES_OR_NO}[)）])
    )
    """,
    re.VERBOSE,
)
# Brackets are part of a key, but one that is still open comes before it.
_KEY_BACKWARDS = re.compile(
    r"[^\S\n]*+((?:[^\s:：?？，,。；;|│（(）)]|[）)](?:[^\n:：（(）)]*+[（(])?)++)"
)
_VALUE = re.compile(r"[^\n\t，,。；;|│]*")
# Only a whole line of such pairs counts, since 无 also stands alone in text parted into words.
_SPACED_LINE = re.compile(
    rf"^{_GAP}*+(?:[0-9]++[.、]?{_GAP}++)?(?:[^\s|│]++{_GAP}++{_YES_OR_NO}(?:{_GAP}++|$))++$",
    re.MULTILINE,
)
_SPACED_PAIR = re.compile(rf"([^\s|│]++){_GAP}++({_YES_OR_NO})(?![^\s|│])")
_SPACED_SIGN = re.compile(rf"{_YES_OR_NO}(?<=[\s|│].){_GAP}*+$", re.MULTILINE)
_GLUED_ANSWER = re.compile(f"{_YES_OR_NO}(?=..)(?<!是(?=否))(?<!有(?=[无無]))")


class FormField(NamedTuple):
    """The value runs to the end of its clause, or to the next field's key. It may be empty."""

    key_start: int
    key_end: int
    value_start: int
    value_end: int


def find_fields(text: str) -> list[FormField]:
    """In text order."""
    keys: list[tuple[int, int, int]] = []
    for separator in _SEPARATOR.finditer(text):
        at = separator.start()
        if key := _KEY_BACKWARDS.match(text[max(at - _LONGEST_KEY, 0) : at][::-1]):
            start = at - key.end()
            if keys and start <= keys[-1][2]:
                # In 发热：无咳嗽：有 the first field's answer touches the second's key.
                start = keys[-1][2] + bool(_GLUED_ANSWER.match(text, keys[-1][2], at))
            keys.append((start, max(at - key.start(1), start), separator.end()))
    limits = [start for start, _, _ in keys[1:]] + [len(text)]
    fields = [
        FormField(*key, _value_end(text, key[2], limit))
        for key, limit in zip(keys, limits, strict=False)
    ]
    if not _SPACED_SIGN.search(text):
        return fields
    for line in _SPACED_LINE.finditer(text):
        pairs = _SPACED_PAIR.finditer(text, *line.span())
        fields += [FormField(*p.span(1), *p.span(2)) for p in pairs if p[1][-1] not in ":：?？"]
    return sorted(fields)


def _value_end(text: str, start: int, limit: int) -> int:
    if text[start - 1] in "(（":
        return start + 1
    value = _VALUE.match(text, start, max(limit, start))
    return start + len(value[0].rstrip()) if value else start
