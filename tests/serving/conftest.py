from pathlib import Path

import pytest
import spacy

from tests.serving.client import serving

STORED = Path(__file__).parents[1] / "stored" / "format-1" / "bilstm"
TERMS = {"血糖<b且>3": "A<B", "<img src=x.png>": "'><i>", "左肺下叶": "BODY", "糖尿病": "DISEASE"}
OVERLAPPING = {"左肺": "BODY", "左": "SIDE", "下叶结节": "constructor"}


def pipeline():
    nlp = spacy.load(STORED)
    for factory, terms, options in (
        ("entity_ruler", TERMS, {"before": "ner_crf"}),
        ("span_ruler", OVERLAPPING, {"config": {"spans_key": "sc"}}),
    ):
        patterns = [{"pattern": term, "label": label} for term, label in terms.items()]
        nlp.add_pipe(factory, **options).add_patterns(patterns)
    nlp.add_pipe("medner_assertion")
    return nlp


@pytest.fixture(scope="session")
def direct():
    """A second copy of the served pipeline."""
    return pipeline()


@pytest.fixture(scope="session")
def url():
    with serving(pipeline()) as address:
        yield address
