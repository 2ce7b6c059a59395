"""No command replaces its input, nor anything unasked but its own kind of earlier output."""

import os
import shutil
import signal
from pathlib import Path

import pytest
import spacy
from openpyxl import Workbook
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.util.errors import MednerError

STORED = Path(__file__).parent / "stored" / "format-1"
TRAIN = "train gold.spacy gold.spacy --config crf training.max_steps=2 -o"
# Each command, and a file that it writes.
COMMANDS = {
    "convert gold.jsonl -o out.spacy": "out.spacy",
    "export gold.spacy -o out.jsonl": "out.jsonl",
    "export gold.spacy -o out.json": "out.json",
    "export gold.spacy -o out.bio": "out.bio",
    "visualise model gold.spacy -o out.html": "out.html",
    "evaluate model gold.spacy -o out": "out/metrics.json",
    "vectors gold.spacy --width 4 -o out.txt": "out.txt",
    "dictionary model terms.csv -o out": "out/config.cfg",
    "package model -o out": "out/zh_medner_crf-0.1.0-py3-none-any.whl",
    f"{TRAIN} out": "out/model-best/notes.txt",
}


def medner(command, code=0):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(command):
    before = everything()
    with pytest.raises(MednerError) as caught:
        medner(command)
    assert everything() == before
    return str(caught.value)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "bilstm", "model")
    Path("gold.jsonl").write_text(
        '{"text": "头痛头痛头痛头痛头痛", "label": [[0, 2, "SYM"]]}', "utf-8"
    )
    Path("terms.csv").write_text("减轻,CHANGE", "utf-8")
    medner("convert gold.jsonl -o gold.spacy")


@pytest.mark.parametrize(("command", "written"), COMMANDS.items())
def test_a_strangers_file_needs_overwrite_and_earlier_output_does_not(command, written):
    Path(written).parent.mkdir(parents=True, exist_ok=True)
    Path(written).write_text('{"id": 1, "text": "corrected"}')
    assert "--overwrite" in refusal(command)
    medner(f"{command} --overwrite")
    medner(command)


def test_a_comparison_replaces_only_a_comparison():
    medner("evaluate model gold.spacy -o a")
    for _ in range(2):
        medner("compare a -o .")
    Path("compare.md").write_text("My notes")
    assert "--overwrite" in refusal("compare a -o .")


@pytest.mark.parametrize(
    "command",
    [
        "visualise model gold.spacy -o gold.spacy",
        "visualise model gold.spacy -o link.html",
        "visualise model gold.spacy -o model/config.cfg",
        "convert gold.spacy -o gold.spacy",
        "export gold.jsonl -o gold.jsonl",
        "vectors gold.spacy -o gold.spacy",
        "dictionary model vocab/terms.csv -o .",
        "dictionary model terms.csv -o model",
        "train gold.spacy gold.spacy --base run/model-best -o run",
    ],
)
def test_an_input_is_never_replaced(command):
    os.link("gold.spacy", "link.html")
    shutil.copytree("model", "run/model-best")
    Path("vocab").mkdir()
    shutil.copy("terms.csv", "vocab")
    assert "one of the inputs" in refusal(f"{command} --overwrite")


def test_a_dictionary_does_not_replace_a_trained_model():
    shutil.copytree("model", "trained")
    assert "--overwrite" in refusal("dictionary model terms.csv -o trained")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_replaced_file_keeps_its_permissions():
    Path("out.csv").touch(0o600)
    medner("tag gold.jsonl -o out.csv --model model --overwrite")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_sigterm_leaves_no_scratch_folder_whatever_the_command(monkeypatch):
    def stop(*arguments, **options):
        assert list(Path().glob(".medner-*"))
        os.kill(os.getpid(), signal.SIGTERM)

    before = everything()
    monkeypatch.setattr("medner_spacy.training.run.train", stop)
    monkeypatch.setattr("medner_spacy.corpus.conversion.write_docbin", stop)
    for command in (f"{TRAIN} out", "convert gold.jsonl -o out.spacy"):
        medner(command, code=128 + signal.SIGTERM)
        assert everything() == before


def test_a_model_that_lacks_a_file_is_named():
    Path("model/ner_crf/cfg").unlink()
    assert "cfg is missing" in refusal("tag gold.jsonl -o out.csv --model model")


def dictionary_of(folder):
    return [row[:3] for row in spacy.load(folder).get_pipe("ner_crf").cfg["dictionary"]]


def test_a_second_dictionary_joins_the_first():
    Path("terms.csv").write_text("减轻,CHANGE\n三天,TIME", "utf-8")
    Path("more.csv").write_text("術語,類型,處理\n三天,,禁止\n加重,CHANGE,", "big5")
    medner("dictionary model terms.csv -o first")
    medner("dictionary first more.csv -o second --encoding big5")
    more = [["三天", "", "forbid"], ["加重", "CHANGE", "add"]]
    assert dictionary_of("second") == [["减轻", "CHANGE", "add"], *more]
    medner("dictionary first more.csv -o second --encoding big5 --replace")
    assert dictionary_of("second") == more


def test_a_dictionarys_workbook_is_read_whole_without_its_hidden_sheets(monkeypatch):
    workbook = Workbook()
    terms = [["减轻", "CHANGE"], ["加重", "CHANGE"], ["三天", "TIME"]]
    for row in [["术语表"], ["Term", "Label"], *terms, ["合计", 3]]:
        workbook.active.append(row)
    hidden = workbook.create_sheet("旧表")
    hidden.append(["今日", "TIME"])
    hidden.sheet_state = "hidden"
    # As some programs do, store a size that is too small.
    monkeypatch.setattr(type(hidden), "calculate_dimension", lambda sheet: "A1:B3")
    workbook.save("terms.xlsx")
    assert "旧表: it is hidden" in medner("dictionary model terms.xlsx -o out")
    assert [row[:2] for row in dictionary_of("out")] == terms


def test_no_folder_is_probed_the_way_that_hangs_on_windows(monkeypatch):
    """`tempfile` takes each PermissionError there for a name clash, and tries the next name."""
    attempts = []

    def refuse(path, *arguments, **options):
        attempts.append(path)
        raise PermissionError(path)

    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr("tempfile.mkdtemp", pytest.fail)
    with pytest.raises(PermissionError):
        medner("convert gold.jsonl -o out.spacy")
    assert len(attempts) == 1
