"""Members and guesses, in the cases that the stored exports do not have."""

import pytest

from medner_spacy.corpus.checking import check
from medner_spacy.corpus.options import CorpusOptions
from medner_spacy.util.errors import MednerError
from tests.corpus.writers import contents, converted, jsonl, save

TEXTS = ["头痛三天", "咳嗽两天", "发热一天"]
SPAN = [[0, 2, "S"]]


def member(*labels, **fields):
    rows = enumerate(zip(TEXTS, labels, strict=False), 1)
    return jsonl({"id": n, "text": text, "label": spans, **fields} for n, (text, spans) in rows)


def test_texts_that_went_in_without_guesses(tmp_path):
    files = {"a.jsonl": member(SPAN, [], []), "test.jsonl": member(SPAN, SPAN, [])}
    docs, report = converted(tmp_path, files)
    assert [(doc.text, len(doc.ents)) for doc in docs] == [(TEXTS[0], 1), (TEXTS[1], 1)]
    assert "a.jsonl, line 3: it has no span" in report


def test_an_approved_empty_text_is_an_opinion(tmp_path):
    save(tmp_path, {"a.jsonl": member(SPAN), "b.jsonl": member([])})
    with pytest.raises(MednerError, match="disagree"):
        contents(tmp_path, approved=True)
    assert contents(tmp_path, approved=True, members=("b", "a")) == [(TEXTS[0], [])]


def test_a_member_who_marks_what_the_model_guessed_has_reviewed_it(tmp_path):
    files = {"a.jsonl": member(SPAN, SPAN, model_guesses=SPAN)}
    files["b.jsonl"] = member(SPAN, [], model_guesses=SPAN)
    assert contents(save(tmp_path, files)) == [(TEXTS[0], [(0, 2, "S")])]


def test_nested_guesses_that_the_import_dropped_are_no_correction(tmp_path):
    guesses = [[0, 2, "S"], [0, 1, "BODY"]]
    save(tmp_path, {"all.jsonl": member(SPAN, model_guesses=guesses)})
    with pytest.raises(MednerError, match=r"(?s)guesses, unchanged.*--approved"):
        contents(tmp_path)


def test_a_text_in_which_the_model_found_nothing_is_not_gold(tmp_path):
    save(tmp_path, {"all.jsonl": member([], SPAN, model_guesses=[])})
    assert contents(tmp_path) == [(TEXTS[1], [(0, 2, "S")])]


def test_splits_are_not_members(tmp_path):
    save(tmp_path, {"train.jsonl": member(SPAN, SPAN), "test.jsonl": member(SPAN)})
    assert "\nTexts in more than one split: 1" in check([tmp_path])


def test_tagging_anew_takes_each_text_once(tmp_path):
    files = {"a.jsonl": member(SPAN, [], []), "b.jsonl": member([[0, 1, "B"]], [], [])}
    docs, _ = converted(tmp_path, files, CorpusOptions(texts_only=True))
    assert [doc.text for doc in docs] == TEXTS
