import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from medner_spacy.util.errors import MednerError
from tests.details.marked import CASES, details_in, marked_doc

OWN_WORDS = """
remove = ["qd"]
[units]
"mT" = "毫特"
[routes]
"穴位注射" = "穴注"
[frequencies]
"5" = "五更"
"""


def test_own_words_are_saved_with_the_pipeline(nlp, tmp_path):
    line = "[磁场|TEST]3毫特，[丹参|DRUG]2ml穴注 五更，[钙片|DRUG]qd"
    (tmp_path / "own.toml").write_text(OWN_WORDS, "gb18030")
    nlp.get_pipe("medner_details").add_words(tmp_path / "own.toml")
    nlp.to_disk(tmp_path / "saved")
    for pipeline in (nlp, spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp))):
        assert details_in(pipeline, line) == [
            {"result": "3", "value": 3, "unit": "mT"},
            {"value": 2, "unit": "mL", "route": "穴位注射", "per_day": 5},
            {},
        ]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("[units", "not valid TOML"),
        ("[unit]", "unit: No such setting"),
        ('[frequencies]\n"1/0" = "x"', "frequencies.1/0"),
        ('[flags]\nodd = "x"', "flags.odd"),
        (f'[lists]\nsites = "{"长" * 51}"', "lists.sites"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(nlp, tmp_path, source, says):
    pipe = nlp.get_pipe("medner_details")
    (tmp_path / "bad.toml").write_text(source, "utf-8")
    with pytest.raises(MednerError, match=f"bad.toml: {says}"):
        pipe.add_words(tmp_path / "bad.toml")
    assert len(pipe.sources) == 1


def test_details_survive_storage_and_do_not_outlive_a_label(nlp):
    doc = nlp(marked_doc(nlp, "[体重|TEST]60kg")[0])
    expected = {"result": "60", "value": 60, "unit": "kg"}
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (from_bin,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    from_json = Doc(nlp.vocab).from_json(doc.to_json(["details"]))
    assert from_bin.ents[0]._.details == from_json.ents[0]._.details == expected
    doc.ents = [doc.char_span(0, 2, "OTHER")]
    assert doc.ents[0]._.details == {}


def test_a_second_pass_leaves_nothing_stale(nlp):
    doc, _ = marked_doc(nlp, "昨日[发热|SYMPTOM]")
    doc.user_data["written_on"] = "2024-03-01"
    assert nlp(doc).ents[0]._.details == {"date": "2024-02-29"}
    del doc.user_data["written_on"]
    assert nlp(doc).ents[0]._.details == {}


def test_equal_words_do_not_share_a_dict(nlp):
    details_in(nlp, "[体重|TEST]60kg")[0]["value"] = 0
    assert details_in(nlp, "[体重|TEST]60kg")[0]["value"] == 60


def test_nested_entities_and_other_labels(nlp):
    doc = nlp.make_doc("左肺结节3mm，血糖7")
    doc.ents = [doc.char_span(0, 4, "疾病"), doc.char_span(8, 10, "test:化验")]
    doc.spans["sc"] = [doc.char_span(0, 2, "解剖部位")]
    assert [span._.details for span in nlp(doc).ents] == [
        {"site": "左肺", "side": "left", "size_mm": 3},
        {"result": "7", "value": 7},
    ]


def test_a_day_of_writing_must_be_a_day(nlp):
    doc, _ = marked_doc(nlp, "昨日[发热|SYMPTOM]")
    doc.user_data["written_on"] = "昨天"
    with pytest.raises(MednerError, match="must be a day"):
        nlp(doc)


def test_a_batch_gives_what_each_note_gives_alone(nlp):
    docs, expected = zip(*(marked_doc(nlp, line) for line in CASES), strict=True)
    batched = nlp.pipe([nlp.make_doc(""), *docs])
    assert [[span._.details for span in doc.ents] for doc in batched] == [[], *expected]


def test_one_bad_note_in_a_batch_goes_to_the_error_handler_alone(nlp):
    docs = [marked_doc(nlp, "[体重|TEST]60kg")[0] for _ in range(3)]
    docs[1].user_data["written_on"] = "昨天"
    with pytest.raises(MednerError, match="must be a day"):
        list(nlp.pipe(docs))
    failed = []
    nlp.set_error_handler(lambda name, pipe, bad, error: failed.extend(bad))
    assert [doc.ents[0]._.details["value"] for doc in nlp.pipe(docs)] == [60, 60]
    assert failed == [docs[1]]


@pytest.mark.parametrize("label", ["BODY", "SYMPTOM", "FINDING", "TEST", "DRUG", "HABIT"])
@pytest.mark.parametrize("line", ["<p>[</p>|{0}]", "<p>[肝|BODY][</p>|{0}]", "[<b>|{0}]痛</b>"])
def test_a_mention_of_markup_alone(nlp, line, label):
    assert all(set(details) <= {"site"} for details in details_in(nlp, line.format(label)))
