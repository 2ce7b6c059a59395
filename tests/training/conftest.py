import sys

import pytest
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from medner_spacy.cli import main
from tests.support import NOTES, gold_doc, parse


@pytest.fixture(scope="session")
def write_corpus(tmp_path_factory):
    def write(notes, **options):
        path = tmp_path_factory.mktemp("corpus") / "notes.spacy"
        DocBin(docs=[gold_doc(Vocab(), *parse(note), **options) for note in notes]).to_disk(path)
        return path

    return write


@pytest.fixture(scope="session")
def corpus(write_corpus):
    return write_corpus(NOTES)


@pytest.fixture(scope="session")
def medner():
    def run(*arguments):
        """The exit message, or 0."""
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "argv", ["medner", *map(str, arguments)])
            main()
        return stop.value.code

    return run
