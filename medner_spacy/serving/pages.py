"""The page, with its views for text, spreadsheets and the API, and the files that it loads."""

from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..pages.theme import theme_css, theme_script
from ..pages.words import say
from . import limits
from .reference import type_name, with_chinese
from .schema import ModelInfo

_TEMPLATES = files(__package__) / "templates"
_environment = Environment(
    loader=PackageLoader("medner_spacy.serving"), autoescape=True, undefined=StrictUndefined
)
_environment.filters.update(type_name=type_name, with_chinese=with_chinese)
_environment.globals.update(say=say, limits=limits)
_environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


def add_pages(app: FastAPI, info: ModelInfo) -> None:
    router = APIRouter(include_in_schema=False)
    css = theme_css() + (_TEMPLATES / "style.css").read_text("utf-8")
    scripts = {f.name: f.read_text("utf-8") for f in _TEMPLATES.iterdir() if f.name.endswith(".js")}
    scripts["theme.js"] = theme_script()

    def page(template: str, request: Request) -> Response:
        address = str(request.base_url).rstrip("/")
        values: dict[str, Any] = {"model": info, "api": app.openapi(), "address": address}
        return HTMLResponse(_environment.get_template(template).render(values))

    @router.get("/")
    async def index(request: Request) -> Response:
        return page("index.html", request)

    @router.get("/docs")
    async def docs(request: Request) -> Response:
        return page("docs.html", request)

    @router.get("/style.css")
    async def style() -> Response:
        return Response(css, media_type="text/css")

    @router.get("/{name}.js")
    async def script(name: str) -> Response:
        if (source := scripts.get(f"{name}.js")) is None:
            raise HTTPException(404)
        return Response(source, media_type="text/javascript")

    app.include_router(router)
