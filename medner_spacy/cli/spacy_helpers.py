"""The only place that uses spaCy's private helpers for commands."""

import re
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

from spacy.cli._util import parse_config_overrides, show_validation_error
from spacy.util import registry


def load_only_our_plugin() -> None:
    """Every new pipeline would import the components of every installed package."""
    import_module("medner_spacy.factories")
    registry._entry_point_factories.entry_points = False


def config_overrides(arguments: list[str]) -> dict[str, Any]:
    # The dashes may be left out, because a project variable cannot start with them.
    dashed = [f"--{arg}" if re.match(r"\w+\.[\w.]+=", arg) else arg for arg in arguments]
    return parse_config_overrides(dashed)


def config_errors_shown() -> AbstractContextManager:
    return show_validation_error(hint_fill=False)
