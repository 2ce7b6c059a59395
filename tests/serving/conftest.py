import pytest

from tests.serving.client import serving
from tests.serving.samples import pipeline


@pytest.fixture(scope="session")
def direct():
    """A second copy of the served pipeline."""
    return pipeline()


@pytest.fixture(scope="session")
def url():
    with serving(pipeline()) as address:
        yield address
