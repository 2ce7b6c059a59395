import hashlib
import re
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from medner_spacy.corpus.records import Annotated, Place
from medner_spacy.util.errors import MednerError
from scripts import public_corpora
from scripts.public_corpora import RULES, PublicCorpus, download, find, read_catalogue
from tests.corpus.writers import save, spans_in

FILES = {"dev.txt": "咳 B-S\n嗽 I-S\n", "test.txt": "好 O\n", "train.txt": "头 B-S\n痛 I-S\n"}
SUMS = "".join(f"{hashlib.sha256(t.encode()).hexdigest()}  {n}\n" for n, t in FILES.items())
TINY = PublicCorpus(
    name="tiny",
    credit="Written for this test.",
    terms="For tests only.",
    address="",
    sha256=hashlib.sha256(SUMS.encode()).hexdigest(),
    rule="by_file_name",
    stems="train dev test",
    suffixes=[".txt"],
)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The tiny corpus, at an address on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=save(tmp_path / "site", FILES))
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield replace(TINY, address=f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()


def test_a_download_is_checked_split_and_kept(served, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(public_corpora, "read_catalogue", lambda: {"tiny": served})
    monkeypatch.setattr(public_corpora, "DOWNLOADS", tmp_path / "public")
    public_corpora.main("tiny", tmp_path / "out", label_map="S=SYMPTOM")
    assert spans_in(tmp_path / "out" / "dev.spacy") == [("咳嗽", [(0, 2, "SYMPTOM")])]
    assert "Written for this test.\nTerms: For tests only." in capsys.readouterr().out
    (tmp_path / "site" / "dev.txt").unlink()
    assert download(served, tmp_path / "public") == tmp_path / "public" / "tiny"


@pytest.mark.parametrize(("content", "message"), [("改 O\n", "SHA-256"), (None, "404")])
def test_a_bad_download_leaves_nothing(content, message, served, tmp_path):
    (tmp_path / "site" / "train.txt").unlink()
    save(tmp_path / "site", {"train.txt": content} if content else {})
    with pytest.raises(MednerError, match=message):
        download(served, tmp_path / "public")
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


def test_files_from_a_folder_or_its_parent_are_checked(tmp_path):
    folder = save(tmp_path / "tiny", FILES | {"LICENSE": "MIT"})
    assert find(TINY, folder) == find(TINY, tmp_path) == folder
    save(folder, {"dev.txt": "改 O\n"})
    with pytest.raises(MednerError, match="SHA-256"):
        find(TINY, folder)
    (folder / "dev.txt").unlink()
    with pytest.raises(MednerError, match=r"dev\.txt is not there"):
        find(TINY, folder)


@pytest.mark.parametrize(
    ("rule", "names", "parts"),
    [
        ("by_file_number", "a-10.txt b-15.txt a-21.txt 6.json", "test test dev train"),
        ("by_file_order", "2.ann 10.ann 1_1.ann 1.ann", "train dev train test"),
        ("by_line", "test.json" + " training.txt" * 11, "test dev" + " train" * 9 + " dev"),
    ],
)
def test_split_rules(rule, names, parts):
    texts = [Annotated(Place(f"test/2017/{name}"), "", []) for name in names.split()]
    assert RULES[rule](texts) == parts.split()


def test_each_corpus_is_pinned_and_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs" / "corpora.md").read_text(encoding="utf-8")
    for name, corpus in read_catalogue().items():
        assert re.fullmatch(r"https://.*/[0-9a-f]{40}/(.*/)?", corpus.address)
        assert re.fullmatch("[0-9a-f]{64}", corpus.sha256)
        assert corpus.rule in RULES
        assert f"`{name}`" in manual
