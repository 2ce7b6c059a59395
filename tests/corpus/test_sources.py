"""Files as people save them, and folders and zips as people fill them."""

import io
import json
import zipfile

import openpyxl
import pytest

from medner_spacy.corpus import sources
from medner_spacy.corpus.loading import load
from medner_spacy.io.decoding import read_text
from medner_spacy.io.readers.delimited import csv_sheet
from medner_spacy.util.errors import MednerError
from tests.corpus import writers
from tests.corpus.writers import contents, converted, random_corpus, regions, save, table, written

NOTES = [('左膝肿胀,伴"头痛"', [(0, 2, "部位"), (7, 9, "症状")]), ("予䗪虫三枚", [(1, 3, "中药")])]
ROWS = [
    [n, text, json.dumps(regions([(a, b, label, text[a:b]) for a, b, label in spans]))]
    for n, (text, spans) in enumerate(NOTES)
]
COLUMNS = "予 O\n䗪 B-中药\n虫 I-中药\n三 O\n枚 O\n"


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("writer", writers.WITH_MENTIONS + writers.WITHOUT_MENTIONS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_files_as_windows_saves_them(writer, encoding, tmp_path):
    files = {
        name.upper(): content.replace("\r\n", "\n").replace("\n", "\r\n")
        for name, content in written(writer, NOTES).items()
    }
    assert contents(save(tmp_path, files, encoding)) == NOTES


def test_short_utf8_that_is_valid_gb18030_too(tmp_path):
    text = "喺😷䗪萢刔啅籡\r\nＣＴ簛搀\r\n"
    assert read_text(save(tmp_path, {"a.txt": text}) / "a.txt") == text


def test_another_encoding_is_named_by_option(tmp_path):
    save(tmp_path, {"a.txt": "頭 B-症狀\n痛 I-症狀\n"}, "big5")
    assert contents(tmp_path, encoding="big5") == [("頭痛", [(0, 2, "症狀")])]
    with pytest.raises(MednerError, match="Unknown encoding"):
        read_text(tmp_path / "a.txt", "big6")


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_with_a_title_and_empty_rows(separator, tmp_path):
    rows = [["门诊标注", "", ""], [], ["ID", " Text", "Label"], ROWS[0], ["", "", ""], ROWS[1]]
    assert contents(save(tmp_path, {"a.csv": table(rows, separator)})) == NOTES


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a;b\n\n"x\ny";1,5\nz;2\n', [(1, ["a", "b"]), (3, ["x\ny", "1,5"]), (5, ["z", "2"])]),
        ("头痛\n发热;咳嗽\n乏力", [(1, ["头痛"]), (2, ["发热;咳嗽"]), (3, ["乏力"])]),
        ('a, b\nx, "y, z"', [(1, ["a", "b"]), (2, ["x", "y, z"])]),
        ("a,b\nx, y", [(1, ["a", "b"]), (2, ["x", " y"])]),
        ("", []),
    ],
)
def test_csv_rows(text, rows):
    assert list(csv_sheet(io.StringIO(text, newline=""), "CSV").rows) == rows


def test_each_sheet_of_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "text", "label"], ROWS[0]]:
        book.active.append(row)
    sheet = book.create_sheet()
    for line in COLUMNS.splitlines():
        sheet.append(line.split())
    book.save(tmp_path / "a.xlsx")
    assert contents(tmp_path / "a.xlsx") == NOTES


@pytest.mark.parametrize(
    "spans",
    ["头痛,0,1,S,,\n,,,\n", "标注\nmention start end type\n头痛 0 1 S", '"头痛";0.0;"1";"S"\n'],
)
def test_ccks_spans_from_a_spreadsheet(spans, tmp_path):
    save(tmp_path, {"a.txtoriginal.txt": "头痛三天", "a.txt": spans})
    assert contents(tmp_path) == [("头痛三天", [(0, 2, "S")])]


def test_a_brat_mention_may_hold_its_line_break(tmp_path):
    save(tmp_path, {"a.txt": "格列\n美脲片", "a.ann": "T1\tDrug 0 5\t格列\n美脲\n"})
    assert contents(tmp_path) == [("格列\n美脲片", [(0, 5, "Drug")])]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.ann": "T1\tS 0 2\t头痛\n"}, r"a\.ann: the text of these spans is missing"),
        ({"a.txt": "头痛\t0\t1\tS\n"}, r"a\.txt: the text of these spans is missing"),
        ({"a.txt": "头痛", "a.ann": "T1\tS 0 2\t头痛\nT2\tS 0"}, r"a\.ann, line 2: expected"),
        ({"a.txtoriginal.txt": "头痛", "a.txt": "头痛\t0\tS"}, r"a\.txt, line 1: expected"),
        ({"a.txt": "血型 O 型"}, "no annotation found"),
        ({"a.jsonl": '{"text": "头痛"}'}, r"a\.jsonl, line 1: not annotated"),
        ({"a.rar": b"Rar!\x1a\x07\0\xff"}, "unpack it first"),
        ({"a.zip": zipped({"a.txt": COLUMNS})[:-30]}, r"a\.zip: the zip is damaged"),
        ({}, "no annotation found"),
    ],
)
def test_a_source_that_cannot_be_read(files, message, tmp_path):
    with pytest.raises(MednerError, match=message):
        contents(save(tmp_path, files))


def test_naming_one_or_both_files_of_a_pair_reads_it_once(tmp_path):
    save(tmp_path, written(writers.brat, NOTES))
    corpus = load([tmp_path / name for name in ("0.ann", "0.txt", "1.txt")])
    assert [(text.text, text.entities) for text in corpus.by_source[tmp_path]] == NOTES


def test_stray_files_are_listed(tmp_path):
    strays = {
        "README.md": COLUMNS,
        "LICENSE": "MIT",
        "annotation.conf": "[entities]\n部位\n",
        "label2id.json": '{"O": 0, "B-部位": 1}',
        "vocab.txt": '[PAD]\n{\n}\n"\n',
        "logo.png": b"\x89PNG\r\n\x1a\n\0\xff\xfe",
        "说明.docx": zipped({"[Content_Types].xml": ""}),
        "9.txt": "尚未标注",
    }
    litter = {".DS_Store": b"\0\xff", "__MACOSX/._0.ann": b"\0\xff", ".git/x": COLUMNS}
    docs, report = converted(tmp_path, written(writers.brat, NOTES) | strays | litter)
    assert [doc.text for doc in docs] == [text for text, _ in NOTES]
    assert report.count("Ignored") == len(strays)
    assert all(f"{name}: " in report for name in strays)


@pytest.mark.parametrize(
    "copy",
    [
        {"0.bio": COLUMNS},
        written(writers.label_studio_csv, NOTES[:1]),
        {"b.zip": zipped(written(writers.ccks, NOTES))},
    ],
)
def test_records_that_come_twice_are_read_once(copy, tmp_path):
    docs, report = converted(tmp_path, written(writers.ccks, NOTES) | copy)
    assert [doc.text for doc in docs] == [text for text, _ in NOTES]
    assert "its records are read from" in report


def test_another_annotation_of_the_same_text_is_no_copy(tmp_path):
    files = written(writers.doccano, NOTES) | {"b.bio": COLUMNS.replace("中药", "动物")}
    docs, report = converted(tmp_path, files)
    assert len(docs) == 3
    assert "an earlier text is repeated in 1 record" in report


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_member_names_without_the_utf8_flag(encoding, tmp_path):
    name = "病史特点".encode(encoding)
    stand_in = "x" * len(name)
    files = {f"d\\{stand_in}-1.txtoriginal.txt": "头痛", f"d\\{stand_in}-1.txt": "头痛 0 1 S"}
    save(tmp_path, {"a.zip": zipped(files).replace(stand_in.encode(), name)})
    [text] = load([tmp_path / "a.zip"]).texts
    assert text.place.file.endswith("a.zip/d/病史特点-1.txt")
    assert text.entities == [(0, 2, "S")]


def test_no_member_of_a_zip_reaches_the_disk(tmp_path):
    corpus = random_corpus(1)
    [content] = written(writers.cmeee, corpus).values()
    inner = zipped({"../../a.json": content, str(tmp_path / "b.txt"): "说明"})
    docs, _ = converted(tmp_path, {"outer.zip": zipped({"inner.zip": inner})})
    assert len(docs) == len(corpus)
    assert {path.name for path in tmp_path.rglob("*")} == {"in", "outer.zip", "out.spacy"}


def test_a_zip_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    save(tmp_path, {"a.zip": zipped({"a.txt": "0" * 6000, "b.txt": "0" * 6000})})
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(MednerError, match="past the limit for a zip"):
        contents(tmp_path)


def test_a_corrected_copy_is_not_passed_over(tmp_path):
    files = written(writers.doccano, NOTES) | {"b.bio": COLUMNS.replace("三 O", "三 I-中药")}
    with pytest.raises(MednerError, match=r"b\.bio, line 1: .*other spans.*a\.jsonl, line 2"):
        converted(tmp_path, files)


@pytest.mark.parametrize("writer", writers.WITH_MENTIONS + writers.WITHOUT_MENTIONS)
def test_big5_needs_no_option(writer, tmp_path):
    notes = [("患者頭痛三天，伴有發熱與咳嗽。", [(2, 4, "症狀"), (9, 11, "症狀")])]
    assert contents(save(tmp_path, written(writer, notes), "big5")) == notes
