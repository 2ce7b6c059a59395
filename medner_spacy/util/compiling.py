"""The compiler settings that every Numba kernel shares."""

from collections.abc import Callable
from typing import Any, Literal

from .collector import collector_paused

with collector_paused():
    import numba

# Sums may be reordered so that they vectorise. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def kernel(function: Callable, inline: Literal["never", "always"] = "never") -> Any:
    try:
        return numba.njit(function, cache=True, inline=inline, **_SETTINGS)
    except RuntimeError:
        # Neither the install nor the home folder can be written, so each process compiles.
        return numba.njit(function, inline=inline, **_SETTINGS)


def inlined(function: Callable) -> Any:
    """For a step of an inner loop, where a call would cost more than the work."""
    return kernel(function, inline="always")
