"""The page for pasted text, and the page that lays out the OpenAPI schema."""

from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from .limits import MOST_PAGE_CHARACTERS
from .schema import ModelInfo


def type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(type_name, schema["anyOf"]))
    return f"list of {type_name(schema['items'])}" if "items" in schema else schema["type"]


_environment = Environment(
    loader=PackageLoader("medner_spacy.serving"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
)
_environment.filters["type_name"] = type_name
_environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


def _render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(**values)


def add_pages(app: FastAPI, info: ModelInfo) -> None:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def index() -> Response:
        return HTMLResponse(_render("index.html", model=info, limit=MOST_PAGE_CHARACTERS))

    @router.get("/docs")
    async def docs(request: Request) -> Response:
        address = str(request.base_url).rstrip("/")
        return HTMLResponse(_render("docs.html", model=info, api=app.openapi(), address=address))

    @router.get("/style.css")
    async def style() -> Response:
        return Response(_render("style.css"), media_type="text/css")

    @router.get("/page.js")
    async def script() -> Response:
        return Response(_render("page.js"), media_type="text/javascript")

    app.include_router(router)
