import pytest

from tests.assertion.marked import pipeline


@pytest.fixture(scope="module")
def nlp():
    return pipeline()
