import pytest
from spacy.tokens import DocBin
from spacy.vocab import Vocab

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
