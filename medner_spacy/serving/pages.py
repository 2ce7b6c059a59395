"""The page, with its views for text, spreadsheets and the API, and the files that it loads."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from ..pages.rendering import render
from ..pages.theme import asset, theme_css, theme_script
from . import limits, reference
from .schema import ModelInfo

_TEMPLATES = files(__package__) / "templates"


def add_pages(app: FastAPI, info: ModelInfo) -> None:
    router = APIRouter(include_in_schema=False)
    css = theme_css() + (_TEMPLATES / "style.css").read_text("utf-8")
    scripts = {f.name: f.read_text("utf-8") for f in _TEMPLATES.iterdir() if f.name.endswith(".js")}
    scripts["theme.js"] = theme_script() + asset("page.js")

    def page(template: str, request: Request) -> Response:
        address = str(request.base_url).rstrip("/")
        values = {"model": info, "api": app.openapi(), "address": address}
        html = render(__package__, template, limits=limits, reference=reference, **values)
        return HTMLResponse(html)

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
