"""The embedded sample corpus is well formed and agrees with its guideline."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from medner_spacy.corpus.loading import load
from medner_spacy.corpus.splitting import split

ROOT = Path(__file__).resolve().parents[1]
REGISTERS = {"hospital", "tcm", "forum"}
LABELS = {
    "DISEASE",
    "SYMPTOM",
    "FINDING",
    "PATHOGEN",
    "HABIT",
    "DRUG",
    "TEST",
    "TREATMENT",
    "BODY",
    "HERB",
    "DOSE",
    "FORMULA",
    "SYNDROME",
    "THERAPY",
    "TONGUE",
    "PULSE",
    "EMOTION",
    "NAME",
    "GENDER",
    "AGE",
}


@pytest.fixture(scope="module")
def records():
    with (ROOT / "assets" / "sample.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def test_corpus_has_at_least_60000_characters(records):
    assert sum(len(record["text"]) for record in records) >= 60_000


def test_each_register_has_a_fair_share(records):
    sizes = Counter()
    for record in records:
        sizes[record["register"]] += len(record["text"])
    assert set(sizes) == REGISTERS
    assert min(sizes.values()) >= sizes.total() / 5


def test_ids_are_unique_and_name_the_register(records):
    assert len({record["id"] for record in records}) == len(records)
    for record in records:
        assert re.fullmatch(rf"{record['register']}-\d+", record["id"])


def test_every_label_occurs_at_least_30_times(records):
    counts = Counter(label for record in records for _, _, label in record["label"])
    assert set(counts) == LABELS
    assert min(counts.values()) >= 30, counts


def test_spans_are_in_range_ordered_flat_and_trimmed(records):
    for record in records:
        text = record["text"]
        previous_end = 0
        for start, end, _ in record["label"]:
            assert previous_end <= start < end <= len(text), (record["id"], start, end)
            assert text[start:end] == text[start:end].strip(), (record["id"], start, end)
            previous_end = end


def test_offsets_also_hold_for_tools_that_count_utf16_units(records):
    for record in records:
        assert ord(max(record["text"])) <= 0xFFFF, record["id"]


def test_no_text_is_repeated(records):
    assert len({record["text"] for record in records}) == len(records)


def test_the_parts_are_those_of_the_default_workflow(records):
    parts = split(load([ROOT / "assets" / "sample.jsonl"]).texts, [0.8, 0.1, 0.1], seed=0)
    made = {text.text: part for part, texts in parts.items() for text in texts}
    assert made == {record["text"]: record["part"] for record in records}


def test_guideline_defines_every_label():
    guideline = (ROOT / "docs" / "labels.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([A-Z]+)` \|", guideline, flags=re.MULTILINE)) == LABELS


def test_the_other_labelled_texts_are_well_formed_and_hold_no_open_text(records):
    written = {record["text"] for record in records}
    for path in [*ROOT.glob("assets/labelled/*"), *ROOT.glob("assets/hard_cases/*")]:
        for record in map(json.loads, path.read_bytes().splitlines()):
            is_open = path.name.startswith("open_")
            assert set(record) == {"part", "label", "sha256" if is_open else "text"}
            assert {label for _, _, label in record["label"]} <= LABELS
            edges = [edge for start, end, _ in record["label"] for edge in (start, end)]
            assert edges == sorted(edges)
            if not is_open:
                assert max(edges, default=0) <= len(record["text"])
                assert record["text"] not in written
                written.add(record["text"])
