"""What the real tools made of our tasks. See exports/README.md."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from medner_spacy.cli.corpus import app
from medner_spacy.corpus.docs import patient_of
from medner_spacy.util.errors import MednerError
from tests.corpus.writers import docs_in

EXPORTS = Path(__file__).with_name("exports")
# By patient: each mention and its label.
BY_ADMIN = {"010": "𧿹趾/BODY 疼痛/SYMPTOM 秋水仙碱/DRUG 腹泻/SYMPTOM", "011": ""}
BY_SECOND = {
    "007": "咳嗽/SYMPTOM 三天/DURATION 发热/SYMPTOM",
    "014": "胸闷/SYMPTOM 气短/SYMPTOM 心电图/TEST",
    None: "头痛/SYMPTOM 一周/DURATION 布洛芬/DRUG",
}
CORRECTED = BY_ADMIN | BY_SECOND
APPROVED = CORRECTED | {"012": "左膝/BODY 肿胀/SYMPTOM CT/TEST"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def converted(*arguments):
    run("convert", *arguments, "-o", "out.spacy")
    docs = docs_in(Path("out.spacy"))
    spans = {patient_of(d): " ".join(f"{s.text}/{s.label_}" for s in d.spans["sc"]) for d in docs}
    assert len(spans) == len(docs)
    return spans


def unpacked(name):
    with zipfile.ZipFile(EXPORTS / name) as archive:
        archive.extractall("in")
    return Path("in")


@pytest.mark.parametrize("project", ["members", "shared"])
def test_doccano_gives_exactly_the_corrections(project):
    assert converted(EXPORTS / f"doccano-{project}.zip") == CORRECTED
    assert converted(EXPORTS / f"doccano-{project}-approved.zip", "--approved") == APPROVED
    report = run("convert", EXPORTS / f"doccano-{project}.zip", "-o", "out.spacy")
    assert report.count("guesses, unchanged") == 4 and "--approved" in report


@pytest.mark.parametrize("project", ["members", "shared"])
def test_doccano_unpacked_and_beside_its_zip_and_our_tasks(project):
    folder = unpacked(f"doccano-{project}.zip")
    assert converted(*folder.iterdir()) == CORRECTED
    for name in (f"doccano-{project}.zip", "review.jsonl"):
        shutil.copy(EXPORTS / name, folder)
        assert converted(folder) == CORRECTED


def test_one_members_file_gives_no_empty_gold():
    assert converted(unpacked("doccano-members.zip") / "second.jsonl") == BY_SECOND


def test_members_who_disagree():
    export = EXPORTS / "doccano-members-disagree.zip"
    with pytest.raises(MednerError, match=r"admin\.jsonl, line 7: .*disagree.*--member second"):
        converted(export)
    with pytest.raises(MednerError, match="Members: admin, second"):
        converted(export, "--member", "third")
    assert not list(Path().iterdir())
    assert converted(export, "--member", "admin") == BY_ADMIN
    assert converted(export, "--member", "admin", "--member", "second") == CORRECTED
    theirs = CORRECTED | {"010": "𧿹趾疼痛/SYMPTOM"}
    assert converted(export, "--member", "second", "--member", "admin") == theirs


@pytest.mark.parametrize("ending", [".json", "-min.json", ".csv"])
def test_label_studio_gives_exactly_the_submitted_spans(ending):
    assert converted(EXPORTS / f"label-studio{ending}") == APPROVED


def test_headings_written_as_words_still_tell_what_was_not_annotated():
    header, rows = (EXPORTS / "label-studio.csv").read_bytes().split(b"\n", 1)
    Path("a.csv").write_bytes(header.replace(b"_", b" ").title() + b"\n" + rows + b"END\n")
    assert converted("a.csv") == APPROVED


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("label-studio.conll", "line 6: .*whole clause.*Export the project as JSON"),
        ("label-studio-path.json", "line 1: .*address.*Export JSON"),
    ],
)
def test_label_studio_exports_that_lost_the_spans_or_the_text(name, message):
    with pytest.raises(MednerError, match=message):
        converted(EXPORTS / name)
    assert not list(Path().iterdir())


def test_we_still_write_the_tasks_that_the_tools_imported():
    for name in ("review.jsonl", "review.json"):
        run("export", EXPORTS / "review.jsonl", "-o", name)
        assert Path(name).read_bytes() == (EXPORTS / name).read_bytes()
    lines = Path("review.jsonl").read_bytes().splitlines()
    assert len({tuple(json.loads(line)) for line in lines}) == 1


def test_our_tasks_are_replaced_and_the_tools_exports_are_not():
    def export_over(content):
        Path("out").write_bytes(content)
        run("export", EXPORTS / "review.jsonl", "-o", "out", "--to", "doccano")

    theirs = [*unpacked("doccano-members.zip").iterdir(), *EXPORTS.glob("label-studio*")]
    for path in theirs:
        with pytest.raises(MednerError, match="--overwrite"):
            export_over(path.read_bytes())
    ours = [path.read_bytes() for path in EXPORTS.glob("review.*")]
    ours += [b'{"text": "a", "label": []}', b'{"text": "a", "patient_id": "1,2", "label": []}']
    for content in ours:
        export_over(content)
        assert Path("out").read_bytes() == (EXPORTS / "review.jsonl").read_bytes()
