"""One writer for each kind of table. Each returns what the user should know."""

from collections.abc import Callable
from pathlib import Path

from .columns import OutputTable
from .excel import write_excel
from .parquet import write_parquet
from .text import write_csv

TABLE_WRITERS: dict[str, Callable[[OutputTable, Path], list[str]]] = {
    ".csv": write_csv,
    ".xlsx": write_excel,
    ".parquet": write_parquet,
}
