"""The columns that `medner tag` carried over from the notes: finding one, and reading an id."""

import re
from collections.abc import Collection
from typing import Any

from ..io.cells import as_text
from ..io.headings import listed, matching
from ..util.errors import MednerError

# What databases and data frames write where there is no id, in lower case.
NO_ID = ("", "none", "null", "nan", "n/a", "-", "无")
# Data frames write 7 as 7.0. Spark uses this pattern too.
WHOLE_NUMBER = r"^([0-9]+)\.0$"
_WHOLE_NUMBER = re.compile(WHOLE_NUMBER)


def column_named(names: Collection[str], wanted: str, option: str) -> str:
    # `medner tag` renames a column that clashes with one of its own.
    if not (found := matching(names, wanted) or matching(names, f"input_{wanted}")):
        raise MednerError(f"{option} {wanted}: no such column. There are {listed(names)}.")
    return found[0]


def id_of(cell: Any) -> str:
    """The same in every format, and empty for a record that has none."""
    text = as_text(cell).strip().removesuffix(" 00:00:00")
    return "" if text.lower() in NO_ID else _WHOLE_NUMBER.sub(r"\1", text)
