"""Logging a failure without its message, which may quote a text or a file's name."""

import logging
import traceback

_logger = logging.getLogger(__name__)


def without_message(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__name__} (its message is withheld) in:\n{frames}"


def log_failure(description: str) -> None:
    _logger.error("%s", description)
