"""Finding the files that a user names."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..util.errors import MednerError, Warn

# What operating systems, editors and version control leave behind.
LITTER = re.compile(r"\.(?!\.?$).*|__MACOSX|~\$.*|Thumbs\.db|desktop\.ini", re.IGNORECASE)
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog)([-_]\w+)?(\.txt)?"
    r"|.*\.(licen[cs]e|md|rst|conf|cfg|ini|toml|ya?ml|py|ipynb|sh|js|html?|xml|log|bak)",
    re.IGNORECASE,
)


def paths_under(source: Path) -> list[Path]:
    """A file itself, or every file under a folder, in an order that is the same everywhere."""
    if not source.exists():
        raise MednerError(f"{source}: no such file or folder.")
    if not source.is_dir():
        return [source]
    paths: list[Path] = []
    visited: set[Path] = set()
    for folder, subfolders, names in os.walk(source, onerror=_reraise, followlinks=True):
        if Path(folder).resolve() in visited:
            subfolders.clear()
            continue
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(name for name in subfolders if not LITTER.fullmatch(name))
        paths += [Path(folder, name) for name in names if not LITTER.fullmatch(name)]
    return sorted(paths, key=lambda path: path.parts)


def _reraise(error: OSError) -> None:
    raise error


def printable(path: Path) -> str:
    """A Windows zip that was unpacked on Linux leaves names in GBK bytes."""
    try:
        return path.as_posix().encode().decode()
    except UnicodeEncodeError:
        return os.fsencode(path).decode("gb18030", "replace")


def is_paperwork(name: str) -> bool:
    return _PAPERWORK.fullmatch(name) is not None


class Source(NamedTuple):
    name: str
    path: Path
    in_folder: bool = False

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


@contextmanager
def found_sources(
    inputs: Sequence[Path], warn: Warn, suffixes: Collection[str]
) -> Iterator[list[Source]]:
    """Each file once. A pipe is copied to a private folder, since files are read twice."""
    sources: dict[Path, Source] = {}
    with ExitStack() as stack:
        for given in dict.fromkeys(inputs):
            if str(given) == "-" or given.is_fifo():
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), given.name)
                sources[copy] = _copy_pipe(given, copy)
                continue
            paths, is_folder = paths_under(given), given.is_dir()
            if is_folder:
                paths = _data_files(given, paths, suffixes, warn)
            for path in paths:
                sources.setdefault(path.resolve(), Source(printable(path), path, is_folder))
        yield list(sources.values())


def _copy_pipe(pipe: Path, copy: Path) -> Source:
    is_standard = str(pipe) == "-"
    with ExitStack() as stack:
        stream = sys.stdin.buffer if is_standard else stack.enter_context(pipe.open("rb"))
        shutil.copyfileobj(stream, stack.enter_context(copy.open("wb")))
    return Source("standard input" if is_standard else printable(pipe), copy)


def _data_files(
    folder: Path, paths: list[Path], suffixes: Collection[str], warn: Warn
) -> list[Path]:
    kept: list[Path] = []
    others: list[Path] = []
    for path in paths:
        is_data = path.suffix.lower() in suffixes and not is_paperwork(path.name)
        (kept if is_data else others).append(path)
    if others:
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        warn(f"Passed over in {folder}: {', '.join(printable(path) for path in others[:3])}{more}")
    return kept
