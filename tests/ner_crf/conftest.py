import pytest

from tests.support import overfit, tiny_pipeline


@pytest.fixture(scope="session")
def trained_bytes():
    return overfit(tiny_pipeline()).to_bytes()


@pytest.fixture
def nlp(trained_bytes):
    """A tiny model that knows `support.NOTES` by heart."""
    return tiny_pipeline().from_bytes(trained_bytes)
