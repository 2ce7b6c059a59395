"""Outputs that appear whole or not at all, and replace only what they may."""

import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..util.errors import MednerError

_HEAD_BYTES = 2**16


@dataclass(frozen=True)
class Guard:
    """An input is never replaced. Without `overwrite`, nor is anything but the command's own kind
    of earlier output, which `is_earlier` recognises."""

    inputs: Collection[Path] = ()
    overwrite: bool = False
    is_earlier: Callable[[Path], bool] | None = None

    def check(self, target: Path) -> None:
        if not target.exists():
            return
        if any(_overlap(target, path) for path in self.inputs if path.exists()):
            verb = "holds" if target.is_dir() else "is"
            raise MednerError(f"{target}: this {verb} one of the inputs. Choose another output.")
        if not self.overwrite and not (self.is_earlier and self.is_earlier(target)):
            unlike = ", and is no earlier output of this command" if self.is_earlier else ""
            raise MednerError(f"{target} exists{unlike}. Pass --overwrite to replace it.")

    def check_file(self, target: Path) -> None:
        if target.is_dir() and not is_shard_folder(target):
            raise MednerError(f"{target}: a folder stands where this file should go.")
        self.check(target)


def _overlap(target: Path, source: Path) -> bool:
    """Whether they are the same under any name, or one lies in the other."""
    if target.samefile(source):
        return True
    if target.is_dir() and source.resolve().is_relative_to(target.resolve()):
        return True
    return source.is_dir() and target.resolve().is_relative_to(source.resolve())


def is_shard_folder(path: Path) -> bool:
    """Whether it stands for one large file, as `a.spacy/000000.spacy` and so on do."""
    shards = list(path.iterdir()) if path.is_dir() else []
    return bool(shards) and all(p.stem.isdecimal() and p.suffix == path.suffix for p in shards)


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise MednerError(f"{path}: the output's name must end in {', '.join(suffixes)}.")


def head_of_file(path: Path) -> bytes:
    """Enough to tell what kind of file it is. A folder has none."""
    if not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


@contextmanager
def staged(folder: Path, guard: Guard, names: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose entries move into `folder` if the block succeeds.

    Everything else in `folder` stays. The `names` that are known are checked before the work too.
    """
    if folder.exists() and not folder.is_dir():
        raise MednerError(f"{folder}: a file stands where this folder should go.")
    for name in names:
        guard.check(folder / name)
    with _scratch_beside(folder) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        old.mkdir()
        yield new
        entries = sorted(new.iterdir())
        for entry in entries:
            (guard.check if entry.is_dir() else guard.check_file)(folder / entry.name)
        folder.mkdir(parents=True, exist_ok=True)
        for entry in entries:
            _move(entry, folder / entry.name, old)


@contextmanager
def staged_file(path: Path, guard: Guard) -> Iterator[Path]:
    """Yield the path to write. Even after a power cut, its name shows that it is not whole."""
    guard.check_file(path)
    with staged(path.parent, guard) as scratch:
        partial = scratch / "output.partial"
        yield partial
        partial.rename(scratch / path.name)


@contextmanager
def _scratch_beside(folder: Path) -> Iterator[Path]:
    """Not `mkdtemp`. On Windows it retries for ever in a folder that cannot be written, and files
    that are moved out of its folder stay their owner's alone."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    scratch = nearest / f".medner-{secrets.token_hex(8)}"
    try:
        scratch.mkdir(0o777 if os.name == "nt" else 0o700)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _move(entry: Path, target: Path, bin_: Path) -> None:
    if target.exists() and entry.is_dir() == target.is_dir():
        shutil.copymode(target, entry)
    if target.exists() and (entry.is_dir() or target.is_dir()):
        target.rename(bin_ / target.name)
    entry.replace(target)
