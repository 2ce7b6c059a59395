import random
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span

from medner_spacy.schema.findings import ASSERTIONS
from medner_spacy.schema.notes import COLUMN
from tests.assertion.marked import decisions, marked_doc, pipeline


def verdicts(spans):
    return [(span._.assertion, span._.assertion_cue) for span in spans]


@pytest.mark.parametrize("with_layout", [False, True])
@pytest.mark.parametrize("name", ["examples.txt", "layout_examples.txt"])
def test_the_examples_that_the_rules_were_written_for(name, with_layout):
    made = decisions(Path(__file__).with_name(name), with_layout=with_layout)
    assert {each.expected for each in made} == set(ASSERTIONS)
    assert [each for each in made if each.found != each.expected] == []


@pytest.mark.parametrize(("name", "floor"), [("mentions.txt", 0.96), ("layouts.txt", 0.97)])
def test_the_mentions_that_were_written_after_the_rules(name, floor):
    made = decisions(Path(__file__).with_name(name))
    assert sum(each.found == each.expected for each in made) >= floor * len(made)


@pytest.mark.parametrize(
    ("column", "line", "cue"),
    [
        ("家族史", "[肺癌|DISEASE|family]¶[哮喘|DISEASE|family]。查体：[水肿|X|present]", "家族史"),
        ("过敏药物", "[青霉素|DRUG|allergy]", "过敏药物"),
        ("母亲所患疾病", "[肺癌|DISEASE|family]", "母亲所患疾病"),
        ("过敏史", "无 [头痛|SYMPTOM|present]", None),
        ("text", "妈妈最近总说自己浑身上下[酸痛|SYMPTOM|family]", "妈妈"),
    ],
)
def test_a_columns_name_is_read_as_a_heading(nlp, column, line, cue):
    doc, answers = marked_doc(nlp, line)
    doc.user_data[COLUMN] = column
    assert [span._.assertion for span in nlp(doc).ents] == answers
    assert doc.ents[0]._.assertion_cue == cue


@pytest.mark.parametrize(
    ("line", "cues"),
    [
        ("否認[高血壓|DISEASE|negated]、[糖尿病|DISEASE|negated]病史", ["否認", "否認"]),
        ("[压痛|SYMPTOM|negated]（－）", ["（－）"]),
        ("未 见 [皮疹|SYMPTOM|negated]", ["未 见"]),
        ("１０年前行[阑尾切除术|TREATMENT|historical]", ["１０年前"]),
        ("既往史：\r¶[哮喘|DISEASE|historical]\r¶查体：[喘息|SYMPTOM|present]", ["既往史：", None]),
        ("😀𠮷无[发热|SYMPTOM|negated]，[咳嗽|SYMPTOM|present]3天", ["无", None]),
        ("□[哮喘|DISEASE|negated] [痛风|DISEASE|negated]：☑无 □有", ["□", "☑无"]),
        ("否<b>认</b>[哮喘|DISEASE|negated]，[贫血|DISEASE|negated]", ["否认", "否认"]),
        ("[贫血|DISEASE|present]待查", [None]),
        # The first of negated, hypothetical, uncertain, family, allergy and historical wins.
        ("如果母亲既往可能没有[哮喘|DISEASE|negated]", ["没有"]),
        ("如果母亲既往可能有[哮喘|DISEASE|hypothetical]", ["如果"]),
        ("母亲既往可能有[哮喘|DISEASE|uncertain]", ["可能有"]),
        ("母亲既往有[哮喘|DISEASE|family]", ["母亲"]),
        # A cue inside an entity is no cue, unless the label marks ordinary words.
        ("[不孕|DISEASE|present][痛经|DISEASE|present]", [None, None]),
        ("[无汗|SYMPTOM|present]、[头痛|SYMPTOM|present]", [None, None]),
        ("[非霍奇金淋巴瘤|DISEASE|present][化疗|TREATMENT|present]", [None, None]),
        ("[曾明|NAME|present][咳嗽|SYMPTOM|present]", [None, None]),
        ("[母亲|crowd|present]有[哮喘|disease|family]", [None, "母亲"]),
        # Labels decide which cues apply.
        ("[血常规|TEST|present]未见异常，未行[CT|TEST|negated]", [None, "未行"]),
        ("无[腹部|BODY|present][压痛|症状和体征|negated]", [None, "无"]),
        ("[发热|SYMPTOM|present]待查，[肺癌|DISEASE|uncertain]待查", [None, "待查"]),
        ("无[发热|Foo|negated]，未服[布洛芬|甲|negated]", ["无", "未服"]),
    ],
)
def test_assertion_and_cue_as_written(nlp, line, cues):
    doc, answers = marked_doc(nlp, line)
    assert verdicts(nlp(doc).ents) == list(zip(answers, cues, strict=True))


def test_nested_spans_share_the_context_of_the_outer_one(nlp):
    doc, _ = marked_doc(nlp, "否认[糖尿病足|DISEASE|negated]，有[非典型肺炎|DISEASE|present]")
    inner = [(2, 5, "DISEASE"), (5, 6, "BODY"), (11, 13, "DISEASE"), (2, 6, "BODY"), (3, 3, "X")]
    doc.spans["sc"] = [Span(doc, *each) for each in inner]
    nlp(doc)
    assert [span._.assertion for span in doc.ents] == ["negated", "present"]
    expected = ["negated", "present", "present", "present", None]
    assert [span._.assertion for span in doc.spans["sc"]] == expected


def test_a_rulers_entities_under_another_tokenizer_stay_as_they_are():
    nlp = spacy.blank("en")
    patterns = [{"label": "S", "pattern": word, "id": word} for word in ("发热", "chest pain")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    text = "患者  有 chest pain 无 发热 "
    before = nlp(text)
    nlp.add_pipe("medner_assertion")
    doc = nlp(text)
    assert verdicts(doc.ents) == [("present", None), ("negated", "无")]
    assert doc.to_bytes(exclude=["user_data"]) == before.to_bytes(exclude=["user_data"])


@pytest.mark.parametrize("text", ["", " \n", "无"])
def test_a_text_without_entities_stores_nothing(nlp, text):
    assert nlp(text).user_data == {}


def test_a_list_of_any_length_without_punctuation(nlp):
    doc, _ = marked_doc(nlp, "无" + "[发热|SYMPTOM|negated]" * 2000)
    assert set(verdicts(nlp(doc).ents)) == {("negated", "无")}


def test_any_spans_in_any_text_get_a_class_and_a_cue_from_outside_them(nlp):
    rng = random.Random(0)
    pieces = [*"无不没有史吗？，。、及痛咳 \n1#¶\uffff\0😀", "既往", "母亲", "如果", "(-)", "可能"]
    for _ in range(300):
        doc = nlp.make_doc("".join(rng.choices(pieces, k=rng.randint(1, 25))))
        starts = rng.choices(range(len(doc)), k=4)
        labels = rng.choices(["SYMPTOM", "DRUG", "BODY", "TIME", "X"], k=4)
        doc.spans["sc"] = [
            Span(doc, start, min(start + rng.randint(1, 3), len(doc)), label)
            for start, label in zip(starts, labels, strict=True)
        ]
        for span in nlp(doc).spans["sc"]:
            assert span._.assertion in ASSERTIONS
            cue = span._.assertion_cue
            assert (cue is None) == (span._.assertion == "present")
            assert cue is None or cue in doc[: span.start].text or cue in doc[span.end :].text


@pytest.mark.parametrize(
    ("line", "about"),
    [
        ("母亲无[哮喘|DISEASE|negated]。", "relative"),
        ("否认[高血压|DISEASE|negated]家族史。", "relative"),
        ("父亲可能是[肺癌|DISEASE|uncertain]。", "relative"),
        ("母亲患[哮喘|DISEASE|family]。", "relative"),
        ("母亲体健。患者无[哮喘|DISEASE|negated]。", None),
        ("母亲代诉：无[发热|SYMPTOM|negated]。", None),
    ],
)
def test_a_relatives_finding_stays_theirs_when_denied_or_in_doubt(line, about):
    nlp = pipeline()
    doc, assertions = marked_doc(nlp, line)
    assert [(span._.assertion, span._.about) for span in nlp(doc).ents] == [(*assertions, about)]
