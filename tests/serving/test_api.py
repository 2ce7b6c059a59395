import json
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

from medner_spacy.schema.findings import ABOUT, FindingSchema
from medner_spacy.serving.limits import MOST_BYTES, MOST_CHARACTERS, MOST_TEXTS
from medner_spacy.serving.schema import answer_models
from tests.serving.client import JSON, ask, connect, exchange, serving
from tests.serving.samples import random_texts
from tests.support import blank

SECRET = "张某HIV"

SCHEMA = FindingSchema([ABOUT])


def result_of(doc):
    return {
        "entities": [
            finding | {"confidence": pytest.approx(finding["confidence"], abs=1e-3)}
            for finding in SCHEMA.rows(doc, doc.text)
        ]
    }


def test_one_text_and_a_batch(url, direct):
    text = "😀糖尿病\r\n否认糖尿病"
    status, result = ask(url, "/tag", {"text": text})
    assert status == 200
    negated = dict(
        zip(SCHEMA.names, ("糖尿病", "DISEASE", 8, 11, 1.0, "negated", "否认", None), strict=True)
    )
    assert result["entities"][-1] == negated
    answer, _ = answer_models(SCHEMA)
    assert answer.model_validate(result, strict=True).model_dump() == result
    for texts in ([text, "", " \n", "头痛\0", text], []):
        expected = {"results": [result_of(direct(each)) for each in texts]}
        assert ask(url, "/tag/batch", {"texts": texts}) == (200, expected)


def test_2000_requests_from_16_clients_give_the_results_of_direct_calls(url, direct):
    texts = random_texts(2000)

    def client(number):
        with connect(url) as connection:
            return [exchange(connection, "/tag", {"text": text}) for text in texts[number::16]]

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(client, range(16)))
    expected = [(200, result_of(doc)) for doc in direct.pipe(texts)]
    assert sum(len(result["entities"]) for _, result in expected) > 2000
    assert answers == [expected[number::16] for number in range(16)]


def test_model(url):
    status, model = ask(url, "/model")
    assert status == 200
    assert model["pipeline"] == ["entity_ruler", "ner_crf", "span_ruler", "medner_assertion"]
    assert {"SYM", "A<B"} <= set(model["labels"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unescaped_json_as_editors_save_it(url, direct, encoding):
    body = '{"text": "😀头痛"}'.encode(encoding)
    assert ask(url, "/tag", body) == (200, result_of(direct("😀头痛")))


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/tag", {"text": f"{SECRET}\ud83d"}, 422, "(a lone surrogate) at offset 5"),
        ("/tag/batch", {"texts": ["😀", f"\ude00{SECRET}"]}, 422, "`texts[1]` has half an emoji"),
        ("/tag", f'{{"text": "{SECRET}'.encode(), 400, "string starting at character 9"),
        ("/tag", f'{{"text": "{SECRET}\n"}}'.encode(), 400, "Invalid control character at"),
        ("/tag", f'{{"text": "{SECRET}"}}'.encode("gb18030"), 400, "not UTF-8, at byte 10"),
        ("/tag", b"[" * 100_000, 400, "cannot be read"),
        ("/tag", b"", 422, "must be a JSON object"),
        ("/tag", [SECRET], 422, "must be a JSON object"),
        ("/tag", {SECRET: SECRET}, 422, "`text`: Field required"),
        ("/tag", {"text": [SECRET]}, 422, "`text`: Input should be a valid string"),
        ("/tag/batch", {"texts": SECRET}, 422, "`texts`: Input should be a valid list"),
        ("/tag/batch", {"texts": [SECRET, None]}, 422, "`texts[1]`: Input should be a valid str"),
        ("/tag", {"text": "a" * (MOST_CHARACTERS + 1)}, 413, "1,000,000 characters"),
        ("/tag/batch", {"texts": ["a" * MOST_CHARACTERS, "a"]}, 413, "1,000,000 characters"),
        ("/tag/batch", {"texts": [""] * (MOST_TEXTS + 1)}, 413, "10,000 texts"),
        ("/tag?text=HIV", None, 405, "Not Allowed"),
        ("/tag/?text=HIV", None, 404, "Not Found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_quotes_nothing(url, path, body, status, cause):
    actual, answer = ask(url, path, body)
    assert (actual, list(answer)) == (status, ["detail"])
    assert cause in answer["detail"]
    assert "HIV" not in answer["detail"]


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain"}])
def test_json_must_be_declared(url, headers):
    status, answer = ask(url, "/tag", {"text": "头痛"}, headers)
    assert status == 415
    assert "Content-Type: application/json" in answer["detail"]


def test_requests_at_the_limits_are_answered():
    with serving(blank()) as url:
        texts = ["😀" * (MOST_CHARACTERS // MOST_TEXTS)] * MOST_TEXTS
        status, answer = ask(url, "/tag/batch", json.dumps({"texts": texts}).ljust(MOST_BYTES))
    assert (status, len(answer["results"])) == (200, MOST_TEXTS)


@pytest.mark.parametrize(
    ("header", "start"),
    [
        (("Content-Length", 10**12), b""),
        (("Transfer-Encoding", "chunked"), b"%x\r\n" % 10**9 + b" " * (MOST_BYTES + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_ends(url, header, start):
    with connect(url) as connection:
        connection.putrequest("POST", "/tag")
        connection.putheader(*header)
        connection.endheaders(start)
        response = connection.getresponse()
        assert response.status == 413
        assert b"16 MB" in response.read()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_everything_first_still_reads_the_refusal(url, chunked):
    body = repeat(b" " * 10**6, 40) if chunked else b" " * 40 * 10**6
    assert ask(url, "/tag", body, JSON | {"Connection": "close"})[0] == 413


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("LocalHost:9", 200),
        ("[::1]:8000", 200),
        ("127.0.0.1", 200),
        ("example.invalid", 403),
        ("localhost.example.invalid:8000", 403),
        ("", 403),
    ],
)
def test_only_local_names_are_answered(url, host, status):
    assert ask(url, "/tag", {"text": ""}, JSON | {"Host": host})[0] == status


@pytest.mark.parametrize("path", ["/", "/docs", "/openapi.json", "/model", "/tag", "/missing"])
def test_no_answer_is_cached_or_may_load_from_elsewhere(url, path):
    with connect(url) as connection:
        connection.request("GET", path)
        headers = connection.getresponse().headers
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_too_many_connections_are_turned_away(monkeypatch):
    monkeypatch.setattr("medner_spacy.serving.server.MOST_CONNECTIONS", 2)
    with serving(blank()) as url, connect(url) as first, connect(url) as second:
        assert exchange(first, "/model")[0] == 200
        second.request("GET", "/model")
        assert second.getresponse().status == 503


def test_a_client_that_offers_http_2_is_answered(url):
    """Java's HttpClient does by default."""
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    body = {"text": "咳嗽三天"}
    assert ask(url, "/tag", body, JSON | offer) == (200, ask(url, "/tag", body)[1])
