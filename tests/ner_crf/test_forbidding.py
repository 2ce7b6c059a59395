from itertools import product

import numpy as np
import pytest

from medner_spacy.chain.lattice import Lattice
from medner_spacy.pipes.ner_crf import constraints
from tests.support import found, scripted

LABELS = ["A", "B"]


def every_reading(length, start=0):
    if start == length:
        yield []
        return
    yield from every_reading(length, start + 1)
    for end, label in product(range(start + 1, length + 1), LABELS):
        yield from ([(start, end, label), *rest] for rest in every_reading(length, end))


def score(reading, scores, tags):
    names = ["O"] * len(scores)
    for start, end, label in reading:
        roles = "U" if end - start == 1 else "B" + "I" * (end - start - 2) + "L"
        names[start:end] = [f"{role}-{label}" for role in roles]
    return sum(row[tags.index(name)] for row, name in zip(scores, names, strict=True))


def holds(term, entity):
    return term[0] <= entity[0] and entity[1] <= term[1] and term[2] in ("", entity[2])


def touches(term, entity):
    return term[0] < entity[1] and entity[0] < term[1] and term[2] in ("", entity[2])


@pytest.fixture
def decodings(monkeypatch):
    calls, best_paths = [], Lattice.best_paths
    monkeypatch.setattr(Lattice, "best_paths", lambda self: calls.append(1) or best_paths(self))
    return calls


def test_nested_and_overlapping_terms_against_enumeration():
    text, rng, scores = "甲乙丙丁戊", np.random.default_rng(0), np.zeros((5, 9))
    nlp = scripted(LABELS, lambda doc, tags: scores)
    pipe, most_rounds = nlp.get_pipe("ner_crf"), 0
    for _ in range(100):
        scores[:] = rng.normal(size=scores.shape)
        bounds = [sorted(rng.choice(6, 2, replace=False).tolist()) for _ in range(4)]
        terms = [(*edges, str(rng.choice(["", *LABELS]))) for edges in bounds]
        pipe.set_dictionary([(text[start:end], label, "forbid") for start, end, label in terms])
        readings = sorted(every_reading(5), key=lambda r: -score(r, scores, pipe.scheme.tags))
        rounds = 0
        while broken := [t for t in terms if any(holds(t, entity) for entity in readings[0])]:
            readings = [r for r in readings if not any(touches(t, e) for t in broken for e in r)]
            rounds += 1
        most_rounds = max(most_rounds, rounds)
        assert found(nlp(text)) == readings[0]
    assert most_rounds >= 2


def shifting(doc, tags):
    """癌症 is an entity. The runner-up adds the first 癌 that is not barred."""
    scores = np.full((len(doc), len(tags)), -20.0)
    scores[:, tags.index("O")] = 0
    for token in doc:
        if token.text == "癌":
            scores[token.i, [tags.index("U-A"), tags.index("B-A")]] = -1 - token.i / 1000, 2
        else:
            scores[token.i, tags.index("L-A")] = 2
    return scores


def test_runners_up_take_few_decodings_and_keep_the_best_reading(decodings):
    nlp = scripted(LABELS, shifting)
    pipe, text = nlp.get_pipe("ner_crf"), "癌" * 300 + "癌症"
    pipe.set_dictionary([("癌", "", "forbid")])
    readings = pipe.n_best(nlp.make_doc(text), 3)
    assert [span.text for span in readings[0].ents] == ["癌症"]
    assert all(span.text != "癌" for reading in readings for span in reading.ents)
    assert len(decodings) <= constraints.MOST_ROUNDS + 2


def test_past_the_last_round_only_an_unsettled_text_loses_its_longer_entities(monkeypatch):
    def eager(doc, tags):
        return shifting(doc, tags) + 2 * (np.array(tags) == "U-A")

    monkeypatch.setattr(constraints, "MOST_ROUNDS", 0)
    nlp = scripted(LABELS, eager)
    nlp.get_pipe("ner_crf").set_dictionary([("癌", "", "forbid")])
    docs = nlp.pipe(["癌症", "癌癌症", "癌症"])
    assert list(map(found, docs)) == [[(0, 2, "A")], [], [(0, 2, "A")]]
