"""An output file: checked before the work starts, and absent until it is whole."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..io.outputs import staged
from ..util.errors import MednerError
from .sources import Source


class Output(NamedTuple):
    path: Path
    overwrite: bool = False

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def check(self, suffixes: Collection[str]) -> None:
        if self.suffix not in suffixes:
            raise MednerError(f"{self.path}: the output's name must end in {', '.join(suffixes)}.")
        self._check_free()

    def _check_free(self) -> None:
        if self.path.is_dir():
            raise MednerError(f"{self.path}: a folder stands where this file should go.")
        if self.path.exists() and not self.overwrite:
            raise MednerError(f"{self.path} exists. Pass --overwrite to replace it.")

    def protect(self, sources: Iterable[Source]) -> None:
        if self.path.exists() and any(self.path.samefile(source.path) for source in sources):
            raise MednerError(f"{self.path}: this is one of the inputs. Choose another output.")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield the path to write. Even after a power cut, its name shows that it is not whole."""
        with staged(self.path.parent) as scratch:
            partial = scratch / "output.partial"
            yield partial
            self._check_free()  # again, for the run may have taken hours
            partial.rename(scratch / self.path.name)
