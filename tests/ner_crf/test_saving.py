import pickle
import subprocess
import sys

import pytest
import spacy
import srsly

from medner_spacy.util.errors import MednerError
from tests.support import blank, found

TEXT = "予半夏泻心汤后失眠减轻"
PROCESSES = """
import multiprocessing, sys
import spacy, torch

def results(docs):
    return [[(e.start, e.end, e.label_, round(e._.confidence, 3)) for e in d.ents] for d in docs]

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    torch.set_num_threads(2)
    nlp = spacy.load(sys.argv[1])
    texts = ["头痛伴恶心三天" * 99, "", "予半夏泻心汤后失眠减轻"] * 20
    expected = results(nlp.pipe(texts))
    assert any(expected)
    assert results(nlp.pipe(texts, n_process=2, batch_size=20)) == expected
"""


def scored(nlp):
    doc = nlp(TEXT)
    return found(doc), [span._.confidence for span in doc.ents]


def test_saving_pickling_and_sourcing_keep_everything(nlp, tmp_path):
    pipe = nlp.get_pipe("ner_crf")
    pipe.add_label("AGE")
    pipe.set_dictionary([("减轻", "CHANGE")])
    pipe.cfg["temperature"] = 2.0
    nlp.to_disk(tmp_path)
    sourcing = blank()
    sourcing.add_pipe("ner_crf", source=spacy.load(tmp_path))
    assert (9, 11, "CHANGE") in found(nlp(TEXT))
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)), sourcing):
        assert scored(copy) == scored(nlp)


def test_the_threshold_can_be_set_when_loading(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert not spacy.load(tmp_path, config={"components.ner_crf.threshold": 1.0})(TEXT).ents


def test_a_newer_format_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    cfg = tmp_path / "ner_crf" / "cfg"
    srsly.write_json(cfg, srsly.read_json(cfg) | {"format": 99})
    with pytest.raises(MednerError, match="newer"):
        spacy.load(tmp_path)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_after_a_warm_call(nlp, tmp_path, method):
    nlp.get_pipe("ner_crf").set_dictionary([("减轻", "CHANGE")])
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "tag.py").write_text(PROCESSES, encoding="utf-8")
    command = [sys.executable, tmp_path / "tag.py", tmp_path / "model", method]
    assert subprocess.run(command, timeout=200).returncode == 0


def test_a_blank_pipeline_does_not_import_the_kernels():
    check = "import spacy, sys; spacy.blank('en'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
