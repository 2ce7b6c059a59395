"""Bytes to text, however the file was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO, TextIO

from chardetng_py import EncodingDetector

from ..util.errors import MednerError

BOM = "\ufeff"
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
MAX_ROW_CHARACTERS = 20_000_000
_HEAD_CHARACTERS = 2**20
# Enough to be sure, and so little that a damaged record further down has no say.
_SAMPLE_BYTES = 4096
# A few words of GBK can pass for Korean or Japanese. With any other guess the file is damaged,
# and reading it as UTF-8 names the lines.
_CODECS = {"big5": "cp950"} | dict.fromkeys(("gb18030", "gbk", "euc-kr", "euc-jp"), "gb18030")


def _encoding_of(stream: BinaryIO) -> str:
    stream.seek(0)
    if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    stream.seek(0)
    detector, size = EncodingDetector(), 0
    for line in filterfalse(bytes.isascii, iter(partial(stream.readline, MAX_ROW_CHARACTERS), b"")):
        detector.feed(line, last=False)
        size += len(line)
        if size > _SAMPLE_BYTES:
            break
    return _CODECS.get(detector.guess(tld=None, allow_utf8=True).lower(), "utf-8")


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise MednerError(f"Unknown encoding {encoding!r}. Try one such as big5.") from None


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text without a byte-order mark, its line ends as they are. `name` is for errors."""
    check_encoding(encoding)
    try:
        return data.decode(encoding or _encoding_of(io.BytesIO(data))).removeprefix(BOM)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MednerError(f"{name}, line {line}: {undecodable(encoding)}") from None


def undecodable(encoding: str | None) -> str:
    return (
        f"not {encoding or 'UTF-8, GB18030, Big5 or UTF-16'} text. "
        "The file is damaged, or its encoding must be named with --encoding."
    )


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(path.read_bytes(), str(path), encoding)


def open_text(stream: BinaryIO, encoding: str | None = None) -> TextIO:
    """Read a seekable file of any size as text. `is_damaged` shows what could not be decoded."""
    encoding = encoding or _encoding_of(stream)
    stream.seek(0)
    # Only bytes above ASCII can be escaped, and damaged UTF-16 has others too.
    is_wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
    errors = "replace" if is_wide else "surrogateescape"
    return io.TextIOWrapper(stream, encoding, errors=errors, newline="")


def is_damaged(text: str) -> bool:
    return LONE_SURROGATE.search(text) is not None


def head_of(stream: TextIO) -> str:
    stream.seek(0)
    return stream.read(_HEAD_CHARACTERS).removeprefix(BOM)


def stream_lines(stream: TextIO, name: str) -> Iterator[str]:
    """Every line from the start, with its line end. `name` is for errors."""
    stream.seek(0)
    for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_CHARACTERS), ""), 1):
        if len(line) == MAX_ROW_CHARACTERS:
            raise MednerError(
                f"{name}, line {number}: past the limit of {MAX_ROW_CHARACTERS:,} characters "
                "a line. Put each record on a line of its own."
            )
        yield line if number > 1 else line.removeprefix(BOM)
