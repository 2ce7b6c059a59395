import os
import subprocess
import sys

import numpy as np
import pytest

from medner_spacy.layers.product import multiply
from medner_spacy.util.simd import SINGLES

ON_NARROW_VECTORS = """
import numpy as np
from medner_spacy.chain.lattice import Lattice
from medner_spacy.chain.scheme import TagScheme
from medner_spacy.layers import lstm

rng = np.random.default_rng(0)
shapes = [(160, 7), (160, 20), (160,), (160,)]
ways = [[rng.normal(0, 0.3, shape).astype(np.float32) for shape in shapes] for _ in range(2)]
lengths, scheme = np.array([9, 1, 30]), TagScheme(list("abcdefghi"))
outputs, _ = lstm.both_ways(ways, rng.normal(size=(40, 7)).astype(np.float32), lengths, False)
emissions, moves = scheme.state_scores(9 * outputs[:, :37], rng.normal(size=(38, 38)))
lattice = Lattice(emissions, lengths, moves, np.ones((40, 37), bool))
paths = lattice.best_paths()
results = [*paths, *lattice.stretch_probabilities(paths, *scheme.spans(paths, lattice.bounds)[:2])]
"""


@pytest.mark.parametrize("n_rows", [0, 1, 3, 4, 6])
def test_a_product_fills_just_its_rows_and_each_as_if_alone(n_rows):
    rng = np.random.default_rng(n_rows)
    left, right = (rng.normal(size=s).astype(np.float32) for s in [(7, 5), (5, 2 * SINGLES)])
    out, alone = np.zeros((2, 7, 2 * SINGLES), np.float32)
    multiply(left, right, out, n_rows)
    for row in range(n_rows):
        multiply(left[row:], right, alone[row:], 1)
    np.testing.assert_allclose(out[:n_rows], left[:n_rows] @ right, atol=1e-5)
    assert np.array_equal(out, alone)


def test_a_processor_without_wide_vectors_gives_the_same_results(tmp_path):
    here = {}
    exec(ON_NARROW_VECTORS, here)
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-c", ON_NARROW_VECTORS + "print(*results)"]
    printed = subprocess.check_output(command, env=os.environ | plain, text=True)
    assert list(map(float, printed.split())) == pytest.approx(here["results"], abs=1e-4)
