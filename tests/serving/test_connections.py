"""Clients that leave, and clients that stay without asking."""

import json
import socket
from contextlib import ExitStack
from threading import Event
from urllib.parse import urlsplit

import pytest
from spacy.language import Language

from medner_spacy.serving.worker import Worker
from tests.serving.client import JSON, ask, connect, serving
from tests.support import blank

seen, started, released = [], Event(), Event()


@Language.component("waits_for_the_test")
def wait_for_the_test(doc):
    seen.append(doc.text)
    if doc.text == "slow":
        started.set()
        released.wait(60)
    return doc


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setattr("medner_spacy.serving.limits.IDLE_SECONDS", 0.5)
    monkeypatch.setattr("medner_spacy.serving.server.MOST_CONNECTIONS", 8)
    nlp = blank()
    nlp.add_pipe("waits_for_the_test")
    with serving(nlp) as address:
        yield address
        released.set()


def idle_client(url, sent):
    client = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60)
    client.sendall(sent)
    return client


def test_a_client_that_left_is_not_served_and_one_that_waits_is(url, monkeypatch):
    submit, submitted, dropped = Worker.submit, Event(), Event()

    def watched(worker, texts):
        answer = submit(worker, texts)
        if texts == ["left"]:
            answer.add_done_callback(lambda _: dropped.set())
            submitted.set()
        return answer

    monkeypatch.setattr(Worker, "submit", watched)
    with connect(url) as patient:
        patient.request("POST", "/tag", json.dumps({"text": "slow"}), JSON)
        assert started.wait(60)
        with connect(url) as leaving:
            leaving.request("POST", "/tag", json.dumps({"text": "left"}), JSON)
            assert submitted.wait(60)
        assert dropped.wait(60)
        for _ in range(2):  # longer than an idle connection is kept
            with idle_client(url, b"") as idle:
                assert idle.recv(1) == b""
        released.set()
        assert patient.getresponse().status == 200
    assert ask(url, "/tag", {"text": "next"})[0] == 200
    assert seen[-2:] == ["slow", "next"]


@pytest.mark.parametrize(
    "sent",
    [b"", b"POST /tag HT", b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"],
)
def test_idle_connections_lose_their_places(url, sent):
    with ExitStack() as stack:
        clients = [stack.enter_context(idle_client(url, sent)) for _ in range(6)]
        assert [client.recv(1) for client in clients] == [b""] * 6
        for _ in range(3):
            stack.enter_context(idle_client(url, b""))
        assert ask(url, "/tag", {"text": ""})[0] == 200
