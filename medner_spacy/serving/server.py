"""Listening on a port, and running the application there."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn
from spacy.language import Language

from ..util.errors import MednerError
from .api import build_app, describe
from .connections import ImpatientProtocol
from .limits import MOST_CONNECTIONS
from .scratch import remove_abandoned
from .uploads import Uploads
from .worker import Worker


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free port."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=MOST_CONNECTIONS)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise MednerError(f"Port {port} is in use. Choose another with --port.") from None
        raise MednerError(f"Cannot listen on host {host!r}, port {port}. {error}") from None
    # Or each answer's body would wait 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}/"


def _host_of(listener: socket.socket) -> str:
    address = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address


@contextmanager
def prepared(nlp: Language, model: str, listener: socket.socket) -> Iterator[uvicorn.Server]:
    """A server with its pipeline warmed up. Start it with `run([listener])`.

    `model` is the name or folder that `nlp` came from. Each uploaded file loads its own copy.
    """
    remove_abandoned()
    # This compiles the kernels, and lets components set up outside any memory zone.
    nlp("咳嗽三天，无发热。")
    local_names = {"localhost", "127.0.0.1", "[::1]", _host_of(listener)}
    info = describe(nlp)
    with Worker(nlp) as worker:
        config = uvicorn.Config(
            build_app(worker, Uploads(model), info, local_names if is_loopback(listener) else None),
            # Both of these would log paths and query strings, where a client may have put text.
            access_log=False,
            ws="none",
            http=ImpatientProtocol,
            log_level="warning",
            lifespan="off",
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
        )
        yield uvicorn.Server(config)
