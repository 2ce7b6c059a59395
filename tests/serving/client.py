"""Start a server on a free loopback port, and talk to it."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import urlsplit

from medner_spacy.serving.server import listen, prepared, url_of

JSON = {"Content-Type": "application/json"}


@contextmanager
def serving(nlp):
    with listen("127.0.0.1", 0) as listener, prepared(nlp, str(nlp.path), listener) as server:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


def connect(url):
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=60))


def exchange(connection, path, body=None, headers=JSON):
    """The status and the JSON answer. A dict or list is sent as JSON, and no body means GET."""
    if isinstance(body, dict | list):
        body = json.dumps(body)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def ask(url, *request):
    with connect(url) as connection:
        return exchange(connection, *request)


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.02)
