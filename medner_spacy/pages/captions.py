"""The cells by which a reader knows a record."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ..schema.notes import patient_in
from ..text.folding import fold

_ID_NAME = re.compile(r"(.*[^a-z])?(id|no|number|key|uuid)\.?|.*(号|号码|编码|标识)")


@lru_cache(maxsize=4096)
def is_id_column(name: str) -> bool:
    has_id_ending = _ID_NAME.fullmatch(fold(name).strip()) or name.endswith(("Id", "ID"))
    return bool(has_id_ending or patient_in({name: "1"}))


def ids_first(cells: Mapping[str, str]) -> list[tuple[str, str]]:
    """The cells that have a value."""
    filled = [(name, value) for name, value in cells.items() if value.strip()]
    return sorted(filled, key=lambda cell: not is_id_column(cell[0]))
