import pytest

from medner_spacy import factories  # noqa: F401
from tests.support import blank


@pytest.fixture
def nlp():
    """Has no other component, so a test sets the entities."""
    pipeline = blank()
    pipeline.add_pipe("medner_details")
    return pipeline
