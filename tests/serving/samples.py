"""A small pipeline with confidences, assertions and overlapping spans, and texts for it."""

import random
from pathlib import Path

import openpyxl
import spacy

from tests.support import blank

STORED = Path(__file__).parents[1] / "stored" / "format-1" / "bilstm"
TERMS = {"血糖<b且>3": "A<B", "<img src=x.png>": "'><i>", "左肺下叶": "BODY", "糖尿病": "DISEASE"}
PIECES = ["头痛伴恶心三天", "无发热", "否认糖尿病", "予半夏泻心汤", "左肺下叶结节", *"😀\r\n， "]
OVERLAPPING = {"左肺": "BODY", "左": "SIDE", "下叶结节": "constructor"}


def pipeline():
    nlp = spacy.load(STORED)
    # The tiny model would take these cues for entities.
    nlp.get_pipe("ner_crf").set_dictionary([(cue, "", "forbid") for cue in ("无", "否认")])
    for factory, terms, options in (
        ("entity_ruler", TERMS, {"before": "ner_crf"}),
        ("span_ruler", OVERLAPPING, {"config": {"spans_key": "sc"}}),
    ):
        patterns = [{"pattern": term, "label": label} for term, label in terms.items()]
        nlp.add_pipe(factory, **options).add_patterns(patterns)
    nlp.add_pipe("medner_assertion")
    return nlp


def with_lengths():
    import length_pipe  # noqa: F401  (registers the component)

    nlp = pipeline()
    nlp.add_pipe("test_length")
    return nlp


def random_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=rng.randint(0, 5))) for _ in range(count)]


def with_every_field():
    terms = {
        "DISEASE": "肺炎 高血压病 哮喘 呼吸衰竭 糖尿病",
        "SYMPTOM": "咳嗽 发热",
        "DRUG": "青霉素",
        "TEST": "血红蛋白",
    }
    nlp = blank()
    nlp.add_pipe("medner_layout")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": term} for label in terms for term in terms[label].split()]
    )
    for factory in ("medner_linker", "medner_assertion", "medner_details"):
        nlp.add_pipe(factory)
    return nlp


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
