"""The Jinja environment that all pages and figures are written through."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import theme, words
from .tables import Swatch, interval, percent

_SIGNATURE = "default-src 'none'; style-src 'unsafe-inline'"
_HEAD_BYTES = 2048


def _script_hash(script: str) -> str:
    """By which the content policy lets our script run, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


_loader = PackageLoader(__package__)
_environment = Environment(
    loader=_loader,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    percent=percent,
    interval=interval,
    swatch=Swatch,
    script_hash=_script_hash,
    thousands="{:,.0f}".format,
    tick="{:,.10g}".format,
)
_environment.globals.update(say=words.say, words=words, theme=theme)
_environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


@cache
def templates_of(package: str) -> Environment:
    """A package's templates, which may extend and import the shared ones."""
    return _environment.overlay(loader=ChoiceLoader([PackageLoader(package), _loader]))


def render(package: str, template: str, **values: Any) -> Markup:
    return Markup(templates_of(package).get_template(template).render(**values))


def is_page(path: Path, title: str) -> bool:
    """Whether the file is one of our pages, with a title that starts so."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).decode(errors="replace")
    return _SIGNATURE in head and f"<title>{title}" in head
