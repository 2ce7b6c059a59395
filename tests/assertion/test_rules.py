import re
from pathlib import Path

import pytest
import spacy

from medner_spacy.schema.findings import ASSERTIONS
from medner_spacy.util.errors import MednerError
from tests.assertion.marked import marked_doc, pipeline

MANUAL = Path(__file__).parents[2] / "docs" / "assertion.md"
# What the rules file in the manual changes.
CHANGED = [
    "冇[发烧|SYMPTOM|negated]",
    "考虑[肺炎|DISEASE|present]",
    "阿嬷有[哮喘|DISEASE|family]",
    "[肺炎|DISEASE|uncertain]（存疑）",
    "无[合谷|穴位|present]压痛",
]


def right(nlp, line):
    doc, answers = marked_doc(nlp, line)
    return [span._.assertion for span in nlp(doc).ents] == answers


def test_a_users_rules_apply_and_are_saved_with_the_pipeline(tmp_path):
    nlp, path = pipeline(), tmp_path / "ours.toml"
    (source,) = re.findall("```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    path.write_text(source, "gb18030", newline="\r\n")
    nlp.get_pipe("medner_assertion").add_rules(path)
    nlp.to_disk(tmp_path / "model")
    path.unlink()
    for each in (nlp, spacy.load(tmp_path / "model"), pipeline().from_bytes(nlp.to_bytes())):
        assert all(right(each, line) for line in [*CHANGED, "无[发热|SYMPTOM|negated]"])
    untouched = pipeline()
    assert not any(right(untouched, line) for line in CHANGED)


def test_the_manuals_table_of_classes(nlp):
    row = rf"^\| `({'|'.join(ASSERTIONS)})` \|.*\| (.*) \|$"
    rows = re.findall(row, MANUAL.read_text("utf-8"), re.MULTILINE)
    assert tuple(assertion for assertion, _ in rows) == ASSERTIONS
    for assertion, examples in rows:
        for example in examples.split("; "):
            assert right(nlp, example.replace("]", f"|X|{assertion}]")), example


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('[rules.negation]\nwords = "冇', "not valid TOML"),
        ("\n\nwords 冇", "line 3"),
        ('[rules.negation]\nword = "冇"', "rules.negation.word: No such setting"),
        ("[rules.negation]\nwords = 3", "rules.negation.words"),
        ("[rules.negation]\ngap = -1", "rules.negation.gap"),
        ('[rules.negaton]\nwords = "冇"', "name one of: .*negation"),
        ('[rules.ours]\nassertion = "absent"', "rules.ours.assertion: .*'negated'"),
        ('[rules.ours]\nends = "nothing"', "'nothing' is neither a rule nor an assertion"),
        ('[labels]\nplace = "穴位"', "labels.place: .*'attribute'"),
        ('[rules.negation]\nwords = "[冇|唔"', "is broken"),
        ('[rules.negation]\nwords = "{cantonese}"', "no list {cantonese}"),
        ('[rules.negation]\nwords = "[冇|]"', "'' is no word"),
        ('[rules.negation]\nwords = "^冇$"', "is no word"),
        ('[rules.negation]\nwords = "😀"', "is no word"),
        (f'[rules.negation]\nwords = "{"[甲|乙]" * 40}"', "more than 200,000 words"),
        (f'[rules.negation]\nwords = "{"甲" * 51}"', "more than 50 characters"),
        ("".join(f"[rules.r{i}]\nends = []\n" for i in range(250)), "more than 250 rules"),
        ('remove = "冇"', "no rule has the word '冇'"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_file_is_named_with_the_cause_and_changes_nothing(nlp, tmp_path, source, message):
    path, pipe = tmp_path / "ours.toml", nlp.get_pipe("medner_assertion")
    path.write_text(source, "utf-8")
    before = pipe.to_bytes()
    with pytest.raises(MednerError, match=f"ours.toml: .*{message}"):
        pipe.add_rules(path)
    assert pipe.to_bytes() == before


def test_a_missing_file(nlp, tmp_path):
    with pytest.raises(MednerError, match=r"none\.toml: No such file"):
        nlp.get_pipe("medner_assertion").add_rules(tmp_path / "none.toml")


def test_a_newer_format_is_refused(nlp):
    with pytest.raises(MednerError, match="newer"):
        nlp.get_pipe("medner_assertion").from_bytes(b'{"format": 3}')
