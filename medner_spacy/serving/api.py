"""The FastAPI application."""

import asyncio
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from spacy.language import Language
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from .guard import Guard
from .limits import LIMITS
from .pages import add_pages
from .refusals import check_texts, explain_invalid, explain_unreadable
from .schema import Batch, ModelInfo, OneText, Refusal, answer_models
from .uploads import UPLOAD_PATH, Uploads
from .worker import Rows, Worker

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not JSON in UTF-8.",
        413: "The request is too large.",
        415: "The Content-Type is not application/json.",
        422: "A field is missing or of another type, or a text has a lone surrogate.",
    }.items()
}


def describe(nlp: Language) -> ModelInfo:
    return ModelInfo(
        name=f"{nlp.lang}_{nlp.meta['name']}",
        version=nlp.meta["version"],
        pipeline=nlp.pipe_names,
        labels=sorted({label for labels in nlp.pipe_labels.values() for label in labels}),
    )


def build_app(
    worker: Worker, uploads: Uploads, info: ModelInfo, hosts: Collection[str] | None
) -> FastAPI:
    app = FastAPI(
        title="medner API",
        version=version("medner-spacy"),
        description=f"Finds medical entities in Chinese text. {LIMITS}",
        generate_unique_id_function=lambda route: route.name,
        # The stock pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # A redirect would repeat the query string, and telemetry would export it.
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: explain_invalid, 400: explain_unreadable},
    )
    app.add_middleware(Guard, hosts=hosts)
    one_answer, batch_answer = answer_models(worker.schema)

    async def results_of(texts: list[str], place: str, client: Request) -> list[dict[str, Any]]:
        check_texts(texts, place)
        found = await _unless_left(asyncio.wrap_future(worker.submit(texts)), client)
        return [{"entities": each} for each in found]

    @app.post("/tag", summary="Tag one text", response_model=one_answer, responses=_REFUSALS)
    async def tag(request: OneText, client: Request) -> Response:
        (result,) = await results_of([request.text], "text", client)
        return _unchecked_json(result)

    @app.post("/tag/batch", summary="Tag a batch", response_model=batch_answer, responses=_REFUSALS)
    async def tag_batch(request: Batch, client: Request) -> Response:
        return _unchecked_json({"results": await results_of(request.texts, "texts[{}]", client)})

    @app.get("/model", summary="Describe the model, or check that the server is up")
    async def model() -> ModelInfo:
        return info

    app.router.routes.append(Route(UPLOAD_PATH, uploads, methods=["POST"]))
    add_pages(app, info)
    return app


async def _unless_left(answer: asyncio.Future[list[Rows]], client: Request) -> list[Rows]:
    """Once the body is read, the only message left to receive is that the client has gone."""
    leaving = asyncio.ensure_future(client.receive())
    try:
        both: list[asyncio.Future] = [answer, leaving]
        await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        return answer.result()
    finally:
        leaving.cancel()
        answer.cancel()


def _unchecked_json(content: object) -> Response:
    # FastAPI would first build a pydantic object for each entity.
    return Response(to_json(content), media_type="application/json")
