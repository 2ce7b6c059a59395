import pytest

from tests.support import blank


@pytest.fixture(scope="module")
def nlp():
    nlp = blank()
    nlp.add_pipe("medner_layout")
    return nlp
