import pytest

from tests.evaluation.browser import shared_browser


@pytest.fixture(scope="module")
def browser():
    with shared_browser():
        yield
