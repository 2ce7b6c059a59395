"""What is wrong with a request, in words that never quote it as FastAPI's own would."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import Send

from .limits import MOST_CHARACTERS, TOO_LARGE

LINGER_SECONDS = 5
_SHAPES = 'POST /tag takes {"text": "..."}, and POST /tag/batch takes {"texts": ["...", "..."]}.'


def check_texts(texts: list[str], place: str) -> None:
    """`place` names a text in the request, with `{}` for its index."""
    if sum(map(len, texts)) > MOST_CHARACTERS:
        raise HTTPException(413, TOO_LARGE)
    for index, text in enumerate(texts):
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise HTTPException(
                422,
                f"`{place.format(index)}` has half an emoji (a lone surrogate) at offset "
                f"{error.start}. Replace it with U+FFFD to keep the offsets.",
            ) from None


async def explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    # Only the schema's own field names and list positions occur here.
    path = first["loc"][1:]
    if isinstance(error.body, bytes):
        return refusal(415, "Send JSON, with the header `Content-Type: application/json`.")
    if first["type"] == "json_invalid":
        cause = first["ctx"]["error"].removesuffix(" at")
        return refusal(400, f"The body is not valid JSON. {cause} at character {path[0]}.")
    if first["type"] == "too_long":
        return refusal(413, TOO_LARGE)
    if not path:
        return refusal(422, f"The body must be a JSON object. {_SHAPES}")
    place = path[0] + "".join(f"[{index}]" for index in path[1:])
    return refusal(422, f"`{place}`: {first['msg']}. {_SHAPES}")


async def explain_unreadable(_: Request, error: HTTPException) -> JSONResponse:
    if isinstance(error.__cause__, UnicodeDecodeError):
        return refusal(400, f"The body is not UTF-8, at byte {error.__cause__.start}.")
    return refusal(400, f"The body cannot be read. {_SHAPES}")


def refusal(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


async def refuse_early(answer: Response, unread: AsyncIterator[bytes], send: Send) -> None:
    """Answer at once, then discard the body for a while: most clients read only after sending."""
    start = {"status": answer.status_code, "headers": answer.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": answer.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            async for _ in unread:
                pass
    await send({"type": "http.response.body"})
