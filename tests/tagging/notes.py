"""A cheap pipeline, some notes, and ways to save and to read them."""

import csv
import json
import re
from zlib import crc32

import pyarrow as pa
from openpyxl import Workbook, load_workbook
from openpyxl.utils.escape import unescape
from pyarrow import parquet
from spacy.language import Language
from spacy.tokens import Span

import medner_spacy.factories  # noqa: F401  (registers the extensions)
from tests.support import blank

TERMS = {"发热": "SYM", "咳嗽": "SYM", "头痛": "SYM", "感冒": "DIS", "=1+1": "A<B"}
TERMS |= {"CT": "TEST", "ct": "TEST"}
CUES = {"无": "negated", "曾": "historical", "疑": "uncertain"}
HEADER = ["id", "board", "text"]
NOTES = [
    ["007", "内科", "无发热，咳嗽三天。"],
    ["008", "儿科", '头痛;"很重",\r\n曾感冒\n😷咳嗽'],
    ["009", "儿科", "今日查房。"],
    ["010", "内科", ""],
]
# Of each row: the record, id, text, label, start, end, assertion and cue.
ROWS = [
    ["1", "007", "发热", "SYM", "1", "3", "negated", "无"],
    ["1", "007", "咳嗽", "SYM", "4", "6", "present", ""],
    ["2", "008", "头痛", "SYM", "0", "2", "present", ""],
    ["2", "008", "感冒", "DIS", "11", "13", "historical", "曾"],
    ["2", "008", "咳嗽", "SYM", "15", "17", "present", ""],
    ["3", "009", "", "", "", "", "", ""],
    ["4", "010", "", "", "", "", "", ""],
]
_TERM = re.compile("|".join(map(re.escape, TERMS)))


def confidence(text, start):
    return crc32(f"{start}{text}".encode()) % 10_000 / 10_000


@Language.component("test_terms")
def mark_terms(doc):
    text = doc.text
    doc.ents = [Span(doc, *match.span(), TERMS[match[0]]) for match in _TERM.finditer(text)]
    for span in doc.ents:
        span._.confidence = confidence(text, span.start)
    return doc


@Language.component("test_cues")
def mark_cues(doc):
    for span in doc.ents:
        cue = doc[span.start - 1].text if span.start else ""
        span._.assertion = CUES.get(cue, "present")
        span._.assertion_cue = cue if cue in CUES else None
    return doc


def pipeline(*names):
    nlp = blank()
    for name in names:
        nlp.add_pipe(name)
    return nlp


def save(path, rows, *, encoding="utf-8", **dialect):
    """The first row is the header."""
    if path.suffix == ".xlsx":
        return save_sheets(path, notes=rows)
    if path.suffix == ".csv":
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, **dialect).writerows(rows)
        return path
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pylist(records), path)
    else:
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.write_bytes("".join(lines).encode(encoding))
    return path


def save_sheets(path, **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append([c.replace("\r", "_x000D_") if isinstance(c, str) else c for c in row])
    workbook.save(path)
    return path


def read(path):
    """An output's rows or records, through each format's usual reader."""
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))
    return [
        {n: unescape(c) if isinstance(c, str) else c for n, c in zip(header, row, strict=True)}
        for header, *rows in (sheet.values for sheet in load_workbook(path))
        for row in rows
    ]


def cells(rows, *names):
    names = names or ("record", "id", "text", "label", "start", "end", "assertion", "cue")
    return [["" if row[name] is None else str(row[name]) for name in names] for row in rows]
