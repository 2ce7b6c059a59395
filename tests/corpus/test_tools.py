"""What annotation tools put in their exports beside the spans."""

import json

import pytest
import spacy
from spacy.tokens import DocBin

from medner_spacy.schema.gold import Gold, declare_marked_labels
from medner_spacy.util.errors import MednerError
from tests.corpus.writers import (
    Counting,
    contents,
    converted,
    doccano,
    jsonl,
    regions,
    save,
    table,
    written,
)


def spans(label):
    return regions([(0, 2, label, "头痛")])


def annotation(label, **fields):
    choice = {"type": "choices", "value": {"choices": ["门诊"]}}
    return {"result": [choice, {"type": "relation"}, {"value": spans(label)[0]}], **fields}


def task(*annotations, **fields):
    return {"data": {"text": "头痛三天"}, "annotations": annotations, **fields}


def labels(docs):
    return [[span.label_ for span in doc.ents] for doc in docs]


def test_label_studio_takes_the_ground_truth_or_the_latest(tmp_path):
    old, new = "2024-01-01T08:00:00Z", "2024-02-01T08:00:00.5Z"
    tasks = [
        task(
            annotation("TRUE", updated_at=old, ground_truth=True), annotation("X", updated_at=new)
        ),
        task(annotation("NEW", updated_at=new), annotation("X", updated_at=old)),
        task(annotation("ONLY"), annotation("X", was_cancelled=True)),
        task({"result": []}),
        task(annotation("X", was_cancelled=True)),
        task(predictions=[annotation("X")]),
        task(),
    ]
    docs, report = converted(tmp_path, {"a.json": json.dumps(tasks)})
    assert labels(docs) == [["TRUE"], ["NEW"], ["ONLY"], []]
    assert "record 1: of 2 annotations the ground truth was taken" in report
    assert "record 2: of 2 annotations the latest was taken" in report
    assert "record 5: skipped" in report and "record 6: it has predictions" in report
    assert "Records left out: 3" in report


def test_label_studio_rows_of_one_task_are_one_record(tmp_path):
    rows = [
        ["ID", "Annotation_ID", "Updated_At", "Note", "NER"],
        [1, 1, "2024-02-01 08:00", "头痛三天", str(spans("NEW"))],
        [1, 2, "2024-01-01 08:00", "头痛三天", str(spans("OLD"))],
        [2, 3, "2024-01-01 08:00", "一般情况好", ""],
        [3, "", "", "尚未标注", ""],
    ]
    docs, report = converted(tmp_path, {"a.csv": table(rows)})
    assert labels(docs) == [["NEW"], []]
    assert "line 3: the task has a later" in report and "line 5: not annotated" in report


def test_prodigy_answers(tmp_path):
    def answer(verdict, label, task_hash, **fields):
        span = {"start": 0, "end": 2, "label": label}
        shown = {"text": f"头痛{task_hash}", "_input_hash": task_hash}
        return shown | {"spans": [span], "answer": verdict, **fields}

    tasks = [
        answer("accept", "NEW", 1, _timestamp=20),
        answer("accept", "OLD", 1, _timestamp=10),
        answer("reject", "X", 2),
        answer("ignore", "X", 3),
        answer("accept", "YES", 4, _view_id="ner"),
        {"text": "好", "answer": "accept"},
    ]
    docs, report = converted(tmp_path, {"a.jsonl": jsonl(tasks)})
    assert labels(docs) == [["NEW"], ["YES"], []]
    assert [doc[-1].ent_iob_ for doc in docs] == ["O", "", "O"]
    assert "Records left out: 3" in report


@pytest.mark.parametrize(
    "content",
    [
        '{"Text": "头痛", "LABELS": [["0", 2.0, " S "]]}',
        '{"data": "头痛", "label": ["门诊"], "entities": [{"start": 0, "end": 2, "type": "S"}]}',
        '{"data": [{"text": "头痛", "label": [[0, 2, "S"]]}]}',
        '[["头痛", {"entities": [[0, 2, "S"]]}]]',
        '[{"text": "头痛", "ids": [1, 0, 2, 7, 9], "x": "a O b", "label": [[0, 2, "S"]]},]',
        "Text, Label\n头痛, \"[(0, 2, 'S')]\"\n",
    ],
)
def test_spellings_of_a_span_list(content, tmp_path):
    assert contents(save(tmp_path, {"a.dat": content})) == [("头痛", [(0, 2, "S")])]


GOOD = '{"text": "头痛", "label": [[0, 2, "S"]]}'
GOOD_ROW = table([["id", "text", "label"], [1, "头痛", spans("S")]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'{GOOD}\n{{"text": "头\n{GOOD}', "line 2: .*not valid JSON"),
        (f'2, "S"]]}}\n{GOOD}', "line 1: "),
        (f"[{GOOD},\n{GOOD}\n", "line 2: .*cut short"),
        (f'{GOOD}\n{{"label": []}}', 'line 2: .*no "text"'),
        (f'{GOOD}\n{{"text": 3, "label": []}}', 'line 2: .*no "text"'),
        (f'{GOOD}\n{{"text": "头", "label": "门诊"}}', "line 2: .*list of spans"),
        (f'{GOOD}\n{{"text": "头", "label": [[0, 1]]}}', "line 2: a span should"),
        (f'{GOOD}\n{{"text": "头", "label": [[0.5, 1, "S"]]}}', "line 2: .*whole start"),
        (f'{GOOD}\n{{"text": "头", "label": [[null, 1, "S"]]}}', "line 2: .*whole start"),
        (f'{GOOD}\n{{"text": {"[" * 5000}', "line 2: .*too deep"),
        (f'{GOOD}\n{{"text": "头'.encode() + b"\xff", "line 2: not UTF-8"),
        (GOOD_ROW + '2,头痛,"[{""start"": 0"', "line 3: the list .* is broken"),
        (GOOD_ROW + '2,头痛,"[{', "line 3: a quoted cell"),
        (GOOD_ROW + "2,头痛,S", "line 3: .*list of objects"),
        (GOOD_ROW + "2,头,痛,[]", "line 3: 4 cells"),
    ],
    ids=range(15),
)
def test_a_broken_file_is_named_with_its_line(content, message, tmp_path):
    with pytest.raises(MednerError, match=rf"bad\.txt, {message}"):
        converted(tmp_path, {"a.jsonl": GOOD, "bad.txt": content})
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_docbin_of_words_keeps_what_it_knows_and_what_it_does_not(tmp_path):
    doc = spacy.blank("xx")("left knee pain since May")
    doc.set_ents([doc.char_span(0, 14, "SYMPTOM")], missing=[doc[4:]])
    doc.spans["sc"] = [doc.char_span(0, 9, "BODY")]
    declare_marked_labels(doc, ["BODY", "SYMPTOM"])
    files = {"a.bin": DocBin(docs=[doc]).to_bytes()}
    [result], _ = converted(tmp_path, files, label_map="BODY=部位", marks="auto")
    gold = Gold.of(result)
    assert len(result) == len(doc.text)
    assert gold.entities == [(0, 9, "部位"), (0, 14, "SYMPTOM")]
    assert gold.unknown.tolist() == [False] * 21 + [True] * 3
    assert gold.marked == {"部位", "SYMPTOM"}
    with pytest.raises(MednerError, match="cut short"):
        converted(tmp_path, {"a.bin": files["a.bin"][:-9]})


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/1/a-病历.txt",
        "s3://notes/1",
        "https://example.com/1",
        r"D:\my notes\1.txt",
        "1.txt",
    ],
)
def test_an_address_in_place_of_the_text_is_refused(address, tmp_path):
    row = {"id": 1, "text": address, "label": [{"start": 0, "end": 2, "labels": ["S"]}]}
    prose = {"id": 2, "text": "头痛三天", "label": spans("S")}
    with pytest.raises(MednerError, match="record 1: the task holds the address"):
        converted(tmp_path, {"a.json": json.dumps([row, prose, prose | {"id": 3}])})


def test_a_link_among_posts_is_a_text(tmp_path):
    posts = [{"text": text, "label": []} for text in ("https://example.com/1", "头痛", "120/80")]
    assert len(contents(save(tmp_path, {"a.jsonl": jsonl(posts)}))) == 3


@pytest.mark.parametrize("inclusive", [False, True])
def test_ends_are_proved_without_mentions(inclusive, tmp_path):
    right = [(f"{n}天头痛，咳，乏力。", [(2, 4, "S"), (5, 6, "S"), (7, 9, "S")]) for n in range(3)]
    save(tmp_path, written(doccano, right, Counting(inclusive=inclusive)))
    assert contents(tmp_path) == right


def test_a_few_empty_spans_do_not_make_ends_inclusive(tmp_path):
    record = {
        "text": "头痛，腹胀，膝肿，伤在背。",
        "label": [[n, n + 1, "B"] for n in (0, 3, 6, 11)],
    }
    save(tmp_path, {"a.jsonl": jsonl([record] * 19 + [{"text": "好", "label": [[0, 0, "B"]]}] * 2)})
    assert contents(tmp_path)[0][1] == [tuple(span) for span in record["label"]]
