import re
from pathlib import Path

import pytest
import spacy

from medner_spacy.tagging.results import doc_in_column
from medner_spacy.util.errors import MednerError
from tests.support import blank

MANUAL = Path(__file__).parents[2] / "docs" / "layout.md"


def sections(doc):
    return [(span.label_, span.text) for span in doc.spans["sections"]]


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "既往史：",
            "既往史:",
            "既往史\n",
            "既往史 ",
            "既 往 史：",
            "既　往　史\r\n",
            "過去病史：",
        ),
        *(
            "【既往史】",
            "[既往病史]：",
            "（既往史）",
            "三、既往史：",
            "3. 既往史\n",
            "（三）既往史\n",
        ),
        *("## 既往史\n\n", "- 既往史：", "既往及家族史：", "既往史、个人史：", "既往史（自述）："),
    ],
)
def test_a_heading_in_any_form(nlp, heading):
    doc = nlp(f"主诉：头痛\n{heading}哮喘。\n查体：水肿 ")
    expected = [("主诉", "主诉：头痛"), ("既往史", f"{heading}哮喘。"), ("体格检查", "查体：水肿")]
    assert sections(doc) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("咳嗽。2、家族史：无 诊断：肺炎", [("家族史", "2、家族史：无"), ("诊断", "诊断：肺炎")]),
        ("无发热既往史：哮喘", [("既往史", "既往史：哮喘")]),
        ("【家族史】肺癌\n【别的】咳嗽", [("家族史", "【家族史】肺癌")]),
        ("## 家族史\n### 父亲\n肺癌\n## 别的\n咳嗽", [("家族史", "## 家族史\n### 父亲\n肺癌")]),
        ("<h2>家族史</h2><p>肺癌</p>", [("家族史", "家族史</h2><p>肺癌")]),
        ("**诊断**：肺炎", [("诊断", "诊断**：肺炎")]),
        ("肿瘤家族史：无。否认手术、输血史：是。建议 复查", []),
        ("", []),
    ],
)
def test_where_sections_start_and_end(nlp, text, expected):
    assert sections(nlp(text)) == expected


def test_any_span_knows_its_section(nlp):
    doc = nlp("男。主诉：头痛\n\n诊断：感冒")
    found = [doc[i : i + 1]._.section for i in (0, 2, 6, 7, 9, 13)]
    assert found == [None, "主诉", "主诉", None, "诊断", "诊断"]
    assert blank()("主诉：头痛")[3:]._.section is None


@pytest.mark.parametrize(
    "column", ["家族史", "家族病史（描述）", "入院记录_家族史", "Family History"]
)
def test_a_columns_name_is_its_heading(nlp, column):
    doc = nlp(doc_in_column(nlp, "肺癌。查体：水肿", column))
    assert sections(doc) == [("家族史", "肺癌。"), ("体格检查", "查体：水肿")]
    assert sections(nlp(doc_in_column(nlp, "肺癌", "text"))) == []
    assert sections(nlp(doc_in_column(nlp, "", column))) == []


def test_a_users_headings_apply_and_are_saved_with_the_pipeline(nlp, tmp_path):
    ours, path = blank(), tmp_path / "ours.toml"
    (source,) = re.findall("```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    path.write_text(source, "gb18030")
    ours.add_pipe("medner_layout").add_headings(path)
    ours.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "肺癌"}])
    ours.add_pipe("medner_assertion")
    ours.to_disk(tmp_path / "model")
    text = "亲属患病：肺癌\n护理评估：好\n建议：复查"
    for each in (ours, spacy.load(tmp_path / "model")):
        doc = each(text)
        assert [name for name, _ in sections(doc)] == ["家族史", "护理评估"]
        assert doc.ents[0]._.assertion == "family"
    assert [name for name, _ in sections(nlp(text))] == ["诊疗计划"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('[sections]\n主诉 = "来因"', "line 2.*needs quotes"),
        ('[section]\n"主诉" = "来因"', "section: No such setting"),
        ('[sections]\n"主诉" = 3', "sections.主诉: give words"),
        ('[columns]\nprice = "价格"', "columns.price: choose from item"),
        (f'anywhere = "{"长" * 25}"', "from 1 to 24"),
        ('remove = "来因"', "no heading '来因'"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(nlp, tmp_path, source, message):
    path, pipe = tmp_path / "ours.toml", nlp.get_pipe("medner_layout")
    path.write_text(source, "utf-8")
    before = pipe.to_bytes()
    with pytest.raises(MednerError, match=f"ours.toml: .*{message}"):
        pipe.add_headings(path)
    assert pipe.to_bytes() == before
