"""The Jinja environment that all pages and figures are written through."""

from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .tables import interval, percent

_loader = PackageLoader("medner_spacy.evaluation")
_environment = Environment(
    loader=_loader,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    percent=percent, interval=interval, thousands="{:,.0f}".format, tick="{:,.10g}".format
)


def templates_of(package: str) -> Environment:
    """Another package's templates, which may extend and import these."""
    return _environment.overlay(loader=ChoiceLoader([PackageLoader(package), _loader]))


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment.get_template(template).render(**values))
