import numpy as np
import pytest
from openpyxl import Workbook

from medner_spacy.pipes.ner_crf.dictionary import Action, Entry
from medner_spacy.pipes.ner_crf.dictionary_files import read_entries
from medner_spacy.util.errors import MednerError
from tests.support import mentions, scripted

LABELS = ["DRUG", "HERB"]
ENTRIES = [
    Entry("桂枝", "HERB"),
    Entry("维生素 B12", "DRUG"),
    Entry("葛根", "HERB", Action.FAVOUR, 2.5),
    Entry("大黄狗", "", Action.FORBID),
]


def prefers_outside(doc, tags):
    return np.tile([3.0 * (tag == "O") for tag in tags], (len(doc), 1))


def tagged(nlp, entries, text):
    nlp.get_pipe("ner_crf").set_dictionary(entries)
    return mentions(nlp(text))


def test_the_longest_term_wins_whatever_its_script_and_label():
    nlp = scripted(LABELS, prefers_outside)
    entries = [("桂枝", "HERB"), ("葛根", "HERB"), ("予桂", "DRUG"), ("桂枝加葛根汤", "FORMULA")]
    assert tagged(nlp, entries, "予桂枝加葛根湯，重用桂枝") == [
        ("桂枝加葛根湯", "FORMULA"),
        ("桂枝", "HERB"),
    ]
    assert tagged(nlp, None, "桂枝") == []


def test_a_term_does_not_match_inside_a_latin_word_or_a_number():
    entries = [("CT", "TEST"), ("B1", "DRUG")]
    found = tagged(scripted(LABELS, prefers_outside), entries, "ACTH、B12、胸部ｃｔ、b1片")
    assert found == [("ｃｔ", "TEST"), ("b1", "DRUG")]


def test_the_model_chooses_among_a_terms_labels(nlp):
    entries = [("失眠", "DRUG"), ("失眠", "SYM"), ("半夏泻心汤", "DRUG"), ("半夏泻心汤", "SYM")]
    assert tagged(nlp, entries, "予半夏泻心汤后失眠减轻") == [
        ("半夏泻心汤", "DRUG"),
        ("失眠", "SYM"),
    ]


def test_a_favoured_term_wins_only_if_its_weight_is_enough():
    nlp = scripted(LABELS, prefers_outside)
    assert tagged(nlp, [("葛根", "HERB", "favour", 2)], "加葛根") == []
    assert tagged(nlp, [("葛根", "HERB", "favour", 4)], "加葛根") == [("葛根", "HERB")]
    assert 0.5 < nlp("加葛根").ents[0]._.confidence < 1


def test_a_forbidden_term_holds_no_entity_but_may_lie_in_a_longer_one(nlp):
    text, both = "予半夏泻心汤后失眠减轻", [("半夏泻心汤", "DRUG"), ("失眠", "SYM")]
    assert tagged(nlp, [("半夏", "", "forbid"), ("失眠", "DRUG", "forbid")], text) == both
    assert tagged(nlp, [("失眠减轻", "", "forbid"), ("失眠", "SYM")], text) == both[:1]
    readings = nlp.get_pipe("ner_crf").n_best(nlp.make_doc(text), 20)
    assert all(span.start < 7 for reading in readings for span in reading.ents)


def test_a_ruler_comes_before_the_dictionary(nlp):
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "BODY", "pattern": "头"}])
    found = tagged(
        nlp, [("头痛", "DRUG"), ("头", "", "forbid"), ("三天", "TIME")], "头痛伴恶心三天"
    )
    assert (found[0], found[-1]) == (("头", "BODY"), ("三天", "TIME"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "桂枝\tHERB\n维生素 B12\tDRUG\n葛根\tHERB\tfavour\t2.5\n大黄狗\t\tforbid",
        "桂枝 herb\r\n\r\n维生素 B12  DRUG\r\n葛根\u3000ＨＥＲＢ Favor ２．５\r\n大黄狗 forbid\r\n",
        "本院词典;;;;\n;;;;\nLabel;备注;Term;Action;Weight\nHERB;;桂枝;;\nDRUG;;维生素 B12;;\n"
        "HERB;常用;葛根;优先;2.5\n;;大黄狗;禁止;\n",
    ],
    ids=["tabs", "spaces", "spreadsheet"],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert read_entries(tmp_path / "terms.csv", LABELS) == ENTRIES


def test_a_workbook_with_a_title_and_two_sheets(tmp_path):
    workbook = Workbook()
    for row in [["本院词典"], [], ["术语", "类型"], *(entry[:2] for entry in ENTRIES[:2])]:
        workbook.active.append(row)
    second = workbook.create_sheet()
    second.append(["葛根", "HERB", "favour", 2.5])
    second.append(["大黄狗", None, "forbid"])
    workbook.save(tmp_path / "TERMS.XLSX")
    assert read_entries(tmp_path / "TERMS.XLSX", LABELS) == ENTRIES


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("葛根", "a term and its label"),
        ("葛根,HERB,maybe", "force, favour or forbid"),
        ("葛根,FOOD,favour", "no label 'FOOD'"),
        ("葛根,HERB,favour,nan", "weight"),
        ("HERB,葛根", "before its label"),
        ("葛根,1523", "is a number"),
        ("根" * 201 + ",HERB", "at most 200"),
    ],
)
def test_a_bad_row_is_named(tmp_path, line, cause):
    (tmp_path / "terms.csv").write_text(f"桂枝,HERB\n{line}\n", encoding="utf-8")
    with pytest.raises(MednerError, match=rf"terms\.csv, line 2: .*{cause}"):
        read_entries(tmp_path / "terms.csv", LABELS)


def test_a_contradiction_is_refused_and_the_old_dictionary_stays(nlp):
    pipe = nlp.get_pipe("ner_crf")
    pipe.set_dictionary([("三天", "TIME")])
    with pytest.raises(MednerError, match="both to add and to forbid"):
        pipe.set_dictionary([("头痛", "SYM"), ("頭痛", "", "forbid")])
    assert ("三天", "TIME") in mentions(nlp("头痛伴恶心三天"))
