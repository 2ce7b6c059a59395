"""The compiler settings that every Numba kernel shares."""

import inspect
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from .collector import collector_paused

with collector_paused():
    import numba
    from numba.core import event
    from numba.misc.appdirs import user_cache_dir

# Sums may be reordered so that they vectorise. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


class _CompilingNotice(event.Listener):
    """Explains the first wait. Numba sends no event for a kernel that it finds in its cache."""

    def __init__(self) -> None:
        # Whether each of our kernels has a cache.
        self.is_cached: dict[Callable, bool] = {}
        self._is_given = False

    def on_start(self, compiling: Any) -> None:
        is_cached = self.is_cached.get(compiling.data["dispatcher"].py_func)
        if is_cached is None or self._is_given:
            return
        self._is_given = True
        sequel = (
            "Later runs will start quickly."
            if is_cached
            else "To keep the result for later runs, set NUMBA_CACHE_DIR to a writable folder."
        )
        logging.getLogger("medner_spacy").warning(
            "medner-spacy is compiling its kernels, which may take half a minute. %s", sequel
        )

    def on_end(self, compiling: Any) -> None:
        pass


_notice = _CompilingNotice()
event.register("numba:compile", _notice)


def kernel(function: Callable, inline: Literal["never", "always"] = "never") -> Any:
    """Numba's own test of a folder for its cache retries almost for ever on Windows, if the folder
    cannot be written. So it is handed one that can, or else each process compiles."""
    config: Any = numba.config
    chosen, beside = config.CACHE_DIR, str(Path(inspect.getfile(function)).with_name("__pycache__"))
    folders = filter(None, [chosen, beside, user_cache_dir("numba", appauthor=False)])
    folder = next(filter(_is_writable, folders), None)
    _notice.is_cached[function] = folder is not None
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
