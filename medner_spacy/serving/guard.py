"""What every request passes through: who may ask, how much, and what may be kept of it."""

import re
from collections.abc import AsyncIterator, Collection

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .failures import log_failure, without_message
from .limits import MOST_BYTES, TOO_LARGE
from .refusals import refusal, refuse_early
from .uploads import UPLOAD_PATH

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Guard:
    """`hosts` are the names that a request may call the server by; None allows any.

    Starlette's own host and size checks give no reason, and hang up on a client that is
    still sending, which then sees a broken pipe and no answer.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await self._admit(Request(scope, receive), send_privately)
        except ClientDisconnect:
            pass
        except Exception as error:  # Its message may quote the text, so it goes no further.
            log_failure(without_message(error))
            failure = refusal(500, "The request failed. The server's log says where.")
            await failure(scope, receive, send_privately)

    async def _admit(self, request: Request, send: Send) -> None:
        chunks = request.stream()
        # A web page elsewhere can point its own name at 127.0.0.1, and so reach this server.
        host = re.sub(r":\d+$", "", request.headers.get("host", "")).lower()
        if self._hosts is not None and host not in self._hosts:
            detail = f"The Host header must be one of: {', '.join(sorted(self._hosts))}."
            return await refuse_early(refusal(403, detail), chunks, send)
        if request.scope["path"] == UPLOAD_PATH:  # It has its own limit, and streams to disk.
            return await self._app(request.scope, request.receive, send)
        declared = int(request.headers.get("content-length", 0))
        body = None if declared > MOST_BYTES else await _read_within_limit(chunks)
        if body is None:
            return await refuse_early(refusal(413, TOO_LARGE), chunks, send)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        await self._app(request.scope, replay, send)


async def _read_within_limit(chunks: AsyncIterator[bytes]) -> bytes | None:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MOST_BYTES:
            return None
    return bytes(body)
