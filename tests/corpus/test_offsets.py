from itertools import product

import pytest

from medner_spacy.corpus.options import CorpusOptions, OffsetUnit
from medner_spacy.util.errors import MednerError
from tests.corpus import writers
from tests.corpus.writers import Counting, contents, converted, jsonl, random_corpus, save, written

LENIENT = CorpusOptions(max_set_aside=100)


@pytest.mark.parametrize("writer", writers.WITH_MENTIONS)
def test_spans_survive_every_convention(writer, tmp_path):
    line_ends = list(product(["\r\n", "\n"], repeat=2))
    for seed, traits in enumerate(product([False, True], [False, True], line_ends, [0, 1])):
        inclusive, utf16, (stored, counted), origin = traits
        corpus = random_corpus(seed, line_end=stored)
        save(tmp_path, written(writer, corpus, Counting(inclusive, utf16, counted, origin)))
        assert contents(tmp_path) == corpus, traits


@pytest.mark.parametrize("writer", writers.WITHOUT_MENTIONS)
@pytest.mark.parametrize("unit", OffsetUnit)
def test_without_mentions_spans_are_right_or_refused(writer, unit, tmp_path):
    outcomes = set()
    for seed in range(60):
        corpus = random_corpus(seed, size=2)
        save(tmp_path, written(writer, corpus, Counting(utf16=unit is OffsetUnit.UTF_16)))
        assert contents(tmp_path, unit=unit) == corpus
        try:
            assert contents(tmp_path) == corpus
            outcomes.add("read")
        except MednerError as error:
            assert "--offset-unit" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_mention_settles_the_unit_for_spans_without_one(tmp_path):
    proved = {"text": "😷低热", "spans": [{"start": 2, "end": 4, "label": "S", "text": "低热"}]}
    bare = {"text": "😷😷咳嗽三天了", "spans": [{"start": 4, "end": 6, "label": "S"}]}
    save(tmp_path, {"a.jsonl": jsonl([proved, bare])})
    assert contents(tmp_path)[1][1] == [(2, 4, "S")]


def test_mentions_that_say_nothing_of_the_unit_leave_it_in_doubt(tmp_path):
    proved = {"text": "低热", "spans": [{"start": 0, "end": 2, "label": "S", "text": "低热"}]}
    bare = {"text": "😷😷咳嗽三天了", "spans": [{"start": 4, "end": 6, "label": "S"}]}
    with pytest.raises(MednerError, match=r"line 2: .*UTF-16"):
        contents(save(tmp_path, {"a.jsonl": jsonl([proved, bare])}))


def test_one_convention_holds_for_a_file_and_the_odd_span_is_unknown(tmp_path):
    spans = "头痛 0 1 S\n恶心 3 4 S\n乏力 7 8 S\n"
    files = {"a.txtoriginal.txt": "头痛伴恶心及乏力三天", "a.txt": spans}
    [doc], report = converted(tmp_path, files, LENIENT)
    assert [token.ent_iob_ for token in doc] == ["B", "I", "O", "B", "I", "O", "", "", "", "O"]
    assert "a.txt, line 3: 'S' '乏力' at 7-8: the text there is '力三'" in report
    assert "3 read = 2 kept + 0 repaired + 1 set aside" in report


@pytest.mark.parametrize("span", [[9, 12, "S"], [4, 3, "S"], [3, 3, "S"], [-5, -2, "S"]])
def test_a_span_that_lies_nowhere_makes_all_but_the_entities_unknown(span, tmp_path):
    files = {"a.jsonl": jsonl([{"text": "头痛伴恶心", "label": [[0, 2, "S"], span]}])}
    [doc], _ = converted(tmp_path, files, LENIENT)
    assert [token.ent_iob_ for token in doc] == ["B", "I", "", "", ""]


def test_repairs_are_listed_and_overlaps_kept(tmp_path):
    spans = [[0, 4, "D"], [0, 2, "B"], [0, 2, "B"], [4, 7, "T"]]
    [doc], report = converted(tmp_path, {"a": jsonl([{"text": "左肺腺癌 术后", "label": spans}])})
    assert [span.text for span in doc.spans["sc"]] == ["左肺", "左肺腺癌", "术后"]
    assert [span.text for span in doc.ents] == ["左肺腺癌", "术后"]
    assert "4 read = 2 kept + 2 repaired + 0 set aside" in report
    assert "given twice" in report and "trimmed" in report


def test_brat_fragments_around_other_words_are_unknown(tmp_path):
    files = {"a.txt": "左、右肺炎症", "a.ann": "T1\tBody 0 1;3 4\t左 肺\n"}
    [doc], report = converted(tmp_path, files, LENIENT)
    assert [token.ent_iob_ for token in doc] == ["", "", "", "", "O", "O"]
    assert "between its fragments" in report


@pytest.mark.parametrize(("bad", "limit", "stops"), [(1, 5, False), (2, 5, True), (1, 0, True)])
def test_too_many_misplaced_spans_stop_the_conversion(bad, limit, stops, tmp_path):
    records = [{"text": "头痛", "label": [[0, 9 if n < bad else 2, "S"]]} for n in range(20)]
    save(tmp_path, {"a.jsonl": jsonl(records)})
    if stops:
        with pytest.raises(MednerError, match=rf"(?s){bad} of 20 spans.*a\.jsonl, line 1"):
            contents(tmp_path, max_set_aside=limit)
    else:
        assert len(contents(tmp_path, max_set_aside=limit)) == 20


def test_half_an_emoji_keeps_its_place(tmp_path):
    [doc], report = converted(tmp_path, {"a": r'{"text": "\ud83d头痛", "label": [[1, 3, "S"]]}'})
    assert (doc.text, doc.ents[0].text) == ("\ufffd头痛", "头痛")
    assert "U+FFFD" in report
