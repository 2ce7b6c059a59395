from pathlib import Path

import pytest
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.util.errors import MednerError
from tests.tagging.notes import pipeline, read


@pytest.fixture(scope="session")
def models():
    return {
        "zh_medner_crf": pipeline("test_terms", "test_cues"),
        "unassessed": pipeline("test_terms"),
        "blank": pipeline(),
    }


class Medner:
    """The command, in this process."""

    def __call__(self, *arguments, code=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def refusal(self, *arguments):
        before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
        with pytest.raises(MednerError) as caught:
            self(*arguments)
        assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before
        return str(caught.value)

    def rows(self, *arguments, to="out.csv", **options):
        self.said = self("tag", *arguments, "-o", to, "--overwrite", **options)
        return read(Path(to))


@pytest.fixture
def medner(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("medner_spacy.tagging.run.load_pipeline", models.__getitem__)
    return Medner()
