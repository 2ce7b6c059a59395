"""The compiler settings that every Numba kernel shares."""

import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from .collector import collector_paused

with collector_paused():
    import numba
    from numba.misc.appdirs import user_cache_dir

# Sums may be reordered so that they vectorise. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def kernel(function: Callable, inline: Literal["never", "always"] = "never") -> Any:
    """Numba's own test of a folder for its cache retries almost for ever on Windows, if the folder
    cannot be written. So it is handed one that can, or else each process compiles."""
    config: Any = numba.config
    chosen, beside = config.CACHE_DIR, str(Path(inspect.getfile(function)).with_name("__pycache__"))
    folders = filter(None, [chosen, beside, user_cache_dir("numba", appauthor=False)])
    folder = next(filter(_is_writable, folders), None)
    config.CACHE_DIR = "" if folder == beside else folder
    try:
        return numba.njit(function, cache=folder is not None, inline=inline, **_SETTINGS)
    finally:
        config.CACHE_DIR = chosen


@cache
def _is_writable(folder: str) -> bool:
    probe = Path(folder, f"probe-{os.getpid()}")
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def inlined(function: Callable) -> Any:
    """For a step of an inner loop, where a call would cost more than the work."""
    return kernel(function, inline="always")
