"""The text of Word and RTF documents."""

import io
import re
from typing import BinaryIO

from ..decoding import LONE_SURROGATE
from ..tables import Bad
from .office import reading

# What docx2python puts in the place of a picture or a link's address.
_PLACEHOLDER = re.compile(
    r'----(?:media/|Image alt text|(?:foot|end)note).*?(?:----|<)|</a>|<a href="[^"]*">'
)


def word_text(stream: BinaryIO, name: str) -> str:
    """A line for each paragraph, and for each row of a table, whose cells tabs part."""
    from docx2python import docx2python

    with (
        reading(name, "a Word document"),
        docx2python(io.BytesIO(stream.read()), duplicate_merged_cells=False) as document,
    ):
        tables = [*document.header, *document.body, *document.footer, *document.footnotes]
    lines = ["\t".join("\n".join(cell) for cell in row) for table in tables for row in table]
    return _PLACEHOLDER.sub("", "\n".join(line for line in lines if line.strip()))


def without_rtf(text: str) -> str | Bad:
    """Record systems also keep RTF in the cells of tables."""
    if not text[:20].lstrip().startswith("{\\rtf"):
        return text
    from striprtf.striprtf import rtf_to_text

    try:
        plain = rtf_to_text(text, encoding="gb18030")
    except (ValueError, LookupError):
        return Bad("its RTF cannot be read. Save it as .docx or text.")
    # RTF writes an emoji as two halves.
    joined = plain.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return LONE_SURROGATE.sub("\ufffd", joined)
