"""Errors that users see as a message, without a traceback."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

# Hears of what the user should know, and what does not stop the work.
Warn = Callable[[str], None]


class MednerError(ValueError):
    """Something the user can put right. The message names the cause and, if known, the fix."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MednerError(
            f"{error.name} is not installed. Install medner-spacy with its extra: "
            f'pip install ".[{extra}]" in the project folder.'
        ) from error
