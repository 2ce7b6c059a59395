"""The only place that uses spaCy's private helpers for commands."""

import re
from contextlib import AbstractContextManager
from typing import Any

from spacy.cli._util import parse_config_overrides, show_validation_error


def config_overrides(arguments: list[str]) -> dict[str, Any]:
    # The dashes may be left out, because a project variable cannot start with them.
    dashed = [f"--{arg}" if re.match(r"\w+\.[\w.]+=", arg) else arg for arg in arguments]
    return parse_config_overrides(dashed)


def config_errors_shown() -> AbstractContextManager:
    return show_validation_error(hint_fill=False)
