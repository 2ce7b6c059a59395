import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from medner_spacy.cli.starting import may_need_torch
from tests.support import READY_FOLDER

ROOT = Path(__file__).parents[1]
COMMAND = """
import atexit, sys
from medner_spacy.cli import main
atexit.register(lambda: print("torch" in sys.modules))
main()
"""
KERNELS = """
import sys
import numba
from medner_spacy.util.compiling import kernel

@kernel
def ours(x):
    return x + 1

@numba.njit
def theirs(x):
    return x + 2

theirs(1)
print("Ours come next.", file=sys.stderr)
ours(1), ours(1.0)
"""


def python(*arguments, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("model", "needs_torch"), [(READY_FOLDER, False), (ROOT / "tests/stored/format-1/bigru", True)]
)
def test_a_command_imports_torch_only_for_a_model_that_needs_it(tmp_path, model, needs_torch):
    if needs_torch:
        pytest.importorskip("torch")
    (tmp_path / "note.txt").write_text("头痛伴恶心三天", "utf-8")
    output = tmp_path / "out.csv"
    done = python("-c", COMMAND, "tag", tmp_path / "note.txt", "--model", model, "-o", output)
    assert done.stdout.splitlines()[-1] == str(needs_torch)
    assert "头痛" in output.read_text("utf-8")


def test_help_imports_no_spacy():
    done = python("-c", COMMAND.replace("torch", "spacy"), "tag", "--help")
    assert done.stdout.splitlines()[-1] == "False"


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ('factory = "entity_ruler"\nscorer = {"@scorers":"spacy.entity_ruler_scorer.v1"}', False),
        ('factory = "a_plugin"', True),
        ('source = "another_model"', True),
        ('factory = "ner_crf"\nmodel = {"@architectures": "spacy.TorchBiLSTMEncoder.v1"}', True),
        ('@architectures = "medner.TransformerEmbed.v1"', True),
        ("not a config", True),
    ],
)
def test_anything_unknown_in_a_config_may_need_torch(tmp_path, monkeypatch, block, expected):
    folder = tmp_path / "zh_installed/zh_installed-0.1.0"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    with Path(shutil.copy(READY_FOLDER / "config.cfg", folder)).open("a") as config:
        config.write(f"\n[components.added]\n{block}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert may_need_torch(str(folder)) is may_need_torch("zh_installed") is expected


def test_compiling_is_announced_once_and_only_when_our_kernels_are_compiled(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)
    first, second = (python(script, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    mark, notice = first.stderr.splitlines()
    assert "compiling" in notice
    assert second.stderr.splitlines() == [mark] == ["Ours come next."]
    assert first.stdout == ""
