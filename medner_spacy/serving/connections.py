"""Closing connections that hold a place without using it."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from . import limits


class ImpatientProtocol(H11Protocol):
    """uvicorn waits for ever on a client that never finishes a request, or never reads an answer.

    It is h11's protocol because httptools has no limit on headers, and drops the body of a request
    that offers HTTP/2, as Java's client does.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._received = self._unsent = 0
        self._check = self.loop.call_later(limits.IDLE_SECONDS, self._close_if_idle)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._restart()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._check.cancel()
        super().connection_lost(exc)

    def _restart(self) -> None:
        self._check.cancel()
        self._received, self._unsent = 0, self.transport.get_write_buffer_size()
        self._check = self.loop.call_later(limits.IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        awaits_us = (
            self.conn.our_state is h11.SEND_RESPONSE and self.conn.their_state is not h11.SEND_BODY
        )
        moved = self._received + abs(self._unsent - self.transport.get_write_buffer_size())
        if awaits_us or moved >= limits.LEAST_BYTES:
            self._restart()
        else:
            self.transport.abort()
