"""YEDDA and Colabeler."""

import json

import pytest

from medner_spacy.util.errors import MednerError
from tests.corpus.writers import contents, converted, save

KNEE = [("😷左膝\r\n肿胀", [(1, 3, "部位"), (5, 7, "症状")])]
# Colabeler runs on JavaScript, which counts UTF-16 units.
ITEMS = [
    {"type": "T", "name": "部位", "value": "左膝", "start": 2, "end": 4, "attributes": []},
    {"type": "T", "name": "症状", "value": "肿胀", "start": 6, "end": 8, "attributes": []},
]


@pytest.mark.parametrize("name", ["a.txt.ann", "a.ann", "marked.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_yedda_beside_its_plain_text(name, encoding, tmp_path):
    marked = "[@[@左肺#部位*]腺癌#疾病*]，3#床[见附]\r\n\r\n一般情况好\r\n[@C#2#药物*]\r\n"
    files = {"a.txt": "左肺腺癌，3#床[见附]\r\n\r\n一般情况好\r\nC#2\r\n", name: marked}
    assert contents(save(tmp_path, files, encoding)) == [
        ("左肺腺癌，3#床[见附]", [(0, 2, "部位"), (0, 4, "疾病")]),
        ("一般情况好", []),
        ("C#2", [(0, 3, "药物")]),
    ]


def test_yeddas_suggestions_are_unknown_and_a_broken_mark_sets_its_line_aside(tmp_path):
    lines = ["[@头痛#S*]伴[$发热#S*]", "[@咳嗽#S两天", "咳嗽#S*]", "[@乏力#S*]"]
    docs, report = converted(tmp_path, {"a.ann": "\n".join(lines)})
    assert [doc.text for doc in docs] == ["头痛伴发热", "乏力"]
    assert [token.ent_iob_ for token in docs[0]] == ["B", "I", "O", "", ""]
    assert "line 2: `[@` is never closed" in report and "line 3: `#S*]` closes no" in report


def colabeler_json(items):
    outputs = {"annotation": {"T": ["", items[0], None, items[1]], "R": [""]}} if items else {}
    fields = {"path": "D:\\a.txt", "outputs": outputs, "labeled": bool(items)}
    return json.dumps(fields | {"content": KNEE[0][0]}, ensure_ascii=False)


def colabeler_xml(items):
    rows = ("".join(f"<{key}>{value}</{key}>" for key, value in item.items()) for item in items)
    spans = "".join(f"<item>{row}</item>" for row in ("", *rows))
    outputs = f"<annotation><T>{spans}</T></annotation>" if items else ""
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<doc>\n<path>D:\\a.txt</path>\n'
        f"<outputs>{outputs}</outputs><content>😷左膝&#13;\n肿胀</content></doc>"
    )


@pytest.mark.parametrize(("suffix", "write"), [("json", colabeler_json), ("xml", colabeler_xml)])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_colabeler(suffix, write, encoding, tmp_path):
    files = {f"outputs/a.{suffix}": write(ITEMS), f"outputs/b.{suffix}": write([])}
    others = {"a.txt": KNEE[0][0], "settings.xml": "<settings/>"}
    assert contents(save(tmp_path, files | others, encoding)) == KNEE


def test_colabeler_xml_that_was_cut_short(tmp_path):
    with pytest.raises(MednerError, match=r"a\.xml, line 5: not valid XML"):
        contents(save(tmp_path, {"a.xml": colabeler_xml(ITEMS)[:-4]}))
