"""Tagged files whose findings are written out, so that no model decides them."""

import json
from pathlib import Path

from medner_spacy.io.tagged_rows import KNOWN_FIELDS
from tests.tagging.notes import read, save

FORMATS = [".csv", ".xlsx", ".parquet", ".jsonl"]


def found(label, text, assertion="present", gap=1, **fields):
    """`gap` is the number of characters since the finding before."""
    return {"text": text, "label": label, "assertion": assertion, "gap": gap, **fields}


def measured(text, value, unit=None, **fields):
    return found("TEST", text, **{"result": str(value), "value": value, "unit": unit} | fields)


def tagged(name, notes):
    """Each note is its id or its columns, and then its findings."""
    rows, lines = [], []
    for number, (cells, *findings) in enumerate(notes, 1):
        record = {"record": number} | (cells if isinstance(cells, dict) else {"id": cells})
        entities, end = [], 0
        for finding in findings:
            start = end + finding["gap"]
            end = start + len(finding["text"])
            placed = finding | {"start": start, "end": end}
            entities.append({field: placed.get(field) for field in KNOWN_FIELDS.names})
        rows += [record | entity for entity in entities or [dict.fromkeys(KNOWN_FIELDS.names)]]
        lines.append(json.dumps(record | {"text": "", "entities": entities}, default=str) + "\n")
    if name.endswith(".jsonl"):
        Path(name).write_text("".join(lines), "utf-8")
        return Path(name)
    return save(Path(name), [list(rows[0]), *(list(row.values()) for row in rows)])


def table(medner, notes, *options):
    """The table's columns, by their headings."""
    source = tagged("in.jsonl", notes)
    medner.said = medner("table", source, "--by", "id", "-o", "t.csv", "--overwrite", *options)
    rows = read(Path("t.csv"))
    return {name: [row[name] for row in rows] for name in rows[0]}


WARD = [
    (
        {"id": "007", "记录日期": "2021/3/9"},
        found("GENDER", "男"),
        found("AGE", "67岁"),
        found("DISEASE", "二型糖尿病", "historical", concept="2型糖尿病"),
        found("SYMPTOM", "发烧", "negated", concept="发热", cue="无"),
        measured("Hb", 10.2, "g/dL", concept="血红蛋白"),
        measured("BP", 180, "mmHg", value_to=110, concept="血压", qualifier="highest"),
        measured("BP", 158, "mmHg", value_to=92, result="158/92", concept="血压"),
        found("TEST", "尿蛋白", result="++"),
    ),
    ({"id": "@a", "记录日期": "2021/3/9"},),
    (
        {"id": "003", "记录日期": "2021/3/9"},
        found("DISEASE", "糖尿病", "family"),
        found("DRUG", "青霉素", "allergy"),
        found("SYMPTOM", "发热", "uncertain"),
        measured("血红蛋白", 131, "g/L"),
    ),
    ({"id": "007", "记录日期": "2021/3/10"}, measured("血红蛋白", 95.5, "g/L")),
    ({"id": None, "记录日期": "2021/3/1"}, found("SYMPTOM", "高热")),
    ({"id": None, "记录日期": "2021/3/1"}, found("DISEASE", "糖尿病", "negated")),
    ({"id": "007", "记录日期": "2021/3/2"}, measured("血红蛋白", 88, "g/L")),
]
WARD_COLUMNS = "糖尿病,发烧,血红蛋白:last,血压,尿蛋白"
WARD_TABLE = {
    "id": ["007", "@a", "003", None, None],
    "age": [67, None, None, None, None],
    "sex": ["male", None, None, None, None],
    "糖尿病": ["yes", None, None, None, "no"],
    "发烧": ["no", None, "uncertain", "yes", None],
    "血红蛋白 last (g/L)": [95.5, None, 131, None, None],
    "血压 systolic first (mmHg)": [158, None, None, None, None],
    "血压 diastolic first (mmHg)": [92, None, None, None, None],
    "尿蛋白 first": ["++", None, None, None, None],
    "allergies": [None, None, "青霉素", None, None],
}
