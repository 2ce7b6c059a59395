"""The page's route for a file: it goes up, and progress and results come back in one answer.

So the server keeps nothing that a second request could ask for, and hanging up cancels the work.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from . import limits
from .choices import Upload
from .job import Job
from .refusals import refusal, refuse_early
from .scratch import mark_in_use, safe_name, scratch_folder
from .spreadsheets import answer

UPLOAD_PATH = "/file"
# Not the query, which proxies log. Nor can another site's page send a header of ours.
UPLOAD_HEADER = "Medner-Upload"
# The answer has a line at least this often, so that the page and proxies know that it is alive.
_BEAT_SECONDS = 0.5
_HEADERS = [(b"content-type", b"application/x-ndjson"), (b"x-accel-buffering", b"no")]


class _RefusedError(Exception):
    """Its arguments are a status and its detail."""


class Uploads:
    def __init__(self, model: str) -> None:
        self._model = model
        self._places = asyncio.Semaphore(limits.MOST_FILES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        chunks = request.stream()
        try:
            upload = self._admitted(request)
            async with self._places:
                with scratch_folder() as folder:
                    path = await _saved(chunks, folder, upload.name)
                    with Job(partial(answer, upload, path, self._model), folder) as job:
                        await _relay(job, folder, request, send)
        except _RefusedError as refused:
            return await refuse_early(refusal(*refused.args), chunks, send)
        # The answer ends only now, so whoever has it whole knows that the files are gone.
        await send({"type": "http.response.body"})

    def _admitted(self, request: Request) -> Upload:
        try:
            upload = Upload.model_validate_json(unquote(request.headers.get(UPLOAD_HEADER, "")))
        except ValidationError:
            raise _RefusedError(422, "This route is the page's own. Use `medner tag`.") from None
        if safe_name(upload.name).suffix.lower() not in limits.FILE_SUFFIXES:
            raise _RefusedError(415, f"The name must end in {', '.join(limits.FILE_SUFFIXES)}.")
        _check_size(int(request.headers.get("content-length", 0)))
        if self._places.locked():
            raise _RefusedError(429, f"{limits.MOST_FILES} files are being worked on already.")
        return upload


def _check_size(size: int) -> None:
    if size > limits.MOST_FILE_BYTES:
        raise _RefusedError(413, f"A file may have {limits.MOST_FILE_BYTES // 10**6} MB.")


async def _saved(chunks: AsyncIterator[bytes], folder: Path, name: str) -> Path:
    # A folder of its own, since it may be named as a result is.
    path = folder / "upload" / safe_name(name)
    path.parent.mkdir()
    with path.open("wb") as file:
        async for chunk in chunks:
            _check_size(file.tell() + len(chunk))
            file.write(chunk)
            mark_in_use(folder)
    return path


async def _relay(job: Job, folder: Path, client: Request, send: Send) -> None:
    await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
    while not await client.is_disconnected():
        event = await asyncio.to_thread(job.next_event, _BEAT_SECONDS)
        if event is None:
            return
        mark_in_use(folder)
        line = to_json(event) + b"\n"
        await send({"type": "http.response.body", "body": line, "more_body": True})
