import re
from itertools import product

import numpy as np
import pytest

from medner_spacy.chain.lattice import Lattice
from medner_spacy.chain.scheme import TagScheme
from medner_spacy.util.errors import MednerError

ENTITY = {"BILUO": r"U-(\w) |B-(\w) (?:I-\2 )*L-\2 ", "BIO": r"B-(\w) (?:I-\1 )*"}


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("name", ["BILUO", "BIO"])
@pytest.mark.parametrize("length", [1, 2, 4])
def test_paths_are_exactly_the_tag_sequences_of_the_scheme(name, linked, length):
    scheme, rng = TagScheme(["A", "B"], name, linked=linked), np.random.default_rng(length)
    n_tags = len(scheme.tags)
    emissions, transitions = rng.normal(size=(length, n_tags)), rng.normal(size=(n_tags + 1,) * 2)
    expected = []
    for tags in product(range(n_tags), repeat=length):
        written = "".join(f"{scheme.tags[tag]:3} " for tag in tags)
        if not linked or re.fullmatch(f"(?:O   |{ENTITY[name]})*", written):
            score = emissions[np.arange(length), tags].sum()
            score += transitions[(-1, *tags), (*tags, -1)].sum()
            spans = re.finditer(ENTITY[name], written)
            expected.append((score, tags, [(m.start() // 4, m.end() // 4, m[0][2]) for m in spans]))
    expected.sort(reverse=True)
    log_z = np.logaddexp.reduce([score for score, _, _ in expected])

    scores, moves = scheme.state_scores(emissions, transitions)
    lattice = Lattice(scores, [length], moves, np.ones(scores.shape))
    result = lattice.expectations()
    assert result.log_z[0] == pytest.approx(log_z, abs=1e-5)
    marginals, counts = np.zeros_like(emissions), np.zeros_like(transitions)
    for score, tags, _ in expected:
        marginals[np.arange(length), tags] += np.exp(score - log_z)
        np.add.at(counts, ((-1, *tags), (*tags, -1)), np.exp(score - log_z))
    for ours, right in zip(scheme.tag_gradients(*result[1:]), (marginals, counts), strict=True):
        np.testing.assert_allclose(ours, right, atol=1e-5)
    for (path, _), (_, _, spans) in zip(lattice.ranked_paths(30), expected[:30], strict=True):
        starts, ends, labels = scheme.spans(path, lattice.bounds)
        assert list(zip(starts, ends, ["AB"[i] for i in labels], strict=True)) == spans


def test_an_entity_never_spans_two_sequences():
    scheme = TagScheme(["A"], linked=False)
    starts, _, _ = scheme.spans(scheme.states(2, "A"), np.array([0, 1, 2]))
    assert not len(starts)


def test_bioes_is_biluo_and_other_names_are_refused():
    assert TagScheme(["A"], "bioes").tags == TagScheme(["A"]).tags
    with pytest.raises(MednerError, match="BILUO"):
        TagScheme(["A"], "IOB1")
