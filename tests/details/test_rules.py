import json
import random
from datetime import date, datetime
from pathlib import Path

import pytest

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.details import DETAILS
from medner_spacy.text.dates import day_of
from medner_spacy.text.numerals import number_of
from tests.details.marked import CASES, marked_doc
from tests.support import READY_FOLDER

LINES = Path(__file__).with_name("details.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", CASES, ids=range(len(CASES)))
def test_each_mention_has_exactly_its_details(nlp, line):
    doc, expected = marked_doc(nlp, line)
    assert [span._.details for span in nlp(doc).ents] == expected, line


@pytest.fixture(scope="module")
def ready():
    return load_pipeline(READY_FOLDER)


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES])
def test_the_ready_trained_pipeline_gives_the_details(ready, case):
    found = {span.text: span._.details for span in ready(case["text"]).ents}
    for mention, fields in case["details"].items():
        assert {name: found[mention].get(name) for name in fields} == fields


def test_scrambled_notes_give_typed_details_that_json_can_hold(nlp):
    rng, types = random.Random(0), {field.name: field.type for field in DETAILS.fields}
    labels = ["TEST", "DRUG", "HERB", "BODY", "SYMPTOM", "FINDING", "HABIT", "DISEASE", "OTHER"]
    texts, seen = [marked_doc(nlp, line)[0].text for line in CASES], set()
    for _ in range(3000):
        pieces = [
            text[rng.randrange(len(text)) :][: rng.randint(1, 14)] for text in rng.sample(texts, 6)
        ]
        doc = nlp.make_doc("".join(pieces))
        starts = rng.sample(range(len(doc)), len(doc) // 5)
        doc.spans["sc"] = [
            doc.char_span(s, min(s + 2, len(doc)), rng.choice(labels)) for s in starts
        ]
        doc.user_data["written_on"] = "2024-03-01"
        for span in nlp(doc).spans["sc"]:
            assert all(type(value) is types[name] for name, value in span._.details.items())
            json.dumps(span._.details, allow_nan=False)
            seen.update(span._.details)
    assert seen == types.keys()


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("十", 10),
        ("十二", 12),
        ("廿五", 25),
        ("两百", 200),
        ("一百零五", 105),
        ("一百五", 150),
        ("一千二", 1200),
        ("零点五", 0.5),
        ("叁拾", 30),
        ("1/4", 0.25),
        ("1,200.5", 1200.5),
        ("三四", None),
        ("二三十", None),
        ("十十", None),
    ],
)
def test_numerals(written, number):
    assert number_of(written) == number


@pytest.mark.parametrize(
    "cell",
    [
        date(2021, 3, 5),
        datetime(2021, 3, 5, 23, 59),
        "2021-03-05T10:00:00+08:00",
        " 2021/3/5 10:00",
        "２０２１年３月５日",
        "2021.03.05",
        20210305,
        "20210305103000",
        44260,
    ],
)
def test_a_cell_s_day(cell):
    assert day_of(cell) == date(2021, 3, 5)


@pytest.mark.parametrize("cell", ["03/05/2021", "2021-03", "2021-02-30", "不详", 7, float("nan")])
def test_a_cell_with_no_certain_day(cell):
    assert day_of(cell) is None
