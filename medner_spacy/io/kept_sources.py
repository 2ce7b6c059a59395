"""A component that works by text files: adding one, and saving them all with the pipeline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import srsly

from ..util.batched_pipe import BatchedPipe
from ..util.errors import MednerError
from .decoding import read_text


class SourceKeeper(BatchedPipe):
    """`sources` has the text of each file in force. They compile late, as loading replaces them."""

    saved_file: str
    saved_format: int

    def __init__(self, name: str, shipped: str) -> None:
        self.name = name
        self.sources: tuple[str, ...] = (shipped,)

    def _parse(self, source: str, name: str) -> object:
        """Raise a MednerError that starts with `name` if the file is bad by itself."""
        raise NotImplementedError

    def _compile(self, sources: tuple[str, ...]) -> object:
        """Raise a MednerError if the files do not fit together."""
        raise NotImplementedError

    def _add(self, path: str | Path) -> None:
        try:
            source = read_text(Path(path))
        except OSError as error:
            raise MednerError(f"{path}: {error.strerror}.") from None
        self._parse(source, str(path))
        self._use((*self.sources, source), str(path))

    def _use(self, sources: tuple[str, ...], name: str) -> None:
        try:
            self._compile(sources)
        except MednerError as error:
            raise MednerError(f"{name}: {error}") from None
        self.sources = sources

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.json_dumps({"format": self.saved_format, "sources": self.sources}).encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.json_loads(bytes_data)
        if saved["format"] > self.saved_format:
            raise MednerError(f"{self.name} was saved by a newer medner-spacy. Upgrade to use it.")
        self._use(tuple(saved["sources"]), self.name)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, self.saved_file).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, self.saved_file).read_bytes())
