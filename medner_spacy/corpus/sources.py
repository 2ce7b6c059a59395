"""The files under a path. Zips are read in memory, so no member ever reaches the disk."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from ..io import workbooks
from ..io.cells import as_text
from ..io.decoding import decode
from ..io.sources import LITTER, printable
from ..io.tables import Bad
from ..util.errors import MednerError

MAX_BYTES = 2**30
MAX_MEMBERS = 500_000
_MAX_ZIP_DEPTH = 3
_UTF_8_NAMES = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError)
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}


@dataclass(eq=False)
class SourceFile:
    name: str
    load: Callable[[], bytes]
    encoding: str | None = None
    archive: str | None = None
    passed_over: str = ""  # why, for a hidden sheet

    @property
    def basename(self) -> str:
        return Path(self.name).name

    @cached_property
    def data(self) -> bytes:
        return self.load()

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.name, self.encoding)

    def forget(self) -> None:
        """Free the content once its records are read."""
        for cached in ("data", "text"):
            vars(self).pop(cached, None)


def open_file(path: Path, encoding: str | None) -> list[SourceFile]:
    """The file itself, the members of a zip, or the sheets of a workbook."""
    file = SourceFile(printable(path), partial(_read, path), encoding)
    if not path.is_file():  # a pipe, which can be read only once
        return [file]
    with path.open("rb") as stream:
        if _is_zip(stream.read(4)):
            return list(_Unpacker().members(file))
        is_sheets = path.suffix.lower() == ".xls" and workbooks.is_workbook(stream, ".xls")
    return list(_sheets(file)) if is_sheets else [file]


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise MednerError(f"{path}: larger than the limit of {MAX_BYTES >> 20:,} MiB a file.")
    return path.read_bytes()


def _is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


class _Unpacker:
    """One allowance for a zip and the zips inside it."""

    def __init__(self) -> None:
        self.size = 0
        self.count = 0

    def members(self, file: SourceFile, depth: int = 1) -> Iterator[SourceFile]:
        try:
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                self._allow(file, archive.infolist(), depth)
                if not _OFFICE_MEMBERS.isdisjoint(names := archive.namelist()):
                    yield from _sheets(file) if "xl/workbook.xml" in names else [file]
                    return
                for parts, info in _listing(file, archive):
                    with archive.open(info) as stream:
                        # With a size, a member that lies about its own is not inflated whole.
                        data = stream.read(info.file_size + 1)
                    name = "/".join([file.name, *parts])
                    member = SourceFile(name, partial(bytes, data), file.encoding, file.name)
                    yield from self.members(member, depth + 1) if _is_zip(data) else [member]
        except MednerError:
            raise
        except _ZIP_ERRORS as error:
            raise MednerError(
                f"{file.name}: the zip is damaged, or has a password ({error}). "
                "Unpack it, and give the folder."
            ) from None

    def _allow(self, file: SourceFile, infos: list[zipfile.ZipInfo], depth: int) -> None:
        self.size += sum(info.file_size for info in infos)
        self.count += len(infos)
        if self.size > MAX_BYTES or self.count > MAX_MEMBERS or depth > _MAX_ZIP_DEPTH:
            raise MednerError(
                f"{file.name}: past the limit for a zip, which is {MAX_BYTES >> 20:,} MiB "
                f"unpacked, {MAX_MEMBERS:,} files and {_MAX_ZIP_DEPTH} zips deep. "
                "Unpack it, and give the folder."
            )


def _sheets(file: SourceFile) -> Iterator[SourceFile]:
    """Each sheet of a workbook, as the CSV file that it could be saved as."""
    hidden: list[str] = []
    for sheet in workbooks.sheets_of(
        io.BytesIO(file.data), file.name, hidden.append, file.encoding
    ):
        table, written = io.StringIO(), 0
        for number, row in sheet.rows:
            # Blank rows part the sentences of tag columns.
            table.write("\r\n" * (number - written - 1))
            csv.writer(table).writerow([] if isinstance(row, Bad) else map(as_text, row))
            written = number
        if sheet.notices:
            raise MednerError(sheet.notices[0])
        data = table.getvalue().encode(errors="replace")
        yield SourceFile(sheet.name, partial(bytes, data), "utf-8", file.name)
    for name in hidden:
        yield SourceFile(name, bytes, passed_over="it is hidden")


def _listing(file: SourceFile, archive: zipfile.ZipFile) -> list[tuple[list[str], zipfile.ZipInfo]]:
    infos = archive.infolist()
    names = {info: info.orig_filename for info in infos}
    # zipfile takes unflagged names for cp437, but Windows writes GBK there, and macOS UTF-8.
    if unflagged := [info for info in infos if not info.flag_bits & _UTF_8_NAMES]:
        joined = "\n".join(names[info] for info in unflagged).encode("cp437")
        decoded = decode(joined, f"the names in {file.name}")
        names.update(zip(unflagged, decoded.split("\n"), strict=True))
    listing = [(re.split(r"[/\\]", name), info) for info, name in names.items()]
    return sorted(
        (entry for entry in listing if entry[0][-1] and not any(map(LITTER.fullmatch, entry[0]))),
        key=lambda entry: entry[0],
    )
