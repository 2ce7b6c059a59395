from itertools import product

import pytest

from medner_spacy.corpus.options import CorpusOptions
from medner_spacy.util.errors import MednerError
from tests.corpus.writers import contents, converted, random_corpus, save, table

HEADACHE = [("头痛, 好", [(0, 2, "S")])]


def tagged(text, spans, roles, spelling):
    tags = ["O"] * len(text)
    for start, end, label in spans:
        run = roles[3] if end - start == 1 else roles[0] + roles[1] * (end - start - 2) + roles[2]
        tags[start:end] = [spelling.format(role, label) for role in run]
    return zip(text, tags, strict=True)


@pytest.mark.parametrize("roles", ["BIIB", "BIES", "BMES", "BILU", "bies"])
@pytest.mark.parametrize("spelling", ["{0}-{1}", "{0}_{1}", "{1}-{0}"])
def test_spans_survive_every_scheme_and_separator(roles, spelling, tmp_path):
    for seed, (separator, quoted) in enumerate([*product("\t,;", [0, 1]), (" ", 0)] * 3):
        corpus = random_corpus(seed, nested=False, line_end="。")
        rows = [row for record in corpus for row in (*tagged(*record, roles, spelling), ())]
        plain = "".join(separator.join(row) + "\n" for row in rows)
        save(tmp_path, {"a.txt": table(rows, separator) if quoted else plain})
        assert contents(tmp_path) == corpus, (separator, quoted)


@pytest.mark.parametrize(
    "content",
    [
        "头 B-S\r\n痛\tI-S  \r\n, o\r\nO\r\n好  O\r\n",
        "头 B-S\r痛 I-S\r, O\r  O\r好 O",
        "-DOCSTART- -X- O O\n\n# id = 1\n头 n B-S\n痛 v I-S\n, w O\n  w O\n好 a O\n",
        "1\t头\tB-S\n2\t痛\tI-S\n3\t,\tO\n4\t \tO\n5\t好\tO\n",
        '门诊标注,,\n,,\nTag,Word,note\nB-S,头,\nI-S,痛,x\nO,",",\nO, ,\nO,好,\n,,\n',
        '字,标签\n头,B-S\n痛,I-S\n",",O\n" ",O\n好,O\n,\n',
        'sentence_id, word, tag\n1, 头, B-S\n\n1, 痛, I-S\n1, ",", O\n1,  , O\n1, 好, O\n',
        "头痛\tB-S\n,\tO\n\tO\n\ufeff好\tO\n",
    ],
)
def test_layouts(content, tmp_path):
    assert contents(save(tmp_path, {"a.txt": content})) == HEADACHE


@pytest.mark.parametrize(
    "content", ["Sentence #,Word,Tag\nS1,头,O\n,痛,O\nS2,好,O\n", "7 头 O\n7 痛 O\n8 好 O\n"]
)
def test_a_column_of_sentence_numbers_parts_the_records(content, tmp_path):
    assert contents(save(tmp_path, {"a.csv": content})) == [("头痛", []), ("好", [])]


def test_english_words_get_spaces(tmp_path):
    save(tmp_path, {"a.tsv": "no\tO\nchest\tB-Sign or symptom\npain\tI-Sign or symptom\n"})
    assert contents(tmp_path) == [("no chest pain", [(3, 13, "Sign or symptom")])]


def test_tags_out_of_order_are_repaired_and_a_dash_is_unknown(tmp_path):
    content = "头 I-S\n痛 E-S\n伴 -\n恶 B-S\n心 I-S\n重 O\n"
    [doc], report = converted(tmp_path, {"a.txt": content})
    assert [token.ent_iob_ for token in doc] == ["B", "I", "", "B", "I", "O"]
    assert "line 1: 'S' at 0-2: it starts with the tag I-S" in report
    assert "line 4: 'S' at 3-5: its last tag does not close it" in report


def test_a_second_column_of_tags_is_reported(tmp_path):
    [doc], report = converted(tmp_path, {"a.txt": "肺 B-BODY B-D\n癌 O I-D\n"})
    assert [span.text for span in doc.ents] == ["肺癌"]
    assert "only column 3 is read" in report


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("头 X\n痛 O\n好 O\n", 1),
        ("头 O\n痛\n好 O\n", 2),
        ("头 O\n痛 O\n好 B-", 3),
        ("头 n O\n痛 O\n好 a O\n", 2),
        ("头 B-X\n痛 I-X\n好 X-B\n", 3),
    ],
)
def test_a_bad_row_is_named(content, line, tmp_path):
    with pytest.raises(MednerError, match=rf"a\.txt, line {line}:"):
        contents(save(tmp_path, {"a.txt": content}))


@pytest.mark.parametrize("bad", ["热 O-SYMP", "热 B-", "热", "热 X", "热 SYMP-B", "发热 O-SYMP"])
@pytest.mark.parametrize("position", [0, 2])
def test_a_malformed_line_sets_its_record_aside(bad, position, tmp_path):
    records = ["头 B-SYMP\n痛 I-SYMP\n", "咳 B-SYMP\n嗽 I-SYMP\n"]
    records.insert(position, f"{bad}\n了 O\n")
    files = {"a.txt": "\n".join(records)}
    docs, report = converted(tmp_path, files)
    assert [(doc.text, len(doc.ents)) for doc in docs] == [("头痛", 1), ("咳嗽", 1)]
    assert f"a.txt, line {3 * position + 1}: " in report and "as malformed: 1" in report
    with pytest.raises(MednerError, match="1 of 3 records"):
        converted(tmp_path, files, CorpusOptions(max_set_aside=0))


def test_a_mostly_malformed_file_is_refused_among_good_ones(tmp_path):
    files = {"a.txt": "头 B-S\n痛 I-S\n", "b.txt": "咳 B-S\n嗽 I-S\n\n" + "好 O-SYMP\n\n" * 9}
    with pytest.raises(MednerError, match=r"b\.txt: 9 of 10 records"):
        converted(tmp_path, files)


def test_joined_files_and_labels_in_another_case(tmp_path):
    content = (
        "token,tag\n头,B-Sym\n痛,I-SYM\n\n\ufefftoken,tag\n咳,B-SYM\n\n热,B-ＳＹＭ\n\n晕,B-SYM\n"
    )
    docs, report = converted(tmp_path, {"a.csv": content})
    assert [(e.text, e.label_) for doc in docs for e in doc.ents] == [
        (mention, "SYM") for mention in ("头痛", "咳", "热", "晕")
    ]
    assert "its label was written 'Sym'" in report


def test_label_studios_conll_export_of_spaced_words_is_sound(tmp_path):
    content = "-DOCSTART- -X- O\n头痛 -X- _ B-S\n， -X- _ O\n好 -X- _ O\n"
    assert contents(save(tmp_path, {"a.conll": content})) == [("头痛，好", [(0, 2, "S")])]
    with pytest.raises(MednerError, match="as JSON"):
        contents(save(tmp_path, {"a.conll": "头痛三天 -X- _ B-S\n\n情况良好 -X- _ O\n"}))
