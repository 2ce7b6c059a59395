import numpy as np
import pytest
import spacy

from medner_spacy.schema.gold import Entity, Gold
from medner_spacy.training.corpus_files import read_texts, write_texts
from medner_spacy.training.distillation import without_copies
from medner_spacy.training.teaching import completed, unannotated
from tests.support import blank, mentions

SYMPTOMS = frozenset({"SYM"})
STEPS = ["--training.batcher.size", 300, "training.max_steps=60"]


def ruler(*terms):
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SYM", "pattern": t} for t in terms])
    return nlp


def test_a_majority_teaches_and_a_minority_leaves_the_text_open(tmp_path):
    teachers = [ruler("头痛", "恶心"), ruler("头痛"), ruler("咳嗽")]
    write_texts(
        list(completed(teachers, [unannotated("头痛伴恶心")], SYMPTOMS)), tmp_path / "a.spacy"
    )
    ((_, gold),) = read_texts(tmp_path / "a.spacy")
    assert gold.flat == gold.entities == [(0, 2, "SYM")]
    assert gold.unknown.tolist() == [False] * 3 + [True] * 2
    assert gold.marked == SYMPTOMS


@pytest.mark.parametrize(("marked", "added"), [({"DRUG"}, 1), ({"DRUG", "SYM"}, 0), (None, 0)])
def test_teachers_add_only_what_the_gold_is_silent_about(marked, added):
    drug = [Entity(3, 6, "DRUG")]
    gold = Gold(drug, drug, np.zeros(6, bool), marked and frozenset(marked))
    ((_, filled),) = completed([ruler("头痛")], [("头痛服头痛粉", gold)], SYMPTOMS)
    assert filled.flat == [(0, 2, "SYM")] * added + drug


def test_copies_of_held_out_texts_are_set_aside():
    long = "".join(map(chr, range(0x4E00, 0x4E40)))
    held_out = [unannotated(long), unannotated("头痛ct")]
    raw = [f"问：{long[:20]}，{long[20:45]}", "頭痛 ＣＴ。", " ", "头晕", "头晕", long[:20]]
    assert without_copies(raw, held_out) == ["头晕", long[:20]]


@pytest.mark.parametrize("name", ["test.spacy", "named.spacy"])
def test_test_texts_are_not_taught(name, medner, write_corpus, tmp_path):
    corpus = write_corpus(["[头痛|SYM]"])
    write_corpus(["昨天[咳嗽|SYM]"]).rename(corpus.with_name(name))
    (tmp_path / "raw.txt").write_text("昨天咳嗽", encoding="utf-8")
    options = ["--held-out", corpus.with_name(name)] if name == "named.spacy" else []
    code = medner("distil", corpus, corpus, "-o", tmp_path, "--raw", tmp_path / "raw.txt", *options)
    assert "no raw text left" in code


def test_the_student_learns_what_only_the_teacher_knew(medner, corpus, tmp_path):
    ruler("之乎者也").to_disk(tmp_path / "teacher")
    rows = "".join(f"{n},第{n}天有之乎者也\n" for n in range(60))
    (tmp_path / "raw.csv").write_text(f"id,text\n{rows}", encoding="gb18030")
    options = ["--raw", tmp_path / "raw.csv", "--teacher", tmp_path / "teacher", *STEPS]
    assert medner("distil", corpus, corpus, "-o", tmp_path / "out", *options) == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "model-best",
        "model-last",
    ]
    doc = spacy.load(tmp_path / "out/model-best")("今天有之乎者也")
    assert mentions(doc) == [("之乎者也", "SYM")]


def test_without_a_teacher_an_ensemble_is_trained(medner, corpus, tmp_path, capsys):
    (tmp_path / "raw.txt").write_text("昨天咳嗽，今天头痛", encoding="utf-8")
    options = ["--raw", tmp_path / "raw.txt", "--ensemble", 2, "training.max_steps=2"]
    assert medner("distil", corpus, corpus, "-o", tmp_path / "out", *options) == 0
    assert "Teacher 2 of 2" in capsys.readouterr().out
    assert spacy.load(tmp_path / "out/model-best").pipe_labels["ner_crf"] == ["DRUG", "SYM", "TEST"]


def test_a_teacher_with_other_labels_is_refused(medner, write_corpus, tmp_path):
    corpus = write_corpus(["[舌红|TONGUE]"])
    ruler("头痛").to_disk(tmp_path / "teacher")
    (tmp_path / "raw.txt").write_text("今天头痛", encoding="utf-8")
    options = ["--raw", tmp_path / "raw.txt", "--teacher", tmp_path / "teacher"]
    assert "no label in common" in medner(
        "distil", corpus, corpus, "-o", tmp_path / "out", *options
    )
    assert not (tmp_path / "out").exists()
