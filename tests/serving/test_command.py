import signal
import socket
import subprocess
import sys
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.serving import server
from medner_spacy.util.errors import MednerError
from tests.serving.client import JSON, ask, serving
from tests.support import blank

# The real command, with a component that quotes its text in a warning and in an error.
INDISCREET = """
import warnings, spacy
from medner_spacy.cli import main

@spacy.Language.component("indiscreet")
def indiscreet(doc):
    if doc.text.isascii():
        warnings.warn(doc.text)
        try:
            int(doc.text)
        except ValueError as error:
            raise KeyError(doc.text) from error
    return doc

nlp = spacy.blank("xx")
nlp.add_pipe("indiscreet")
nlp.to_disk("model")
main()
"""


def test_no_text_reaches_the_log_and_ctrl_c_stops_it(tmp_path):
    command = [sys.executable, "-c", INDISCREET, "serve", "--model", "model", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        try:
            url = process.stdout.readline().removeprefix("Page: ").strip()
            assert url.startswith("http://127.0.0.1:")
            status, answer = ask(url, "/tag?q=SECRET", {"text": "SECRET"})
            assert (status, "SECRET" in answer["detail"]) == (500, False)
            assert ask(url, "/tag", b'{"text": SECRET')[0] == 400
            upgrade = {"Connection": "Upgrade", "Upgrade": "websocket"}
            assert ask(url, "/SECRET?SECRET", None, upgrade)[0] == 404
            for raw in (
                b"GET /SECRET SECRET HTTP/1.1\r\n\r\n",
                b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nSECRET",
            ):
                with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as client:
                    client.sendall(raw)
            assert ask(url, "/tag", {"text": "头痛"}) == (200, {"entities": []})
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert log.count("withheld") == 1
    assert "KeyError" in log and "in indiscreet" in log
    assert "SECRET" not in log and "Traceback" not in log


def test_a_port_in_use_is_named_before_the_model_is_loaded():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        error = CliRunner().invoke(app, ["serve", "--model", "absent", "--port", port]).exception
    assert isinstance(error, MednerError)
    assert str(error) == f"Port {port} is in use. Choose another with --port."


def test_an_unknown_host_is_named(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=socket.gaierror(-2, "Not known")))
    with pytest.raises(MednerError, match=r"Cannot listen on host 'ward', port 0\. .*Not known"):
        server.listen("ward", 0)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert ".[serve]" in str(CliRunner().invoke(app, ["serve", "--port", "0"]).exception)


def test_beyond_loopback_there_is_a_warning_and_any_name_is_answered(monkeypatch):
    assert not server.is_loopback(Mock(getsockname=lambda: ("0.0.0.0", 8000)))
    monkeypatch.setattr(server, "is_loopback", lambda listener: False)
    with serving(blank()) as url:
        assert ask(url, "/tag", {"text": ""}, JSON | {"Host": "ward.invalid"})[0] == 200
    monkeypatch.setattr("medner_spacy.pipelines.loading.load_pipeline", lambda name: blank())
    monkeypatch.setattr("uvicorn.Server.run", Mock())
    assert "no password" in CliRunner().invoke(app, ["serve", "--port", "0"]).stderr
