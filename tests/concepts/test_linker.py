import pickle
import re
from collections import Counter
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin, Span

from medner_spacy.concepts.names import name_key
from medner_spacy.io.reading import TableOptions
from medner_spacy.pipelines.disclosures import refuse_disclosures
from medner_spacy.schema.hidden import HIDDEN
from medner_spacy.schema.vocabulary import concepts
from medner_spacy.tagging.run import tag
from medner_spacy.util.errors import MednerError
from tests.support import READY_FOLDER, blank
from tests.tagging.notes import cells, read

# Names joined by = share a concept, those after ≠ do not, and -> gives the start of its code.
SAME = Path(__file__).with_name("same.txt").read_text("utf-8").splitlines()


@pytest.fixture
def nlp():
    nlp = blank()
    nlp.add_pipe("medner_linker")
    return nlp


@pytest.fixture(scope="module")
def linker():
    return blank().add_pipe("medner_linker")


@pytest.fixture(scope="module")
def ready():
    return spacy.load(READY_FOLDER)


def linked(nlp, text, label, **options):
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, 0, len(doc), label, **options)]
    (span,) = nlp(doc).ents
    return span._.concept, span._.code, span.kb_id_


@pytest.mark.parametrize("line", SAME)
def test_the_ready_trained_pipeline_joins_and_parts_names(ready, line):
    names, _, code = line.partition(" -> ")
    same, *others = names.split(" ≠ ")

    def span_of(name):
        return max(ready(f"记录：{name}。").ents, key=len)

    spans = [span_of(name) for name in same.split(" = ")]
    (concept,) = {span._.concept for span in spans}
    assert concept is not None
    assert all((span._.code or "").startswith(code) for span in spans)
    assert concept not in [span_of(name)._.concept for name in others]


@pytest.mark.parametrize(
    ("label", "mentions", "answer"),
    [
        ("DISEASE", "左侧腹股沟斜疝 雙側腹股溝斜疝 腹股沟斜疝术后", ("腹股沟斜疝", "K40")),
        ("DISEASE", "胃CA 胃恶性肿瘤 胃癌ⅢA期 胃癌根治术后", ("胃癌", "C16")),
        ("DRUG", "注射用奥沙利铂 奥沙立铂 奥沙利铂注射液", ("奥沙利铂", None)),
        ("DRUG", "左旋多巴片", ("左旋多巴", None)),
        ("药物", "苯磺酸氨氯地平片 络活喜", ("氨氯地平", None)),
        ("MY_LABEL", "拉肚子", ("腹泻", None)),
        ("DISEASE", "右季肋部脂肪瘤", ("脂肪瘤", None)),
        ("DISEASE", "某某综合征 阿司匹林", (None, None)),
        ("TEST", "颈椎ACE", (None, None)),
        ("NAME", "黄连", (None, None)),
    ],
)
def test_what_it_sees_through(linker, label, mentions, answer):
    assert {linker.link(mention, label) for mention in mentions.split()} == {answer}


@pytest.mark.parametrize(
    ("label", "pair"),
    [
        ("DRUG", "奥硝唑片 左奥硝唑片"),
        ("DISEASE", "胫骨骨折 颈骨骨折"),
        ("SYMPTOM", "大便变细 大便变稀"),
        ("TEST", "NEUT% NEUT#"),
        ("DRUG", "甘草 甘草合剂"),
    ],
)
def test_near_neighbours_stay_apart(linker, label, pair):
    first, second = (linker.link(mention, label)[0] for mention in pair.split())
    assert first is not None
    assert first != second


def test_the_vocabulary_is_large_and_consistent():
    names = Counter((c.label, key) for c in concepts() for key in set(map(name_key, c.names)))
    assert len(concepts()) > 6_000 and len(names) > 20_000
    assert max(names.values()) == 1
    broader = {(c.label, c.name): c.broader for c in concepts()}
    for label, name in broader:
        for _ in range(10):
            name = name and broader[label, name]
        assert not name, "a circle"
    patterns = {"DISEASE": r"[A-Z]\d\d(\.\w+)?", "TREATMENT": r"\d\d(\.\w+)?"}
    assert all(re.fullmatch(patterns[c.label], c.code) for c in concepts() if c.code)
    assert broader["DISEASE", "2型糖尿病"] == "糖尿病"


def test_nested_spans_hidden_characters_and_a_docbin(nlp):
    doc = nlp.make_doc("脑<b>梗伴拉肚子")
    doc.user_data[HIDDEN] = [(1, 4)]
    doc.ents = [Span(doc, 0, 5, "DISEASE")]
    doc.spans["sc"] = [Span(doc, 6, 9, "SYMPTOM")]
    (doc,) = DocBin(store_user_data=True, docs=[nlp(doc)]).get_docs(nlp.vocab)
    spans = [*doc.ents, *doc.spans["sc"]]
    assert [(s._.concept, s.kb_id_) for s in spans] == [("脑梗死", "I63"), ("腹泻", "腹泻")]


def test_a_users_table_is_saved_and_lends_its_code_to_the_synonyms(nlp, tmp_path):
    table = tmp_path / "icd.csv"
    table.write_text(
        "疾病编码,疾病名称,同义词\nI63.900,脑梗塞,\nX01,本院甲病,甲病|老甲\n", "gb18030"
    )
    nlp.get_pipe("medner_linker").add_table(table)
    nlp.to_disk(tmp_path / "model")
    for copy in (spacy.load(tmp_path / "model"), pickle.loads(pickle.dumps(nlp))):
        assert linked(copy, "缺血性脑卒中", "DISEASE") == ("脑梗塞", "I63.900", "I63.900")
        assert linked(copy, "左侧老甲", "DISEASE") == ("本院甲病", "X01", "X01")


def test_a_table_with_identifiers_is_not_packaged(nlp, tmp_path):
    (tmp_path / "a.csv").write_text("name,synonyms\n高血压,13800138000\n", "utf-8")
    nlp.get_pipe("medner_linker").add_table(tmp_path / "a.csv")
    with pytest.raises(MednerError, match="keep-identifiers"):
        refuse_disclosures(nlp, "model")


def test_a_rulers_id_comes_first(nlp):
    assert linked(nlp, "脑梗", "DISEASE", span_id="D001") == ("脑梗死", "D001", "D001")
    assert linked(nlp, "血压高", "SYMPTOM", span_id="高血压") == ("高血压", "I10", "I10")


@pytest.mark.parametrize("disabled", [[], ["medner_linker"]])
def test_a_dictionarys_name_and_code_reach_the_output(tmp_path, disabled):
    nlp = spacy.load(READY_FOLDER, disable=disabled)
    (tmp_path / "terms.csv").write_text(
        "术语,类型,标准名,编码\n安神一号,FORMULA,安神汤,F01\n", "utf-8"
    )
    nlp.get_pipe("ner_crf").set_dictionary(tmp_path / "terms.csv")
    (tmp_path / "a.txt").write_text("予安神一号。", "utf-8")
    tag([tmp_path / "a.txt"], tmp_path / "a.csv", nlp, TableOptions(), pytest.fail)
    assert cells(read(tmp_path / "a.csv"), "concept", "code") == [["安神汤", "F01"]]


def test_what_it_remembers_stays_bounded(nlp, monkeypatch):
    monkeypatch.setattr("medner_spacy.pipes.linker.pipe._REMEMBERED", 50)
    before = len(nlp.vocab.strings)
    linker = nlp.get_pipe("medner_linker")
    for number in range(500):
        linker.link(f"第{number}种病", "DISEASE")
    assert len(linker._answers) <= 50
    assert len(nlp.vocab.strings) == before
