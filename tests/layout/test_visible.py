import random
import re
from pathlib import Path

import pytest
import spacy
import srsly

from medner_spacy.schema.hidden import visible_text
from medner_spacy.schema.structure import structure_of
from tests.layout.laid_out import FLOODS, WRAPPERS, findings, in_paragraphs
from tests.support import READY_FOLDER, blank

SAMPLE = Path(__file__).parents[2] / "assets" / "sample.jsonl"
WORDS = "<p> </p> <td> <tr> <b> &lt; 过敏史 家族史 戒烟 医生： 患者： 项目 结果 参考值 发热"


def seen(nlp, text):
    return structure_of(nlp(text)).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<p>无<span style="color:red">发热</span></p>\n<P>咳嗽<BR/>痰</P>', "无发热\n咳嗽\n痰"),
        ("<tr><td>钾</td><td></td><td><p>3</p></td></tr><tr><td>钠</td></tr>", "钾\t\t3\n钠"),
        ("否认&nbsp;哮喘&#12290;&LT;0.1 A&B; 10<sup>9</sup>", "否认 哮喘。<0.1 A&B; 10^9"),
        ("<style>p {}</style><!-- 发热 -->咳\u200b嗽<o:p></o:p>_x000D_", "咳嗽"),
        ("<note>咳嗽</note><note>痰</note>", "咳嗽\n痰"),
        ("**主诉**：王**，在**医院", "主诉：王**，在**医院"),
        ("a<b and c>d，<ALT>高，<0.1或>5，<!-- 咳", "a<b and c>d，<ALT>高，<0.1或>5，<!-- 咳"),
    ],
)
def test_markup(nlp, text, expected):
    assert seen(nlp, text) == expected


def test_the_stretches_that_other_pipes_are_given(nlp):
    doc = nlp("<p>无<b>恶心</b>、\r\n  呕吐<br>&nbsp;咳</p>")
    assert doc.user_data == {
        "hidden": [(0, 3), (4, 7), (9, 13), (14, 18), (24, 30), (31, 35)],
        "breaks": [(20, 24)],
    }
    assert visible_text(doc, doc.text)[0] == "无恶心、呕吐\n咳"


@pytest.mark.parametrize(
    "marked",
    [
        "无恶心、~呕吐。",
        "患者三天前受凉后出现咳嗽，夜间明显，平素体健，否~认糖尿病史。",
        "患者三天前受凉后出现咳嗽，夜间明显，无发热¶既往史：哮喘。",
        "无发热¶咳嗽三天",
        "患者神志清，精神可，饮食睡眠可，无发热¶咳嗽较前好转，咳少量白痰，二便正常",
        "阿莫西林胶囊 0.5g 口服 每日三次¶布洛芬缓释片 0.3g 口服 每日两次¶"
        "奥美拉唑胶囊 0.2g 口服 每日一次¶好",
        "1,总蛋白,58.2,g/L,¶2,球蛋白,27.5,g/L,¶3,白蛋白,30.7,g/L,",
        "高血压：无，糖尿病：无，冠心病：无¶脑卒中：无，慢阻肺：无，肺结核：有¶肝硬化：无，肾结石：无，胃溃疡：无",
        "患者五天前进食生冷后出现~腹泻，每日四至五次，为黄~色稀水样便，无黏液脓血，~无里急后重。¶二便正常。",
    ],
)
def test_soft_and_real_line_breaks(nlp, marked):
    text = marked.replace("~", "\n").replace("¶", "\n")
    assert seen(nlp, text) == marked.replace("~", "").replace("¶", "\n")


@pytest.fixture(scope="module")
def tagger():
    nlp = spacy.load(READY_FOLDER, enable=["ner_crf"])
    nlp.add_pipe("medner_layout", name="layout", first=True)
    nlp.add_pipe("medner_assertion", name="assertion")
    return nlp


@pytest.fixture(scope="module")
def texts():
    """Long texts of the sample that have no line break of their own."""
    texts = [line["text"] for line in srsly.read_jsonl(SAMPLE) if "\n" not in line["text"]]
    return random.Random(0).sample([text for text in texts if len(text) > 100], 300)


def share_changed(nlp, texts, laid_out):
    pairs = list(
        zip(map(findings, nlp.pipe(texts)), map(findings, nlp.pipe(laid_out)), strict=True)
    )
    changed = sum(max(len(before - after), len(after - before)) for before, after in pairs)
    return changed / sum(len(before) for before, _ in pairs)


@pytest.mark.parametrize("way", WRAPPERS)
def test_wrapping_changes_at_most_one_finding_in_a_hundred(tagger, texts, way):
    rng = random.Random(1)
    wrapped = [WRAPPERS[way](text, rng.randint(20, 60)) for text in texts]
    assert share_changed(tagger, texts, wrapped) <= 0.01


def test_html_paragraphs_are_read_as_the_lines_of_a_plain_text(tagger, texts):
    rng = random.Random(2)
    lines = [re.sub("(?<=。)(?=.)", lambda _: rng.choice(["", "\n"]), text) for text in texts]
    assert share_changed(tagger, lines, [in_paragraphs(text, "\n") for text in lines]) <= 0.01


def test_any_text_gets_sound_stretches_sections_and_assertions():
    nlp, rng = blank(), random.Random(0)
    nlp.add_pipe("medner_layout")
    patterns = [{"label": "SYMPTOM", "pattern": "发热"}, {"label": "HABIT", "pattern": "戒烟"}]
    patterns += [{"label": "X", "pattern": word} for word in ("过敏", "b", "\n")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("medner_assertion")
    pieces = [*"无有否：，。、？ \t\n\n\r|□☑√×（）【】#*<>-1", *WORDS.split()]
    pieces += [piece for piece in FLOODS.values() if len(piece) < 30]
    for _ in range(1500):
        doc = nlp("".join(rng.choices(pieces, k=rng.randint(0, 16))))
        stretches = sorted([*doc.user_data.get("hidden", []), *doc.user_data.get("breaks", [])])
        edges = [0, *(edge for stretch in stretches for edge in stretch), len(doc)]
        assert edges == sorted(edges), doc.text
        edges = [edge for span in doc.spans["sections"] for edge in (span.start, span.end)]
        assert edges == sorted(edges), doc.text
        assert "".join(sentence.text for sentence in doc.sents) == doc.text
        assert all(span._.assertion and span._.context is not None for span in doc.ents)
