import tempfile

import pytest
import spacy

from tests.evaluation.browser import shared_browser
from tests.serving import stand_ins
from tests.serving.client import serving
from tests.serving.samples import pipeline, with_every_field


@pytest.fixture(scope="session")
def direct():
    """A second copy of the served pipeline."""
    return pipeline()


@pytest.fixture(scope="session")
def url():
    with serving(pipeline()) as address:
        yield address


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of a pipeline that has every field, and loads quickly."""
    folder = tmp_path_factory.mktemp("model")
    with_every_field().to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def full_url(model):
    with serving(spacy.load(model)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with shared_browser():
        yield


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the server keeps uploads."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def endless(monkeypatch):
    monkeypatch.setattr("medner_spacy.serving.uploads.answer", stand_ins.endless)
