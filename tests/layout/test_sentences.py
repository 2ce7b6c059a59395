import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from medner_spacy.io.reading import TableOptions
from medner_spacy.schema.structure import structure_of
from medner_spacy.tagging.run import tag
from tests.support import blank
from tests.tagging.notes import cells, read, save

NOTE = "<p>主诉：<b>咳嗽</b>三天。</p><p>家族史：肺癌</p>"


def full_pipeline():
    nlp = blank()
    nlp.add_pipe("medner_layout")
    patterns = [{"label": "DISEASE", "pattern": word} for word in ("咳嗽", "肺癌")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("medner_assertion")
    return nlp


@pytest.mark.parametrize(
    "marked",
    [
        "体温38.5℃，服0.25g；无咳嗽。|腹痛！！|还吐吗？|不吐",
        "\n 1.肺炎\r\n|2.贫血\n\n|3.E.coli感染",
        "门诊以“肺炎？”收入院。|肺癌？，结核（？）待查。”|好",
        "咳嗽三天.|无发热. |No fever noted. |Dr. Li saw him.",
        "主诉：咳嗽 |查体：咽红",
        "患者三天前受凉后出现咳嗽，夜间明显，病程中无\n发热。|二便正常。",
        "<p>无发热</p><p>|咳嗽</p>",
        "咳",
    ],
)
def test_sentences(nlp, marked):
    assert [each.text for each in nlp(marked.replace("|", "")).sents] == marked.split("|")


def test_added_last_and_with_words_for_tokens():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "S", "pattern": "肺炎 ？ 结核"}])
    nlp.add_pipe("medner_layout")
    doc = nlp("主诉 ： 咳嗽 。 诊断 ： 肺炎 ？ 结核 \n 查体 ： 好")
    assert [each.text.strip() for each in doc.sents] == [
        *("主诉 ： 咳嗽 。", "诊断 ： 肺炎 ？ 结核", "查体 ： 好")
    ]
    assert doc.ents[0]._.section == "诊断"


def test_a_parsers_sentences_stay(nlp):
    doc = Doc(nlp.vocab, ["好", "。", "行"], heads=[0, 0, 0], deps=["ROOT", "punct", "conj"])
    assert len(list(nlp(doc).sents)) == 1


def test_everything_survives_every_way_of_moving_a_doc():
    def layout(doc):
        stretches = [list(map(tuple, doc.user_data[key])) for key in ("hidden", "breaks")]
        spans = [(span._.section, span._.context, span._.assertion) for span in doc.ents]
        return stretches, spans, len(list(doc.sents))

    nlp = full_pipeline()
    doc = nlp(NOTE)
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab),
        *nlp.pipe([NOTE, NOTE], n_process=2, batch_size=1),
        pickle.loads(pickle.dumps(nlp))(NOTE),
    ]
    spans = [("主诉", "主诉：咳嗽三天。", "present"), ("家族史", "家族史：肺癌", "family")]
    assert layout(doc)[1:] == (spans, 2)
    assert [layout(copy) for copy in copies] == [layout(doc)] * 5


def test_the_structure_is_found_once_and_plain_text_stores_nothing(nlp):
    doc = nlp("咳嗽三天。")
    assert structure_of(doc) is structure_of(doc)
    assert doc.user_data == {}


def test_a_long_sentence_is_cut_around_the_span(nlp):
    doc = nlp("好。" + "甲" * 200 + "咳嗽" + "乙" * 200 + "。好")
    assert doc[202:204]._.context == f"…{'甲' * 59}咳嗽{'乙' * 59}…"
    assert doc[2:4]._.context == "甲" * 120 + "…"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_context_is_written_only_when_asked_for(tmp_path, suffix):
    source, output = save(tmp_path / "in.csv", [["text"], [NOTE]]), tmp_path / f"out{suffix}"
    tag([source], output, full_pipeline(), TableOptions(), pytest.fail)
    assert cells(read(output), "section") == [["主诉"], ["家族史"]]
    assert "context" not in read(output)[0]
    tag(
        [source], output, full_pipeline(), TableOptions(), pytest.fail, context=True, overwrite=True
    )
    assert cells(read(output), "context") == [["主诉：咳嗽三天。"], ["家族史：肺癌"]]
