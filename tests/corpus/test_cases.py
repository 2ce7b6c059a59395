"""Each folder under cases/ is a kind of fault, with its right result. The manual's too."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from medner_spacy.cli.corpus import app
from medner_spacy.corpus.loading import load
from medner_spacy.corpus.options import Format
from medner_spacy.util.errors import MednerError
from tests.corpus.writers import contents, save, spans_in

CASES = sorted(Path(__file__).with_name("cases").iterdir())
MANUAL = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
SECTIONS = re.findall(r"^### [^\n]*: `([\w-]+)`\n(.*?)(?=^##)", MANUAL, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    expected = json.loads((case / "expected.json").read_bytes())
    output = tmp_path / "out.spacy"
    result = CliRunner().invoke(app, ["convert", str(case / "input"), "-o", str(output)])
    if "refused" in expected:
        assert isinstance(result.exception, MednerError)
        assert all(word in str(result.exception) for word in expected["refused"])
        assert not list(tmp_path.iterdir())
    else:
        assert result.exit_code == 0
        docs = [(doc["text"], list(map(tuple, doc["spans"]))) for doc in expected["docs"]]
        assert spans_in(output) == docs
        assert all(word in result.output for word in expected.get("warns", []))


def test_the_manual_shows_every_format():
    assert {name for name, _ in SECTIONS} == set(Format)


@pytest.mark.parametrize(("name", "section"), SECTIONS[:-1], ids=[n for n, _ in SECTIONS[:-1]])
def test_example_in_the_manual(name, section, tmp_path):
    save(tmp_path, dict(re.findall(r"`([\w.-]+)`\n```\w+\n(.*?)\n```", section, re.DOTALL)))
    expected = [("左膝肿胀两天", [(0, 2, "BODY"), (2, 4, "SYMPTOM")])]
    assert contents(tmp_path) == contents(tmp_path, format=Format(name)) == expected
    assert [kind.split()[0] for kind in load([tmp_path]).report.files_read] == [name]


def test_options_of_the_command(tmp_path):
    def convert(case, *options):
        source = Path(__file__).with_name("cases") / case / "input"
        arguments = ["convert", str(source), "-o", str(tmp_path / "out.spacy"), *options]
        return CliRunner().invoke(app, arguments)

    assert "1 of 60 spans" in str(convert("one-bad-offset", "--strict").exception)
    assert "line 1" in str(convert("one-bad-offset", "--format", "columns").exception)
    convert("doccano-emoji-ambiguous", "--offset-unit", "UTF-16", "--label-map", "", "--marks", "")
    assert spans_in(tmp_path / "out.spacy") == [("😷😷低热三天了", [(2, 4, "症状")])]
