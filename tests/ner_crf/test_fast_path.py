"""The tabled model and its threads, against the layers that training runs."""

import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
import spacy
from thinc.api import Adam, fix_random_seed

from medner_spacy.pipes.ner_crf.encoding import potentials_of
from medner_spacy.pipes.ner_crf.factory import DEFAULT_MODEL
from medner_spacy.training.corpus_files import sample_texts
from tests.support import NOTES, example, found, overfit, parse, tiny_pipeline

SAMPLE = [text for text, _ in sample_texts("dev")]
TEXTS = ["", " \n", "痛", *SAMPLE[:20], "".join(SAMPLE[:9]), *(parse(note)[0] for note in NOTES)]


def trained(**settings):
    fix_random_seed(0)
    return overfit(tiny_pipeline(DEFAULT_MODEL["tok2vec"], **settings), steps=15)


@pytest.fixture(scope="module")
def default():
    return trained()


def assert_paths_agree(nlp, texts=TEXTS):
    pipe, docs = nlp.get_pipe("ner_crf"), list(map(nlp.make_doc, texts))
    layers = potentials_of(pipe.model, docs).emissions
    for chain, (lattice, _) in enumerate(pipe.decode(docs).chains):
        np.testing.assert_allclose(lattice.emissions, layers[:, chain], atol=1e-3)


def results(docs):
    return [(found(doc), [span._.confidence for span in doc.ents]) for doc in docs]


def test_the_tables_give_the_scores_of_the_layers(default):
    assert_paths_agree(default)
    assert_paths_agree(default, TEXTS[:5])
    assert_paths_agree(default, [""])
    assert_paths_agree(trained(chains=2))


def test_the_tables_follow_every_change_of_the_weights(default):
    nlp = trained()
    pipe = nlp.get_pipe("ner_crf")
    assert_paths_agree(nlp)
    nlp.update([example(nlp, "[今日|SYM]查房")], sgd=Adam(0.1))
    assert_paths_agree(nlp)
    encoder = pipe.model.get_ref("tok2vec").get_ref("encoder")
    halved = {(encoder.id, name): encoder.get_param(name) / 2 for name in encoder.param_names}
    with nlp.use_params(halved):
        assert_paths_agree(nlp)
    assert_paths_agree(nlp)
    pipe.add_label("NEW")
    assert_paths_agree(nlp)
    pipe.learn_terms([example(nlp, "[今日|NEW]查房")])
    assert_paths_agree(nlp)
    nlp = tiny_pipeline(DEFAULT_MODEL["tok2vec"]).from_bytes(default.to_bytes())
    assert results(nlp.pipe(TEXTS)) == results(default.pipe(TEXTS))


@pytest.mark.parametrize("threads", ["1", "3"])
def test_neither_batch_mates_nor_threads_change_a_result(default, threads, monkeypatch):
    texts, before = [*TEXTS, *SAMPLE, "".join(SAMPLE) * 2, *SAMPLE], threading.active_count()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = results(map(default, texts))
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    for (entities, confidences), doc in zip(alone, default.pipe(texts), strict=True):
        assert results([doc]) == [(entities, pytest.approx(confidences, abs=1e-6))]
    assert threading.active_count() == before


def test_a_failed_batch_goes_to_the_error_handler(default, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    nlp, failed = pickle.loads(pickle.dumps(default)), []
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    head = nlp.get_pipe("ner_crf").model.layers[-2]
    head.set_param("b", head.get_param("b") * np.nan)
    assert list(nlp.pipe(SAMPLE, batch_size=10)) == []
    assert [doc.text for doc in failed] == SAMPLE


def test_a_pickle_leaves_the_tables_out(default, tmp_path):
    default.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    before = len(pickle.dumps(nlp.get_pipe("ner_crf")))
    nlp("头痛")
    assert len(pickle.dumps(nlp.get_pipe("ner_crf"))) < 1.5 * before


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    # Nothing can be made under a plain file, even by root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "adding.py").write_text(
        # On Windows, this way of testing a folder would never end.
        "import tempfile\ntempfile.TemporaryFile = None\n"
        "from medner_spacy.util.compiling import kernel\nprint(kernel(lambda x: x + 1)(41))"
    )
    nowhere = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{tmp_path}/__pycache__"
    )
    output = subprocess.check_output(
        [sys.executable, tmp_path / "adding.py"], env=os.environ | nowhere
    )
    assert output.strip() == b"42"
