"""The route for files: its limits, and that nothing outlasts a request."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from medner_spacy.serving import limits
from medner_spacy.serving.scratch import ABANDONED_SECONDS, safe_name
from tests.serving import stand_ins
from tests.serving.client import ask, connect, serving, wait_until
from tests.support import blank

# A server's part in an upload.
ORPHANING = """
import sys, types, functools, pathlib
from medner_spacy.serving.job import Job
from tests.serving.stand_ins import endless

work = functools.partial(endless, types.SimpleNamespace(is_chosen=True), None, None)
with Job(work, pathlib.Path(sys.argv[1])) as job:
    print(job.next_event(60)["stage"], flush=True)
    input()
"""


def header(name="SECRET.csv"):
    return {"Medner-Upload": quote(json.dumps({"name": name, "is_chosen": True}))}


@contextmanager
def uploading(url, body=b"SECRET"):
    with connect(url) as connection:
        connection.request("POST", "/file", body, header())
        with connection.getresponse() as response:
            yield response


def first_news(response):
    return next(filter(None, map(json.loads, response)))


def is_tidy(scratch):
    return not any(scratch.iterdir()) and not multiprocessing.active_children()


def test_a_file_holds_up_no_one_and_hanging_up_ends_it(url, scratch, endless):
    with uploading(url) as first:
        assert first_news(first)["done"] == 1000
        (folder,) = scratch.iterdir()
        assert os.name == "nt" or folder.stat().st_mode & 0o777 == 0o700
        assert len(list(folder.iterdir())) == 2  # the upload, and the work's temporary file
        assert ask(url, "/tag", {"text": "糖尿病"})[0] == 200
        with uploading(url) as second:
            assert first_news(second)["done"] == 1000
        assert ask(url, "/file", None, header())[0] == 405
    wait_until(lambda: is_tidy(scratch))


def test_a_silent_job_keeps_its_connection_and_its_place_until_shutdown(
    scratch, endless, monkeypatch
):
    monkeypatch.setattr(limits, "MOST_FILES", 1)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.3)
    with serving(blank()) as url:
        running = HTTPConnection(urlsplit(url).netloc, timeout=60)
        running.request("POST", "/file", b"", header())
        response = running.getresponse()
        first_news(response)
        assert [response.readline() for _ in range(2)] == [b"{}\n"] * 2
        assert ask(url, "/file", b"", header())[0] == 429
    assert is_tidy(scratch)
    running.close()


def test_an_upload_that_breaks_off_is_removed(url, scratch):
    with connect(url) as connection:
        connection.request("POST", "/file", b"half", header() | {"Content-Length": "100"})
        wait_until(lambda: any(scratch.iterdir()))
    wait_until(lambda: is_tidy(scratch))


def test_a_failure_is_logged_without_the_text_or_the_name(url, scratch, monkeypatch, capfd, caplog):
    monkeypatch.setattr("medner_spacy.serving.uploads.answer", stand_ins.indiscreet)
    with uploading(url) as response:
        assert not any(map(json.loads, response))
    assert is_tidy(scratch)
    assert "KeyError" in caplog.text and "in indiscreet" in caplog.text
    assert "SECRET" not in caplog.text + "".join(capfd.readouterr())


def test_files_and_results_may_be_larger_than_the_apis_requests(url, monkeypatch):
    monkeypatch.setattr("medner_spacy.serving.uploads.answer", stand_ins.bulky)
    with uploading(url, bytes(limits.MOST_BYTES + 1)) as response:
        assert sum("piece" in json.loads(line) for line in response) == stand_ins.PIECES


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"", {}, 422),
        (b"", {"Medner-Upload": "SECRET"}, 422),
        (b"", header("SECRET.pdf"), 415),
        (b"", header() | {"Host": "example.invalid"}, 403),
        (bytes(101), header(), 413),
        ((bytes(60), bytes(60)), header(), 413),
    ],
    ids=["no header", "bad header", "suffix", "host", "declared", "chunked"],
)
def test_refusals(url, scratch, monkeypatch, body, headers, status):
    monkeypatch.setattr(limits, "MOST_FILE_BYTES", 100)
    actual, answer = ask(url, "/file", body, headers)
    assert actual == status
    assert "SECRET" not in answer["detail"]
    assert is_tidy(scratch)


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("住院 病历.v2.XLSX", "住院 病历.v2.XLSX"),
        ("../a\\b:c\0.csv", ".._a_b_c_.csv"),
        ("CON.csv", "_CON.csv"),
        ("😀" * 200 + ".xlsx", "😀" * 60 + ".xlsx"),
    ],
)
def test_a_name_stays_in_its_folder_on_any_system(name, safe):
    assert safe_name(name) == Path(safe)


def test_the_work_tidies_up_after_a_server_that_was_killed(scratch):
    command = [sys.executable, "-c", ORPHANING, scratch]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as server:
        assert server.stdout.readline().strip() == b"tagging"
        server.kill()
    wait_until(lambda: not scratch.exists())


def test_what_a_power_cut_left_goes_at_the_next_start(scratch):
    for name in ("medner-upload-old", "medner-upload-in-use", "other-old"):
        (scratch / name / "upload").mkdir(parents=True)
        if name.endswith("old"):
            os.utime(scratch / name, (0, time.time() - ABANDONED_SECONDS - 1))
    with serving(blank()):
        assert {path.name for path in scratch.iterdir()} == {"medner-upload-in-use", "other-old"}
