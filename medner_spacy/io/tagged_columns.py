"""The columns of tagged output, which its writers and its readers share."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from ..schema.attributes import Field
from ..schema.findings import MENTION, FindingSchema
from .headings import key_of, unique
from .tables import Bad, Table
from .writers.columns import Column

RECORD, SOURCE, ENTITIES = "record", "source_file", "entities"
_ARROW_TYPES = {str: "string", int: "int32", float: "float64"}


def carried_names(columns: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """What each of a record's other columns is called in an output that has `added` ones too."""
    columns, ours = list(columns), {RECORD, SOURCE, ENTITIES, *added}
    free = [name for name in columns if name.lower() not in ours]
    clashing = [name for name in columns if name.lower() in ours]
    wishes = [*free, *(f"input_{name}" for name in clashing)]
    names = dict(zip([*free, *clashing], unique(wishes), strict=True))
    return {name: names[name] for name in columns}


def with_our_spelling(table: Table) -> Table:
    """A database or a spreadsheet may have changed the case of the columns that we wrote."""
    ours = {RECORD, SOURCE, ENTITIES, *FindingSchema().names}.difference(table.columns)
    renames = {name: key_of(name) for name in table.columns if key_of(name) in ours}
    if not renames:
        return table
    records = (
        (number, r if isinstance(r, Bad) else {renames.get(k, k): v for k, v in r.items()})
        for number, r in table.records
    )
    return replace(table, records=records)


def is_tagged_texts(columns: Collection[str]) -> bool:
    return all(name in columns for name in (RECORD, "text", ENTITIES))


def is_entity_rows(columns: Collection[str]) -> bool:
    return "assertion" in columns and all(field.name in columns for field in MENTION)


def column_of(field: Field) -> Column:
    return Column(field.name, [field.type], _ARROW_TYPES[field.type], field.decimals)
