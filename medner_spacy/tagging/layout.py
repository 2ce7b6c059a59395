"""The columns of tagged output, which its writers and its readers share."""

from collections.abc import Collection, Iterable

from ..schema.findings import Finding
from .grids import unique

RECORD, SOURCE, ENTITIES = "record", "source_file", "entities"
_OURS = {RECORD, SOURCE, ENTITIES, *Finding._fields}


def carried_names(columns: Iterable[str]) -> dict[str, str]:
    """What each of a record's other columns is called in the output."""
    columns = list(columns)
    free = [name for name in columns if name.lower() not in _OURS]
    clashing = [name for name in columns if name.lower() in _OURS]
    wishes = [*free, *(f"input_{name}" for name in clashing)]
    names = dict(zip([*free, *clashing], unique(wishes), strict=True))
    return {name: names[name] for name in columns}


def is_tagged_texts(columns: Collection[str]) -> bool:
    return all(name in columns for name in (RECORD, "text", ENTITIES))


def is_entity_rows(columns: Collection[str]) -> bool:
    return all(name in columns for name in ("text", "label", "start", "end", "assertion"))
