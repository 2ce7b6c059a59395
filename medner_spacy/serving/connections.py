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
        self._has_drained = False
        self._check = self.loop.call_later(limits.IDLE_SECONDS, self._close_if_idle)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def resume_writing(self) -> None:
        # A long answer refills the buffer, so its size does not show that the client is reading.
        self._has_drained = True
        super().resume_writing()

    def shutdown(self) -> None:
        # uvicorn would wait for a file to arrive and be tagged, which may take an hour.
        if h11.SEND_BODY in (self.conn.our_state, self.conn.their_state):
            self.transport.abort()
        else:
            super().shutdown()

    def on_response_complete(self) -> None:
        self._restart()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._check.cancel()
        super().connection_lost(exc)

    def _restart(self) -> None:
        self._check.cancel()
        self._received, self._unsent = 0, self.transport.get_write_buffer_size()
        self._has_drained = False
        self._check = self.loop.call_later(limits.IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        owes_answer = self.conn.our_state is h11.SEND_RESPONSE
        owes_more = self.conn.our_state is h11.SEND_BODY and not unsent
        awaits_us = (owes_answer or owes_more) and self.conn.their_state is not h11.SEND_BODY
        moved = self._received + abs(self._unsent - unsent)
        if awaits_us or self._has_drained or moved >= limits.LEAST_BYTES:
            self._restart()
        else:
            self.transport.abort()
